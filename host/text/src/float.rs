//! Converting between the floating-point formats and `f64`, in which LLVM spells most constants.

use passloom_ir::FloatFormat;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

const DOUBLE_FRACTION_BITS: u32 = 52;

/// The bits of the number of this format that is nearest to `value`, low word first.
pub fn float_from_f64(format: FloatFormat, value: f64) -> [u64; 2] {
    let double = value.to_bits().into();
    let bits = match format {
        FloatFormat::Half => convert::<Double, Half>(double),
        FloatFormat::BFloat => convert::<Double, BFloat>(double),
        FloatFormat::Single => convert::<Double, Single>(double),
        FloatFormat::Double | FloatFormat::PpcFp128 => double,
        FloatFormat::X86Fp80 => convert::<Double, X87DoubleExtended>(double),
        FloatFormat::Fp128 => convert::<Double, Quad>(double),
    };
    [bits as u64, (bits >> 64) as u64]
}

/// The `f64` that is nearest to the number with these bits.
pub fn float_to_f64(format: FloatFormat, [low, high]: [u64; 2]) -> f64 {
    let bits = (u128::from(high) << 64 | u128::from(low)) & (u128::MAX >> (128 - format.bits()));
    let double = match format {
        FloatFormat::Half => convert::<Half, Double>(bits),
        FloatFormat::BFloat => convert::<BFloat, Double>(bits),
        FloatFormat::Single => convert::<Single, Double>(bits),
        FloatFormat::Double => bits,
        FloatFormat::X86Fp80 => convert::<X87DoubleExtended, Double>(bits),
        FloatFormat::Fp128 => convert::<Quad, Double>(bits),
        FloatFormat::PpcFp128 if f64::from_bits(high) == 0.0 => low.into(),
        FloatFormat::PpcFp128 => return f64::from_bits(low) + f64::from_bits(high),
    };
    f64::from_bits(double as u64)
}

/// The bits of a double in a format no wider, if that holds it exactly. A NaN keeps its payload,
/// and stays signalling if it was.
pub(crate) fn narrow_exactly(format: FloatFormat, double: u64) -> Option<u64> {
    let fraction_bits = fraction_bits(format)?;
    let value = f64::from_bits(double);
    let narrow = if value.is_nan() {
        let sign = 1 << (format.bits() - 1);
        let fraction_mask = (1 << fraction_bits) - 1;
        let fraction = double >> (DOUBLE_FRACTION_BITS - fraction_bits) & fraction_mask;
        ((double >> 63) * sign) | ((sign - 1) & !fraction_mask) | fraction
    } else {
        float_from_f64(format, value)[0]
    };
    (widen_exactly(format, narrow) == Some(double)).then_some(narrow)
}

/// The inverse of [`narrow_exactly`].
pub(crate) fn widen_exactly(format: FloatFormat, bits: u64) -> Option<u64> {
    let fraction_bits = fraction_bits(format)?;
    let value = float_to_f64(format, [bits, 0]);
    if !value.is_nan() {
        return Some(value.to_bits());
    }
    let fraction = (bits & ((1 << fraction_bits) - 1)) << (DOUBLE_FRACTION_BITS - fraction_bits);
    Some(bits >> (format.bits() - 1) << 63 | f64::INFINITY.to_bits() | fraction)
}

fn fraction_bits(format: FloatFormat) -> Option<u32> {
    match format {
        FloatFormat::Half => Some(10),
        FloatFormat::BFloat => Some(7),
        FloatFormat::Single => Some(23),
        FloatFormat::Double => Some(DOUBLE_FRACTION_BITS),
        _ => None,
    }
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}
