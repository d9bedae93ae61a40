//! Bitwise operations, shifts and bit counts on [`Range`], and its link to [`KnownBits`].

use super::Range;
use crate::Signedness::{self, Signed, Unsigned};
use crate::{Int, KnownBits};

impl Range {
    /// The high bits that all values share.
    pub fn known_bits(&self) -> KnownBits {
        let (min, max) = self.bounds(Unsigned);
        let shared = Int::high_bits(self.width(), min.xor(&max).leading_zeros());
        KnownBits::masked(&min, &shared)
    }

    /// Drops values from both ends until they agree with `known`.
    pub fn restricted_to(&self, known: &KnownBits) -> Self {
        let coarse = self
            .intersection(&known.range(Unsigned))
            .intersection(&known.range(Signed));
        let low = Int::low_bits(self.width(), known.known().trailing_ones());
        let up = known.ones().wrapping_sub(&coarse.first).and(&low);
        let down = coarse.last.wrapping_sub(known.ones()).and(&low);
        if coarse.empty || up.ugt(&coarse.span()) {
            return Self::empty(self.width());
        }
        Self::inclusive(
            coarse.first.wrapping_add(&up),
            coarse.last.wrapping_sub(&down),
        )
    }

    /// The values with every bit flipped.
    pub fn not(&self) -> Self {
        self.unless_empty(self, || Self::inclusive(self.last.not(), self.first.not()))
    }

    /// The results of `and`.
    pub fn and(&self, other: &Self) -> Self {
        self.for_each_sign(other, |left, right| {
            let known = left.known_bits().and(&right.known_bits());
            let max = left
                .last
                .min(&right.last, Unsigned)
                .min(&known.max_value(Unsigned), Unsigned);
            Self::inclusive(known.min_value(Unsigned), max)
        })
    }

    /// The results of `or`.
    pub fn or(&self, other: &Self) -> Self {
        self.not().and(&other.not()).not()
    }

    /// The results of `xor`.
    pub fn xor(&self, other: &Self) -> Self {
        match (self.as_constant(), other.as_constant()) {
            (Some(mask), _) if mask.is_all_ones() => other.not(),
            (_, Some(mask)) if mask.is_all_ones() => self.not(),
            _ => self.for_each_sign(other, |left, right| {
                left.known_bits().xor(&right.known_bits()).range(Unsigned)
            }),
        }
    }

    /// The results of `shl`.
    pub fn shl(&self, amount: &Self) -> Self {
        let Some((least, most)) = amount.shift_amounts() else {
            return Self::empty(self.width());
        };
        let factor = |amount| Int::power_of_two(self.width(), amount);
        let multiples = Self::inclusive(
            Int::zero(self.width()),
            Int::all_ones(self.width()).shl(least),
        );
        self.mul(&Self::inclusive(factor(least), factor(most)))
            .intersection(&multiples)
    }

    /// The results of `lshr`.
    pub fn lshr(&self, amount: &Self) -> Self {
        self.shifted(amount, Unsigned, Int::lshr)
    }

    /// The results of `ashr`.
    pub fn ashr(&self, amount: &Self) -> Self {
        self.shifted(amount, Signed, Int::ashr)
    }

    /// The left shifts, clamped to the type.
    pub fn saturating_shl(&self, amount: &Self, signedness: Signedness) -> Self {
        self.shifted(amount, signedness, |value, amount| {
            value.saturating_shl(amount, signedness)
        })
    }

    /// The results of `llvm.ctlz`, where that of zero is the width.
    pub fn leading_zeros(&self) -> Self {
        let (min, max) = self.bounds(Unsigned);
        self.counts(max.leading_zeros(), min.leading_zeros())
    }

    /// The results of `llvm.cttz`, where that of zero is the width.
    pub fn trailing_zeros(&self) -> Self {
        let (min, max) = self.bounds(Unsigned);
        if min == max {
            return self.counts(min.trailing_zeros(), min.trailing_zeros());
        }
        // Counting up flips the highest bit that differs, and clears all below it.
        self.counts(
            0,
            min.trailing_zeros()
                .max(min.xor(&max).significant_bits(Unsigned) - 1),
        )
    }

    /// The results of `llvm.ctpop`.
    pub fn count_ones(&self) -> Self {
        let known = self.known_bits();
        let (fewest, most) = (known.min_value(Unsigned), known.max_value(Unsigned));
        self.counts(
            fewest.count_ones() + u32::from(!self.empty && !self.contains(&fewest)),
            most.count_ones() - u32::from(!self.empty && !self.contains(&most)),
        )
    }

    /// The least and greatest shift amount below the width, if there is one.
    pub(crate) fn shift_amounts(&self) -> Option<(u32, u32)> {
        let width = self.width();
        let valid = Self::inclusive(Int::zero(width), Int::new(width, u64::from(width) - 1));
        let amounts = self.intersection_preferring(&valid, Unsigned);
        let (min, max) = amounts.bounds(Unsigned);
        (!amounts.empty).then(|| (min.to_u32_at_most(width - 1), max.to_u32_at_most(width - 1)))
    }

    fn shifted(
        &self,
        amount: &Self,
        signedness: Signedness,
        shift: impl Fn(&Int, u32) -> Int,
    ) -> Self {
        let width = self.width();
        let Some((least, most)) = amount.shift_amounts() else {
            return Self::empty(width);
        };
        let amounts = Self::inclusive(Int::new(width, least.into()), Int::new(width, most.into()));
        self.at_corners(&amounts, signedness, |value, amount| {
            shift(value, amount.to_u32_at_most(width))
        })
    }

    fn counts(&self, least: u32, most: u32) -> Self {
        let count = |count: u32| Int::new(self.width(), count.into());
        self.unless_empty(self, || Self::inclusive(count(least), count(most)))
    }

    fn for_each_sign(&self, other: &Self, operation: impl Fn(&Self, &Self) -> Self) -> Self {
        let rights = other.split_by_sign();
        let results = self.split_by_sign().map(|left| {
            Self::cover(
                self.width(),
                rights.clone().map(|right| operation(&left, &right)),
            )
        });
        Self::cover(self.width(), results)
    }
}
