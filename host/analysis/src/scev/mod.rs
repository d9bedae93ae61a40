//! Scalar evolution: how integers and pointers change from one round of a loop to the next.

/// What is known about one function.
#[derive(Default)]
pub(crate) struct Cache {}
