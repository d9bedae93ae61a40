//! Reading and making constants. Nothing is folded.

use crate::{Block, Opcode, Type, Value};

records! {
    /// An integer of any width.
    pub struct Integer {
        /// How many bits it has.
        pub width: u32,
        /// The bits, least significant word first. Missing words are zero.
        pub words: Vec<u64>,
    }

    /// A piece of inline assembly.
    #[derive(Eq)]
    pub struct InlineAssembly {
        /// The assembly text.
        pub code: Vec<u8>,
        /// The constraint string.
        pub constraints: String,
        /// `sideeffect`
        pub has_side_effects: bool,
        /// `alignstack`
        pub aligns_stack: bool,
        /// `inteldialect`
        pub is_intel_dialect: bool,
        /// `unwind`
        pub may_unwind: bool,
    }
}

slots! {
    /// The value of a scalar integer constant.
    fn integer_value(value: Value) -> Option<Integer>;
    /// The value of a scalar floating-point constant, rounded to a double.
    fn float_value(value: Value) -> Option<f64>;
    /// The bits of a scalar floating-point constant.
    fn float_bits(value: Value) -> Option<Integer>;
    /// The bytes of a `c"..."` constant.
    fn bytes_value(value: Value) -> Option<Vec<u8>>;
    /// What every lane of a constant vector holds, however the vector is written.
    fn splat_value(value: Value) -> Option<Value>;
    /// The block of a `blockaddress`.
    fn addressed_block(value: Value) -> Option<Block>;
    /// What a piece of inline assembly says.
    fn inline_assembly_value(value: Value) -> Option<InlineAssembly>;

    /// An integer constant of the integer's width.
    fn constant_integer(value: Integer) -> Value;
    /// The constant of a scalar floating-point type that is nearest to `value`.
    fn constant_float(ty: Type, value: f64) -> Value;
    /// The constant of a scalar floating-point type with exactly these bits.
    fn constant_float_from_bits(ty: Type, bits: Integer) -> Value;
    /// The zero, null or all-zero aggregate of a type.
    fn constant_zero(ty: Type) -> Value;
    /// The `undef` of a type.
    fn constant_undef(ty: Type) -> Value;
    /// The `poison` of a type.
    fn constant_poison(ty: Type) -> Value;
    /// An array of `i8`, with no terminator added.
    fn constant_bytes(bytes: Vec<u8>) -> Value;
    /// An array, struct or vector of constants.
    fn constant_aggregate(ty: Type, members: Vec<Value>) -> Value;
    /// A vector with one constant in every lane.
    fn constant_splat(ty: Type, lane: Value) -> Value;
    /// A cast of a constant: `trunc`, `ptrtoint`, `inttoptr`, `bitcast` or `addrspacecast`.
    fn constant_cast(opcode: Opcode, value: Value, ty: Type) -> Value;
    /// `add`, `sub` or `xor` of two integer constants.
    fn constant_binary(opcode: Opcode, left: Value, right: Value) -> Value;
    /// A `getelementptr` on constants.
    fn constant_address(source: Type, base: Value, indices: Vec<Value>, in_bounds: bool) -> Value;
    /// The address of a block, which must be one that the pass may edit: its address is taken from
    /// now on, whether or not the constant is used.
    fn constant_block_address(block: Block) -> Value;
    /// Inline assembly, to be called through `function_type`.
    fn constant_inline_assembly(function_type: Type, assembly: InlineAssembly) -> Value;
}
