//! The arithmetic of facts about LLVM values, shared by the passloom host and its plugins.
//!
//! Everything here is a plain value: it refers to no module and can be kept, compared and hashed.
//!
//! | Type | Says |
//! |---|---|
//! | [`Int`] | one integer of any LLVM width |
//! | [`Predicate`] | how two integers are compared |
//! | [`Captures`] | which parts of a pointer may outlive a call |
//! | [`MemoryEffects`] | which memory a call may read or write |

mod attribute_syntax;
mod captures;
mod int;
mod memory_effects;
mod predicate;

pub use attribute_syntax::ParseError;
pub use captures::{CaptureSet, Captures};
pub use int::Int;
pub use memory_effects::{MemoryAccess, MemoryEffects, MemoryLocation};
pub use num_bigint::BigInt;
pub use predicate::{Predicate, Signedness};
