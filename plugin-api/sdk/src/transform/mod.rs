//! Larger edits, built on the calls of the host.

mod conditionals;
mod copying;
mod exits;
mod loop_form;
mod ssa;
mod stack;

pub use copying::Mapping;
pub use ssa::SsaUpdater;
