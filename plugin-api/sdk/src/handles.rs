//! The handles by which a pass names the parts of a module.

use passloom_abi as abi;

/// An instruction, an argument, a constant, a function or another global.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) abi::Value);

/// An instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst(pub(crate) abi::Value);

/// A function, defined or only declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(pub(crate) abi::Value);

/// A basic block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(crate) abi::Block);

/// A type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) abi::Type);

/// A natural loop. It goes by its header, so it stays valid while that block heads a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loop(pub(crate) abi::Loop);

/// The module that the pass is running on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(pub(crate) ());
