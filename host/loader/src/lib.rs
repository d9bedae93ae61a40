//! Finds, checks and loads plugins, and serves their calls.

mod finding;
mod unloadable;

pub use finding::*;
pub use unloadable::*;
