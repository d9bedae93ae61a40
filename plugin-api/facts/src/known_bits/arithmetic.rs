//! Arithmetic on [`KnownBits`]. Low bits follow from low bits, and high bits from the bounds.

use super::KnownBits;
use crate::Signedness::{self, Signed, Unsigned};
use crate::{Int, Overflow, Range};

impl KnownBits {
    /// The wrapping sum.
    pub fn add(&self, other: &Self) -> Self {
        self.add_with_carry(other, false)
    }

    /// The wrapping difference.
    pub fn sub(&self, other: &Self) -> Self {
        self.add_with_carry(&other.not(), true)
    }

    /// The wrapping negation.
    pub fn neg(&self) -> Self {
        Self::constant(Int::zero(self.width())).sub(self)
    }

    /// The wrapping product.
    pub fn mul(&self, other: &Self) -> Self {
        // With k low bits known, x = a + 2^k * u. Each unknown part of the product is then a
        // multiple of 2^k times the power of two in the other factor.
        let exact_bits =
            |left: &Self, right: &Self| left.known().trailing_ones() + right.min_trailing_zeros();
        let exact = exact_bits(self, other).min(exact_bits(other, self));
        let low = Self::masked(
            &self.ones.wrapping_mul(&other.ones),
            &Int::low_bits(self.width(), exact),
        );
        let low = match (self.shift_of_factor(), other.shift_of_factor()) {
            (_, Some(amount)) => self.shl_by(amount),
            (Some(amount), _) => other.shl_by(amount),
            _ => low,
        };
        let signedness = if self.is_negative() || other.is_negative() {
            Signed
        } else {
            Unsigned
        };
        low.with_bounds(self, other, signedness, |left, right, _| left.mul(right))
    }

    /// The sum, given that it does not overflow: the result of `add nuw` or `add nsw`.
    pub fn add_no_wrap(&self, other: &Self, signedness: Signedness) -> Self {
        self.add(other)
            .with_bounds(self, other, signedness, Range::saturating_add)
    }

    /// The difference, given that it does not overflow: the result of `sub nuw` or `sub nsw`.
    pub fn sub_no_wrap(&self, other: &Self, signedness: Signedness) -> Self {
        self.sub(other)
            .with_bounds(self, other, signedness, Range::saturating_sub)
    }

    /// The product, given that it does not overflow: the result of `mul nuw` or `mul nsw`.
    pub fn mul_no_wrap(&self, other: &Self, signedness: Signedness) -> Self {
        self.mul(other)
            .with_bounds(self, other, signedness, Range::saturating_mul)
    }

    /// The sum, clamped to the type.
    pub fn saturating_add(&self, other: &Self, signedness: Signedness) -> Self {
        self.add(other)
            .unless_clamped(
                self.range(signedness)
                    .add_overflow(&other.range(signedness), signedness),
            )
            .with_bounds(self, other, signedness, Range::saturating_add)
    }

    /// The difference, clamped to the type.
    pub fn saturating_sub(&self, other: &Self, signedness: Signedness) -> Self {
        self.sub(other)
            .unless_clamped(
                self.range(signedness)
                    .sub_overflow(&other.range(signedness), signedness),
            )
            .with_bounds(self, other, signedness, Range::saturating_sub)
    }

    /// The quotient.
    pub fn div(&self, divisor: &Self, signedness: Signedness) -> Self {
        let low = match divisor.shift_of_factor() {
            Some(amount) if signedness == Unsigned || self.is_non_negative() => {
                self.lshr_by(amount)
            }
            _ => Self::unknown(self.width()),
        };
        low.with_bounds(self, divisor, signedness, Range::div)
    }

    /// The quotient, given that there is no remainder: the result of `udiv exact` or `sdiv exact`.
    pub fn div_exact(&self, divisor: &Self, signedness: Signedness) -> Self {
        // The powers of two in the quotient and the divisor add up to that in the dividend.
        let least = self
            .min_trailing_zeros()
            .saturating_sub(divisor.ones.trailing_zeros());
        let most = self
            .ones
            .trailing_zeros()
            .saturating_sub(divisor.min_trailing_zeros());
        let lowest_one = if self.is_non_zero() && least == most {
            least
        } else {
            self.width()
        };
        let low = Self::new(
            Int::low_bits(self.width(), least),
            Int::power_of_two(self.width(), lowest_one),
        );
        self.div(divisor, signedness).intersection(&low)
    }

    /// The remainder.
    pub fn rem(&self, divisor: &Self, signedness: Signedness) -> Self {
        // Taking multiples of the divisor leaves the bits below its lowest one alone.
        let kept = Int::low_bits(self.width(), divisor.min_trailing_zeros());
        let low = self.map(|mask| mask.and(&kept));
        let by_power_of_two = divisor
            .as_constant()
            .is_some_and(|divisor| divisor.wrapping_abs().is_power_of_two());
        let low = match signedness {
            Signed if by_power_of_two && kept.is_subset_of(&low.zeros) => {
                Self::constant(Int::zero(self.width()))
            }
            Signed if by_power_of_two && self.is_negative() && low.is_non_zero() => {
                low.or(&Self::constant(kept.not()))
            }
            _ => low,
        };
        low.with_bounds(self, divisor, signedness, Range::rem)
    }

    /// The magnitude of the signed value. That of the least is itself.
    pub fn abs(&self) -> Self {
        let sign = Int::min_value(self.width(), Signed);
        let non_negative = self.and(&Self::constant(sign.not()));
        let negated = self.or(&Self::constant(sign)).neg();
        let low = match self.bit(self.width() - 1) {
            Some(false) => non_negative,
            Some(true) => negated,
            None => non_negative.union(&negated),
        };
        low.intersection(&self.range(Signed).abs().known_bits())
    }

    /// The lesser of two values.
    pub fn min(&self, other: &Self, signedness: Signedness) -> Self {
        let at_most = |left: &Self, right: &Self| {
            left.max_value(signedness)
                .compare(&right.min_value(signedness), signedness)
                .is_le()
        };
        if at_most(self, other) {
            self.clone()
        } else if at_most(other, self) {
            other.clone()
        } else {
            self.union(other)
                .with_bounds(self, other, signedness, Range::min)
        }
    }

    /// The greater of two values.
    pub fn max(&self, other: &Self, signedness: Signedness) -> Self {
        self.not().min(&other.not(), signedness).not()
    }

    /// Carries grow with the operands, so a carry is known where the two extreme sums agree on it.
    fn add_with_carry(&self, other: &Self, carry: bool) -> Self {
        let carry = Int::new(self.width(), carry.into());
        let least = self.ones.wrapping_add(&other.ones).wrapping_add(&carry);
        let greatest = self
            .zeros
            .not()
            .wrapping_add(&other.zeros.not())
            .wrapping_add(&carry);
        Self::masked(
            &least,
            &least
                .xor(&greatest)
                .not()
                .and(&self.known())
                .and(&other.known()),
        )
    }

    /// The logarithm of a constant power of two.
    fn shift_of_factor(&self) -> Option<u32> {
        self.as_constant()
            .filter(|value| value.is_power_of_two())
            .map(Int::trailing_zeros)
    }

    fn unless_clamped(self, overflow: Overflow) -> Self {
        if overflow == Overflow::Never {
            self
        } else {
            Self::unknown(self.width())
        }
    }

    /// Adds the high bits that follow from doing the operation on the operands' ranges.
    fn with_bounds(
        &self,
        left: &Self,
        right: &Self,
        signedness: Signedness,
        operation: impl Fn(&Range, &Range, Signedness) -> Range,
    ) -> Self {
        let results = operation(
            &left.range(signedness),
            &right.range(signedness),
            signedness,
        );
        self.intersection(&results.known_bits())
    }
}
