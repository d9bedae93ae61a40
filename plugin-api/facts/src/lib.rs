//! The arithmetic of facts about LLVM values, shared by the passloom host and its plugins.
//!
//! Everything here is a plain value: it refers to no module and can be kept, compared and hashed.
//!
//! | Type | Says |
//! |---|---|
//! | [`Int`] | one integer of any LLVM width |
//! | [`Predicate`] | how two integers are compared |
//! | [`Range`] | an interval in which an integer lies |
//! | [`KnownBits`] | which bits of an integer are known |
//! | [`Captures`] | which parts of a pointer may outlive a call |
//! | [`MemoryEffects`] | which memory a call may read or write |

mod attribute_syntax;
mod captures;
mod int;
mod known_bits;
mod memory_effects;
mod predicate;
mod range;

pub use attribute_syntax::ParseError;
pub use captures::{CaptureSet, Captures};
pub use int::Int;
pub use known_bits::KnownBits;
pub use memory_effects::{MemoryAccess, MemoryEffects, MemoryLocation};
pub use num_bigint::BigInt;
pub use predicate::{Predicate, Signedness};
pub use range::{Overflow, Range};
