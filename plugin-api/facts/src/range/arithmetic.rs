//! Arithmetic on [`Range`]. Most operations are monotone in each operand once signs are fixed, so
//! their extremes lie at the corners.

use super::Range;
use crate::Int;
use crate::Signedness::{self, Signed, Unsigned};

impl Range {
    /// The wrapping sums.
    pub fn add(&self, other: &Self) -> Self {
        self.unless_empty(other, || {
            match self.span().checked_add(&other.span(), Unsigned) {
                Some(_) => Self::inclusive(
                    self.first.wrapping_add(&other.first),
                    self.last.wrapping_add(&other.last),
                ),
                None => Self::full(self.width()),
            }
        })
    }

    /// The wrapping differences.
    pub fn sub(&self, other: &Self) -> Self {
        self.add(&other.neg())
    }

    /// The wrapping negations.
    pub fn neg(&self) -> Self {
        self.unless_empty(self, || {
            Self::inclusive(self.last.wrapping_neg(), self.first.wrapping_neg())
        })
    }

    /// The wrapping products.
    pub fn mul(&self, other: &Self) -> Self {
        self.unless_empty(other, || match (self.as_constant(), other.as_constant()) {
            (Some(factor), _) => other.scaled(factor),
            (_, Some(factor)) => self.scaled(factor),
            _ if self.is_full() || other.is_full() => Self::full(self.width()),
            _ => self
                .wrapped_products(other, Unsigned)
                .intersection(&self.wrapped_products(other, Signed)),
        })
    }

    /// The quotients.
    pub fn div(&self, divisor: &Self, signedness: Signedness) -> Self {
        // Only the least signed value over -1 fails, and its neighbours give the greatest value.
        let divide = |left: &Int, right: &Int| {
            left.checked_div(right, signedness)
                .unwrap_or_else(|| Int::max_value(left.width(), Signed))
        };
        let quotients = divisor.split_by_sign().map(|part| {
            let part = part.intersection(&Self::constant(Int::zero(self.width())).complement());
            self.at_corners(&part, signedness, divide)
        });
        Self::cover(self.width(), quotients)
    }

    /// The remainders.
    pub fn rem(&self, divisor: &Self, signedness: Signedness) -> Self {
        if signedness == Unsigned {
            return self.unsigned_rem(divisor);
        }
        let divisor = divisor.abs();
        let remainders = self.split_by_sign().map(|part| {
            if part.is_negative() {
                part.neg().unsigned_rem(&divisor).neg()
            } else {
                part.unsigned_rem(&divisor)
            }
        });
        Self::cover(self.width(), remainders)
    }

    /// The magnitudes of the signed values. That of the least is itself.
    pub fn abs(&self) -> Self {
        let magnitudes = self
            .split_by_sign()
            .map(|part| if part.is_negative() { part.neg() } else { part });
        Self::cover(self.width(), magnitudes)
    }

    /// The lesser of each pair.
    pub fn min(&self, other: &Self, signedness: Signedness) -> Self {
        self.at_corners(other, signedness, |left, right| left.min(right, signedness))
            .intersection_preferring(&self.union_preferring(other, signedness), signedness)
    }

    /// The greater of each pair.
    pub fn max(&self, other: &Self, signedness: Signedness) -> Self {
        self.not().min(&other.not(), signedness).not()
    }

    /// The sums, clamped to the type.
    pub fn saturating_add(&self, other: &Self, signedness: Signedness) -> Self {
        self.at_corners(other, signedness, |left, right| {
            left.saturating_add(right, signedness)
        })
    }

    /// The differences, clamped to the type.
    pub fn saturating_sub(&self, other: &Self, signedness: Signedness) -> Self {
        self.at_corners(other, signedness, |left, right| {
            left.saturating_sub(right, signedness)
        })
    }

    /// The products, clamped to the type.
    pub fn saturating_mul(&self, other: &Self, signedness: Signedness) -> Self {
        self.at_corners(other, signedness, |left, right| {
            left.saturating_mul(right, signedness)
        })
    }

    /// The results of an operation whose extremes lie at the operands' bounds.
    pub(super) fn at_corners(
        &self,
        other: &Self,
        signedness: Signedness,
        operation: impl Fn(&Int, &Int) -> Int,
    ) -> Self {
        self.unless_empty(other, || {
            let [first, rest @ ..] = self.corners(other, signedness, operation);
            let min = rest
                .iter()
                .fold(first.clone(), |min, value| min.min(value, signedness));
            let max = rest
                .iter()
                .fold(first, |max, value| max.max(value, signedness));
            Self::inclusive(min, max)
        })
    }

    pub(super) fn corners<T>(
        &self,
        other: &Self,
        signedness: Signedness,
        operation: impl Fn(&Int, &Int) -> T,
    ) -> [T; 4] {
        let (min, max) = self.bounds(signedness);
        let (other_min, other_max) = other.bounds(signedness);
        [
            (&min, &other_min),
            (&min, &other_max),
            (&max, &other_min),
            (&max, &other_max),
        ]
        .map(|(left, right)| operation(left, right))
    }

    pub(super) fn unless_empty(&self, other: &Self, result: impl FnOnce() -> Self) -> Self {
        assert_eq!(self.width(), other.width(), "range widths differ");
        if self.empty || other.empty {
            Self::empty(self.width())
        } else {
            result()
        }
    }

    /// The products with a constant, which step evenly from one end to the other.
    fn scaled(&self, factor: &Int) -> Self {
        if self
            .span()
            .checked_mul(&factor.wrapping_abs(), Unsigned)
            .is_none()
        {
            return Self::full(self.width());
        }
        let (first, last) = (
            self.first.wrapping_mul(factor),
            self.last.wrapping_mul(factor),
        );
        if factor.is_negative() {
            Self::inclusive(last, first)
        } else {
            Self::inclusive(first, last)
        }
    }

    fn wrapped_products(&self, other: &Self, signedness: Signedness) -> Self {
        let bits = self.significant_bits(signedness) + other.significant_bits(signedness);
        let exact = bits.max(self.width());
        // The limit keeps this from multiplying millions of bits, for a range that wraps anyway.
        if exact > self.width() + 128 || exact > Int::MAX_WIDTH {
            return Self::full(self.width());
        }
        self.resize(exact, signedness)
            .at_corners(
                &other.resize(exact, signedness),
                signedness,
                Int::wrapping_mul,
            )
            .trunc(self.width())
    }

    fn unsigned_rem(&self, divisor: &Self) -> Self {
        let (min, max) = self.bounds(Unsigned);
        let (min_divisor, max_divisor) = divisor.bounds(Unsigned);
        if self.empty || divisor.empty || max_divisor.is_zero() {
            return Self::empty(self.width());
        }
        if max.ult(&min_divisor) {
            return self.clone();
        }
        if min_divisor == max_divisor
            && self.span().ult(&max_divisor)
            && let Some(low) = min.checked_rem(&max_divisor, Unsigned)
            && let Some(high) = low.checked_add(&max.wrapping_sub(&min), Unsigned)
            && high.ult(&max_divisor)
        {
            return Self::inclusive(low, high);
        }
        Self::inclusive(
            Int::zero(self.width()),
            max.min(&max_divisor.predecessor(), Unsigned),
        )
    }
}
