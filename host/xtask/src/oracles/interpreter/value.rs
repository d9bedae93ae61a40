//! Integers of up to 64 bits, with LLVM's rules for poison.

use super::code::{Binary, Cast, Flags, Predicate};

#[derive(Clone, Copy, Default)]
pub struct Value {
    /// Zero above its width.
    pub bits: u64,
    pub is_poison: bool,
    /// For a pointer: a bit for each `captures` attribute in force that it is subject to.
    pub promises: u32,
}

/// A set of the parts of a pointer.
pub type Captures = u8;
pub const ADDRESS_IS_NULL: Captures = 0b0001;
pub const ADDRESS: Captures = 0b0011;
pub const READ_PROVENANCE: Captures = 0b0100;
pub const PROVENANCE: Captures = 0b1100;
pub const EVERYTHING: Captures = ADDRESS | PROVENANCE;

impl Value {
    pub const POISON: Self = Self {
        bits: 0,
        is_poison: true,
        promises: 0,
    };

    pub fn new(bits: u64) -> Self {
        Self {
            bits,
            ..Self::default()
        }
    }

    fn poison_if(bits: u64, is_poison: bool) -> Self {
        Self {
            bits,
            is_poison,
            promises: 0,
        }
    }
}

pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The result, or none for undefined behaviour.
#[inline]
pub fn binary(
    opcode: Binary,
    flags: Flags,
    width: u32,
    left: Value,
    right: Value,
) -> Option<Value> {
    let (a, b) = (left.bits, right.bits);
    let (signed_a, signed_b) = (signed(a, width), signed(b, width));
    let wrapping = |exact: fn(i128, i128) -> i128| {
        let bits = exact(a.into(), b.into()) as u64 & mask(width);
        let breaks_nuw = flags.nuw && exact(a.into(), b.into()) != bits.into();
        let breaks_nsw =
            flags.nsw && exact(signed_a.into(), signed_b.into()) != signed(bits, width).into();
        (bits, breaks_nuw || breaks_nsw)
    };
    let may_be_least = left.is_poison || a == 1 << (width - 1);
    let (bits, is_poison) = match opcode {
        Binary::Add => wrapping(i128::wrapping_add),
        Binary::Sub => wrapping(i128::wrapping_sub),
        Binary::Mul => wrapping(i128::wrapping_mul),
        Binary::Shl | Binary::LShr | Binary::AShr if b >= width.into() => (0, true),
        Binary::Shl => {
            let bits = a << b & mask(width);
            (
                bits,
                (flags.nuw && bits >> b != a)
                    || (flags.nsw && signed(bits, width) >> b != signed_a),
            )
        }
        Binary::LShr => (a >> b, flags.other && a >> b << b != a),
        Binary::AShr => ((signed_a >> b) as u64, flags.other && a >> b << b != a),
        Binary::And => (a & b, false),
        Binary::Or => (a | b, flags.other && a & b != 0),
        Binary::Xor => (a ^ b, false),
        Binary::UDiv | Binary::URem | Binary::SDiv | Binary::SRem if b == 0 || right.is_poison => {
            return None;
        }
        Binary::SDiv | Binary::SRem if signed_b == -1 && may_be_least => return None,
        Binary::UDiv => (a / b, flags.other && a % b != 0),
        Binary::URem => (a % b, false),
        Binary::SDiv => (
            (signed_a / signed_b) as u64,
            flags.other && signed_a % signed_b != 0,
        ),
        Binary::SRem => ((signed_a % signed_b) as u64, false),
        Binary::UMin => (a.min(b), false),
        Binary::UMax => (a.max(b), false),
        Binary::SMin => (signed_a.min(signed_b) as u64, false),
        Binary::SMax => (signed_a.max(signed_b) as u64, false),
        Binary::CountTrailingZeros => (a.trailing_zeros().min(width).into(), a == 0 && b == 1),
    };
    Some(Value::poison_if(
        bits & mask(width),
        is_poison || left.is_poison || right.is_poison,
    ))
}

#[inline]
pub fn compare(predicate: Predicate, flags: Flags, width: u32, left: Value, right: Value) -> Value {
    let sign = 1 << (width - 1);
    let bias = if predicate.is_signed { sign } else { 0 };
    let holds = match (left.bits ^ bias).cmp(&(right.bits ^ bias)) {
        std::cmp::Ordering::Less => predicate.if_less,
        std::cmp::Ordering::Equal => predicate.if_equal,
        std::cmp::Ordering::Greater => predicate.if_greater,
    };
    let breaks_samesign = flags.other && (left.bits ^ right.bits) & sign != 0;
    Value::poison_if(
        holds.into(),
        breaks_samesign || left.is_poison || right.is_poison,
    )
}

#[inline]
pub fn cast(cast: Cast, flags: Flags, from: u32, to: u32, value: Value) -> Value {
    let (low, as_signed) = (value.bits & mask(to), signed(value.bits, from));
    let (bits, is_poison) = match cast {
        Cast::Trunc | Cast::PtrToInt => (
            low,
            (flags.nuw && low != value.bits) || (flags.nsw && signed(low, to) != as_signed),
        ),
        Cast::ZExt => (low, flags.other && as_signed < 0),
        Cast::SExt => (as_signed as u64 & mask(to), false),
    };
    Value::poison_if(bits, is_poison || value.is_poison)
}
