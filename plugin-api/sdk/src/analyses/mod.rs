//! The host's analyses, as methods of the handles that they are about.

mod dominators;
mod loops;
mod scalar_evolution;

pub use scalar_evolution::{BackedgeCount, Scev};
