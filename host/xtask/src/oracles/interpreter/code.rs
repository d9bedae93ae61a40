//! The part of LLVM IR that the interpreter knows.

use super::value::{Captures, Value};

/// The index of an argument, a result or a constant in a function's frame.
pub type Slot = usize;

pub struct Module {
    pub functions: Vec<Function>,
    /// The size of each global, in order.
    pub globals: Vec<usize>,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    /// Their widths and attributes. They have the first slots.
    pub parameters: Vec<(u32, Facts)>,
    pub result: Facts,
    pub claims: Claims,
    /// A fresh frame, with the constants in place.
    pub frame: Vec<Value>,
    /// The entry comes first.
    pub blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Block {
    /// The result of each phi, and its value for each predecessor.
    pub phis: Vec<(Slot, Vec<(usize, Slot)>)>,
    pub instructions: Vec<Instruction>,
}

pub struct Instruction {
    pub result: Slot,
    pub operation: Operation,
    /// For messages.
    pub line: usize,
}

/// A `u32` is a width in bits. That of a pointer is 64.
pub enum Operation {
    Binary(Binary, Flags, u32, Slot, Slot),
    Compare {
        predicate: Predicate,
        flags: Flags,
        width: u32,
        left: Slot,
        right: Slot,
    },
    Cast {
        cast: Cast,
        flags: Flags,
        from: u32,
        to: u32,
        value: Slot,
    },
    Select(Slot, Slot, Slot),
    Freeze(Slot),
    Alloca(usize),
    /// `getelementptr`: a constant offset, and each index with its width and its stride.
    Offset {
        base: Slot,
        bytes: u64,
        indices: Vec<(Slot, u32, u64)>,
        is_in_bounds: bool,
    },
    Load(Access, Box<Facts>),
    Store(Access, Slot),
    Call(Box<Call>),
    Jump(usize),
    Switch {
        value: Slot,
        default: usize,
        cases: Vec<(u64, usize)>,
    },
    Return(Option<Slot>),
    Unreachable,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    UDiv,
    SDiv,
    URem,
    SRem,
    UMin,
    UMax,
    SMin,
    SMax,
    CountTrailingZeros,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    PtrToInt,
}

/// For which orders of its operands a comparison holds.
#[derive(Clone, Copy)]
pub struct Predicate {
    pub is_signed: bool,
    pub if_less: bool,
    pub if_equal: bool,
    pub if_greater: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub nsw: bool,
    pub nuw: bool,
    /// The one other flag that the opcode can have: `exact`, `disjoint`, `nneg` or `samesign`.
    pub other: bool,
}

pub struct Access {
    pub address: Slot,
    pub width: u32,
    pub alignment: u64,
    pub is_volatile: bool,
}

pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<(Slot, Facts)>,
    pub result: Facts,
}

pub enum Callee {
    Defined(usize),
    Arithmetic(Binary, u32),
    Copy,
    LifetimeMarker,
    Exit,
}

/// What attributes or metadata say of one value.
#[derive(Clone, Default)]
pub struct Facts {
    pub noundef: bool,
    pub nonnull: bool,
    pub alignment: Option<u64>,
    pub dereferenceable: Option<usize>,
    pub dereferenceable_or_null: Option<usize>,
    /// The value is in one of these half-open, wrapping ranges, if there are any.
    pub ranges: Vec<(u64, u64)>,
    /// What may be captured, other than through the result and through it.
    pub captures: Option<(Captures, Captures)>,
    pub passing: Passing,
}

/// How a value is passed. A call and its callee must agree on it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Passing {
    pub signext: bool,
    pub zeroext: bool,
    pub inreg: bool,
    /// The size and the alignment of the copy.
    pub byval: Option<(usize, Option<u64>)>,
}

/// What a function's attributes say of it.
#[derive(Clone, Copy, Default)]
pub struct Claims {
    pub never_reads: bool,
    pub never_writes: bool,
    pub noreturn: bool,
    pub convergent: bool,
}
