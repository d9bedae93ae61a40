//! Handles: 64 opaque bits that name something in the host.
//!
//! A handle is valid during the invocation that received it. Two handles of one invocation are equal
//! exactly when they name the same thing. Their bits mean nothing else and differ from run to run,
//! so they have no order.

handles! {
    /// An instruction, an argument, a constant, a function or another global.
    pub struct Value;
    /// A basic block.
    pub struct Block;
    /// A type.
    pub struct Type;
    /// A metadata node, string or wrapped value.
    pub struct Metadata;
    /// A natural loop.
    pub struct Loop;
    /// An expression of scalar evolution.
    pub struct Scev;
}
