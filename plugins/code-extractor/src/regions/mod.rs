//! Choosing the regions of a function. No two that are chosen share a block.

mod cold;
mod listed;
mod loops;

pub use cold::cold;
pub use listed::Listed;
pub use loops::loops;
