//! Facts about integers and pointers. A fact holds unless the value is poison, and for a vector it
//! holds of every lane. A later host may know more.
//!
//! `at` is an instruction of the value's function: the answer is for the point just before it, and
//! draws on the branches and assumptions that dominate that. Without one, or if the value does not
//! exist there, the point is the value's definition.

use super::constants::Integer;
use super::values::Use;
use crate::{IntegerPredicate, Value};

codes! {
    /// Something that a value may be known never to be.
    pub enum Hazard {
        /// Poison.
        Poison = 1,
        /// Poison or undefined, in any bit.
        PoisonOrUndef = 2,
        /// Zero or null.
        Zero = 3,
    }
}

records! {
    /// The bits of a value that are known. No bit is in both masks.
    pub struct BitMasks {
        /// Those that are zero.
        pub zeros: Integer,
        /// Those that are one.
        pub ones: Integer,
    }

    /// The integers from `first` up to and including `last`, going round from all ones to zero.
    pub struct ValueRange {
        /// The first.
        pub first: Integer,
        /// The last.
        pub last: Integer,
        /// Whether there are none after all. The ends then only give the width.
        pub is_empty: bool,
    }
}

slots! {
    /// The known bits of an integer, a pointer, or a vector of them.
    fn known_bits(value: Value, at: Option<Value>) -> Option<BitMasks>;
    /// How many high bits of such a value equal its sign bit, that one included.
    fn sign_bits(value: Value, at: Option<Value>) -> Option<u32>;
    /// A range that holds such a value, with tight bounds in the chosen signedness.
    fn value_range(value: Value, is_signed: bool, at: Option<Value>) -> Option<ValueRange>;
    /// Whether a value is known never to be something.
    fn is_never(value: Value, hazard: Hazard, at: Option<Value>) -> bool;
    /// The outcome of comparing two values of one type, if it is certain.
    fn decide_comparison(predicate: IntegerPredicate, left: Value, right: Value, at: Option<Value>) -> Option<bool>;
    /// The bits of an instruction's integer result that its users may depend on, were there no flags
    /// such as `nsw` on the instructions that `users_seeing_undemanded_bits` lists.
    fn demanded_bits(instruction: Value) -> Option<Integer>;
    /// The bits of one integer operand of an instruction that it may depend on.
    fn demanded_bits_of_use(operand: Use) -> Option<Integer>;
    /// The instructions whose operands may change when undemanded bits of an instruction do.
    fn users_seeing_undemanded_bits(instruction: Value) -> Vec<Value>;
}
