//! What an instruction says besides its opcode and operands. "Call" means `call`, `invoke` and
//! `callbr` alike.

use crate::{AtomicOrdering, Block, Flag, FloatPredicate, IntegerPredicate, Type, Value};

codes! {
    /// Something that the host can tell about an instruction. Whatever the host does not
    /// understand is taken to read, write, throw and not return.
    pub enum Property {
        /// It ends a block.
        Terminator = 1,
        /// It makes its block the target of unwinding.
        ExceptionPad = 2,
        /// It may read memory.
        MayRead = 3,
        /// It may write memory. A volatile or ordered access counts.
        MayWrite = 4,
        /// It may unwind.
        MayThrow = 5,
        /// It may run for ever or end the program.
        MayNotReturn = 6,
        /// It may write, throw or not return.
        HasSideEffects = 7,
        /// Erasing it changes nothing, provided that its result is unused.
        RemovableIfUnused = 8,
        /// It is a volatile access, by an instruction or an intrinsic.
        Volatile = 9,
        /// It calls `llvm.lifetime.start` or `llvm.lifetime.end`.
        LifetimeMarker = 10,
        /// It calls an intrinsic that means something else in another function.
        TiedToItsFunction = 11,
    }
}

records! {
    /// One entry of a phi.
    #[derive(Copy, Eq)]
    pub struct PhiEntry {
        /// What the phi becomes.
        pub value: Value,
        /// Where control comes from.
        pub block: Block,
    }

    /// How an access is atomic.
    #[derive(Eq)]
    pub struct Atomicity {
        /// Its ordering.
        pub ordering: AtomicOrdering,
        /// The ordering of a `cmpxchg` that fails.
        pub failure_ordering: Option<AtomicOrdering>,
        /// Its `syncscope`; empty for the whole system.
        pub scope: String,
    }

    /// An operand bundle.
    pub struct Bundle {
        /// Its tag.
        pub tag: String,
        /// Its operands.
        pub operands: Vec<Value>,
    }
}

slots! {
    /// Whether an instruction has a property.
    fn has_property(instruction: Value, property: Property) -> bool;
    /// Whether an instruction or constant expression has a flag.
    fn has_flag(value: Value, flag: Flag) -> bool;
    /// The flags of an instruction or constant expression.
    fn flags(value: Value) -> Vec<Flag>;
    /// The predicate of an `icmp`.
    fn integer_predicate(value: Value) -> Option<IntegerPredicate>;
    /// The predicate of an `fcmp`.
    fn float_predicate(value: Value) -> Option<FloatPredicate>;
    /// The type that a value works on: what an `alloca` or global holds, a `getelementptr` steps
    /// over, or a memory instruction accesses; for a call, the type through which it calls.
    fn subject_type(value: Value) -> Option<Type>;
    /// The address that a `load`, `store`, `cmpxchg` or `atomicrmw` accesses.
    fn accessed_address(instruction: Value) -> Option<Value>;
    /// The alignment in bytes that is written on a memory instruction, `alloca` or global.
    fn alignment(value: Value) -> Option<u64>;
    /// How an instruction is atomic, if it is.
    fn atomicity(instruction: Value) -> Option<Atomicity>;
    /// The operation of an `atomicrmw` as it is spelt, such as `add`.
    fn atomic_operation(instruction: Value) -> Option<String>;
    /// The indices of an `extractvalue` or `insertvalue`.
    fn member_indices(value: Value) -> Vec<u32>;
    /// The blocks that a terminator may go to, in the order that they are written.
    fn targets(instruction: Value) -> Vec<Block>;
    /// Where an `invoke`, `catchswitch` or `cleanupret` unwinds to, unless that is the caller.
    fn unwind_target(instruction: Value) -> Option<Block>;
    /// The entries of a phi, in the order of its operands.
    fn phi_entries(phi: Value) -> Vec<PhiEntry>;
    /// The block of the entry with this position.
    fn phi_block(phi: Value, index: u32) -> Block;
    /// What a phi becomes when control comes from `block`.
    fn phi_value_from(phi: Value, block: Block) -> Option<Value>;
    /// The arguments of a call.
    fn call_arguments(call: Value) -> Vec<Value>;
    /// The operand bundles of a call.
    fn call_bundles(call: Value) -> Vec<Bundle>;
    /// The function that an instruction calls directly and through its own type, if it does.
    fn called_function(instruction: Value) -> Option<Value>;
    /// The name of the intrinsic that a function is or an instruction calls, without `llvm.` and
    /// without the types that it is overloaded on: `memcpy`, `lifetime.start`.
    fn intrinsic_name(value: Value) -> Option<String>;
    /// The calling convention of a function or call as it is spelt; empty for that of C.
    fn calling_convention(value: Value) -> String;
}
