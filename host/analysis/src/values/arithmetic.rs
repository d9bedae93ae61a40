//! The facts about the result of an operation, from those about its operands.

use passloom_facts::Signedness::{self, Signed, Unsigned};
use passloom_facts::{Int, KnownBits, Predicate, Range};
use passloom_ir::{Flags, Intrinsic, Opcode};

use super::Facts;

/// The result of an integer binary operation.
pub(super) fn binary(opcode: Opcode, flags: Flags, left: &Facts, right: &Facts) -> Facts {
    let divide = |signedness| {
        let bits = if flags.contains(Flags::EXACT) {
            KnownBits::div_exact
        } else {
            KnownBits::div
        };
        signed_by(signedness, left, right, bits, Range::div)
    };
    let bitwise = |bits: fn(&KnownBits, &KnownBits) -> KnownBits,
                   range: fn(&Range, &Range) -> Range| {
        left.combine(right, bits, range)
            .with_sign_bits(left.sign_bits().min(right.sign_bits()))
    };
    let mut result = match opcode {
        Opcode::Add => left.combine(right, KnownBits::add, Range::add),
        Opcode::Sub => left.combine(right, KnownBits::sub, Range::sub),
        Opcode::Mul => left.combine(right, KnownBits::mul, Range::mul),
        Opcode::Shl => left.combine(right, KnownBits::shl, Range::shl),
        Opcode::LShr => left.combine(right, KnownBits::lshr, Range::lshr),
        Opcode::AShr => left.combine(right, KnownBits::ashr, Range::ashr),
        Opcode::UDiv => divide(Unsigned),
        Opcode::SDiv => divide(Signed),
        Opcode::URem => signed_by(Unsigned, left, right, KnownBits::rem, Range::rem),
        Opcode::SRem => signed_by(Signed, left, right, KnownBits::rem, Range::rem),
        Opcode::And => bitwise(KnownBits::and, Range::and),
        Opcode::Or => bitwise(KnownBits::or, Range::or),
        Opcode::Xor => bitwise(KnownBits::xor, Range::xor),
        _ => Facts::unknown(left.width()),
    };
    for (flag, signedness) in [(Flags::NUW, Unsigned), (Flags::NSW, Signed)] {
        if !flags.intersects(flag | Flags::DISJOINT) {
            continue;
        }
        let (bits, range): (Rule<KnownBits>, Rule<Range>) = match opcode {
            Opcode::Add | Opcode::Or => (KnownBits::add_no_wrap, Range::add_no_wrap),
            Opcode::Sub => (KnownBits::sub_no_wrap, Range::sub_no_wrap),
            Opcode::Mul => (KnownBits::mul_no_wrap, Range::mul_no_wrap),
            Opcode::Shl => (KnownBits::shl_no_wrap, Range::shl_no_wrap),
            _ => continue,
        };
        result = result.meet(&signed_by(signedness, left, right, bits, range));
    }
    let loses_no_ones = match opcode {
        Opcode::Shl => flags.intersects(Flags::NUW | Flags::NSW),
        _ => flags.contains(Flags::EXACT),
    };
    if loses_no_ones && left.is_non_zero() {
        result.without_zero()
    } else {
        result
    }
}

/// The result of `trunc`, `zext` or `sext`.
pub(super) fn cast(opcode: Opcode, flags: Flags, source: &Facts, width: u32) -> Facts {
    let mut result = source.resize(
        width,
        if opcode == Opcode::SExt {
            Signed
        } else {
            Unsigned
        },
    );
    if flags.contains(Flags::NNEG) {
        result = result.meet(&source.resize(width, Signed));
    }
    for (flag, signedness) in [(Flags::NUW, Unsigned), (Flags::NSW, Signed)] {
        if flags.contains(flag) && width < source.width() {
            result = result.within(&source.range(signedness).trunc_no_wrap(width, signedness));
        }
    }
    result
}

/// The result of an intrinsic, if there is a rule for it. `argument` gives each argument's facts.
pub(super) fn intrinsic(
    intrinsic: Intrinsic,
    width: u32,
    mut argument: impl FnMut(usize) -> Option<Facts>,
) -> Option<Facts> {
    use Intrinsic::*;
    let mut pair = |signedness, bits, range| {
        Some(signed_by(
            signedness,
            &argument(0)?,
            &argument(1)?,
            bits,
            range,
        ))
    };
    let is_set = |flag: Option<Facts>| flag.is_some_and(|flag| flag.is_non_zero());
    Some(match intrinsic {
        SMin => pair(Signed, KnownBits::min as Rule<_>, Range::min as Rule<_>)?,
        UMin => pair(Unsigned, KnownBits::min, Range::min)?,
        SMax => pair(Signed, KnownBits::max, Range::max)?,
        UMax => pair(Unsigned, KnownBits::max, Range::max)?,
        SAddSat => pair(Signed, KnownBits::saturating_add, Range::saturating_add)?,
        UAddSat => pair(Unsigned, KnownBits::saturating_add, Range::saturating_add)?,
        SSubSat => pair(Signed, KnownBits::saturating_sub, Range::saturating_sub)?,
        USubSat => pair(Unsigned, KnownBits::saturating_sub, Range::saturating_sub)?,
        Abs => {
            let magnitude = argument(0)?.map(KnownBits::abs, Range::abs);
            if !is_set(argument(1)) {
                return Some(magnitude);
            }
            magnitude.within(&Range::inclusive(
                Int::zero(width),
                Int::max_value(width, Signed),
            ))
        }
        Ctlz | Cttz => {
            let mut source = argument(0)?;
            if is_set(argument(1)) {
                source = source.without_zero();
            }
            match intrinsic {
                Ctlz => source.map(KnownBits::leading_zeros, Range::leading_zeros),
                _ => source.map(KnownBits::trailing_zeros, Range::trailing_zeros),
            }
        }
        Ctpop => argument(0)?.map(KnownBits::count_ones, Range::count_ones),
        BitReverse => Facts::of_bits(argument(0)?.bits.reverse_bits()),
        BSwap if width.is_multiple_of(8) => Facts::of_bits(argument(0)?.bits.swap_bytes()),
        Fshl => Facts::of_bits(
            argument(0)?
                .bits
                .funnel_shl(&argument(1)?.bits, &argument(2)?.bits),
        ),
        Fshr => Facts::of_bits(
            argument(0)?
                .bits
                .funnel_shr(&argument(1)?.bits, &argument(2)?.bits),
        ),
        SCmp | UCmp if width > 1 => {
            Facts::of_range(Range::inclusive(Int::all_ones(width), Int::one(width)))
        }
        VScale => Facts::unknown(width).without_zero(),
        Expect | ExpectWithProbability | LaunderInvariantGroup | StripInvariantGroup => {
            argument(0)?
        }
        PtrMask => {
            let (pointer, mask) = (argument(0)?, argument(1)?);
            // A mask narrower than the pointer leaves the bits above it as they are.
            let cleared = mask
                .bits
                .zeros()
                .resize(width, Unsigned)
                .or(pointer.bits.zeros());
            Facts::of_bits(KnownBits::new(cleared, Int::zero(width)))
        }
        _ => return None,
    })
}

/// The differences `left - right`, given that `left predicate right`.
pub(super) fn difference(predicate: Predicate, left: &Facts, right: &Facts) -> Facts {
    use Predicate::*;
    let result = match predicate {
        Eq => Facts::constant(Int::zero(left.width())),
        Ugt | Uge => binary(Opcode::Sub, Flags::NUW, left, right),
        Sgt | Sge => {
            // Read as unsigned, the difference is exact.
            let (most, least) = (
                left.range(Signed).max_value(Signed),
                right.range(Signed).min_value(Signed),
            );
            Facts::of_range(Range::inclusive(
                Int::zero(left.width()),
                most.wrapping_sub(&least),
            ))
        }
        _ => Facts::unknown(left.width()),
    };
    if predicate.implies(Ne) {
        result.without_zero()
    } else {
        result
    }
}

type Rule<T> = fn(&T, &T, Signedness) -> T;

fn signed_by(
    signedness: Signedness,
    left: &Facts,
    right: &Facts,
    bits: Rule<KnownBits>,
    range: Rule<Range>,
) -> Facts {
    let range = range(left.range(signedness), right.range(signedness), signedness);
    Facts::new(
        bits(&left.bits, &right.bits, signedness),
        range.clone(),
        range,
    )
}
