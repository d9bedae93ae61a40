//! What is known about expressions: ranges, wrapping, and comparisons.
//!
//! All of it is about integers. A pointer is first turned into its address.

mod guards;
mod no_wrap;
mod proofs;
mod ranges;
mod recurrences;

pub(super) use guards::{Guard, Junction, strengthened};
pub use no_wrap::NoWrap;
pub(super) use recurrences::RecurrenceFacts;
