//! What all values have: a kind, a type, a name, operands and uses.
//!
//! Blocks are never operands. A phi's operands are its incoming values, a conditional branch's is
//! its condition, a switch's are its value and then the constant of each case, and a call's are the
//! callee, the arguments and then the operands of each bundle. Debug records are never uses.

use crate::{Opcode, Type, Value};

codes! {
    /// What a value is.
    pub enum ValueKind {
        /// An instruction.
        Instruction = 1,
        /// An argument of a defined function.
        Argument = 2,
        /// A function, defined or declared.
        Function = 3,
        /// A global variable.
        Variable = 4,
        /// An alias.
        Alias = 5,
        /// An `ifunc`.
        IFunc = 6,
        /// A scalar integer constant.
        Integer = 7,
        /// A scalar floating-point constant.
        Float = 8,
        /// `null`, `none` or `zeroinitializer`.
        Zero = 9,
        /// `undef`
        Undef = 10,
        /// `poison`
        Poison = 11,
        /// `c"..."`
        Bytes = 12,
        /// A constant array, struct or vector, whose operands are its members.
        Aggregate = 13,
        /// A constant vector with its one operand in every lane.
        Splat = 14,
        /// A constant expression, which has an opcode and operands.
        Expression = 15,
        /// `blockaddress(...)`
        BlockAddress = 16,
        /// Inline assembly.
        InlineAssembly = 17,
        /// Metadata that is passed to an intrinsic.
        Metadata = 18,
        /// Another constant, such as `ptrauth` or `no_cfi`. It has operands.
        OtherConstant = 19,
    }
}

records! {
    /// One operand of one user.
    #[derive(Copy, Eq)]
    pub struct Use {
        /// An instruction; or, for a use of a global or constant, perhaps a constant or global.
        pub user: Value,
        /// The position among its operands.
        pub index: u32,
    }
}

slots! {
    /// What a value is.
    fn value_kind(value: Value) -> ValueKind;
    /// The type of a value. That of a global is a pointer.
    fn value_type(value: Value) -> Type;
    /// Whether a value has not been erased. Only this call takes one that has.
    fn value_is_alive(value: Value) -> bool;
    /// The function that has an instruction or argument.
    fn value_function(value: Value) -> Option<Value>;
    /// The name, without `%` or `@`; empty if it has none.
    fn value_name(value: Value) -> Vec<u8>;
    /// Names an instruction, argument or global. A name that is taken gets a suffix. Naming a
    /// constant, or an instruction with no result, does nothing.
    fn set_value_name(value: Value, name: Vec<u8>);
    /// The name that C++ or Rust source gave a global, if its name is mangled.
    fn demangled_name(global: Value) -> Option<String>;
    /// The definition of an instruction or global as the IR spells it; other values with their type.
    fn value_text(value: Value) -> String;
    /// A value as the IR spells it where it is used, without its type.
    fn operand_text(value: Value) -> String;
    /// The opcode of an instruction or constant expression.
    fn opcode(value: Value) -> Option<Opcode>;
    /// The operands of an instruction, constant or global.
    fn operands(value: Value) -> Vec<Value>;
    /// One operand; null past the last.
    fn operand(value: Value, index: u32) -> Option<Value>;
    /// The uses of an instruction, an argument, a global, or a constant that has operands. Other
    /// constants have none. Their order is the same in every run.
    fn uses(value: Value) -> Vec<Use>;
    /// How many `uses` a value has, counting no further than `limit`.
    fn count_uses(value: Value, limit: u32) -> u32;
}
