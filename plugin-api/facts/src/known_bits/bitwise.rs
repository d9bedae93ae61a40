//! Bitwise operations, shifts and bit counts on [`KnownBits`].

use super::KnownBits;
use crate::Signedness::{self, Signed, Unsigned};
use crate::{Int, Range};

/// A shift with more possible amounts than this is not tried amount by amount.
const MOST_AMOUNTS_TRIED: u32 = 128;

impl KnownBits {
    /// The value with every bit flipped.
    pub fn not(&self) -> Self {
        Self {
            zeros: self.ones.clone(),
            ones: self.zeros.clone(),
        }
    }

    /// The result of `and`.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            zeros: self.zeros.or(&other.zeros),
            ones: self.ones.and(&other.ones),
        }
    }

    /// The result of `or`.
    pub fn or(&self, other: &Self) -> Self {
        Self {
            zeros: self.zeros.and(&other.zeros),
            ones: self.ones.or(&other.ones),
        }
    }

    /// The result of `xor`.
    pub fn xor(&self, other: &Self) -> Self {
        Self::masked(
            &self.ones.xor(&other.ones),
            &self.known().and(&other.known()),
        )
    }

    /// The result of `shl`.
    pub fn shl(&self, amount: &Self) -> Self {
        amount
            .for_each_amount(|amount| Some(self.shl_by(amount)))
            .unwrap_or_else(|| {
                let least = amount.ones.to_u32_at_most(self.width());
                Self::with_trailing_zeros(self.width(), self.min_trailing_zeros() + least)
            })
    }

    /// The left shift, given that it does not overflow: the result of `shl nuw` or `shl nsw`.
    pub fn shl_no_wrap(&self, amount: &Self, signedness: Signedness) -> Self {
        let width = self.width();
        let shifted = amount.for_each_amount(|amount| match signedness {
            Unsigned => (self.ones.leading_zeros() >= amount).then(|| self.shl_by(amount)),
            Signed => {
                // The bits shifted out, and the new sign bit, must all be the same.
                let same = Int::high_bits(width, amount + 1);
                let (zero, one) = (self.zeros.intersects(&same), self.ones.intersects(&same));
                let sign = |known| Int::high_bits(width, u32::from(known));
                (!(zero && one)).then(|| {
                    self.shl_by(amount)
                        .intersection(&Self::new(sign(zero), sign(one)))
                })
            }
        });
        shifted.unwrap_or_else(|| self.shl(amount))
    }

    /// The result of `lshr`.
    pub fn lshr(&self, amount: &Self) -> Self {
        amount
            .for_each_amount(|amount| Some(self.lshr_by(amount)))
            .unwrap_or_else(|| {
                self.range(Unsigned)
                    .lshr(&amount.range(Unsigned))
                    .known_bits()
            })
    }

    /// The result of `ashr`.
    pub fn ashr(&self, amount: &Self) -> Self {
        amount
            .for_each_amount(|amount| Some(self.map(|mask| mask.ashr(amount))))
            .unwrap_or_else(|| {
                self.range(Signed)
                    .ashr(&amount.range(Unsigned))
                    .known_bits()
            })
    }

    /// The result of `llvm.fshl`: the high half of `self` and `low` side by side, shifted left.
    pub fn funnel_shl(&self, low: &Self, amount: &Self) -> Self {
        amount.for_each_rotation(|amount| self.joined(low, amount))
    }

    /// The result of `llvm.fshr`: the low half of `self` and `low` side by side, shifted right.
    pub fn funnel_shr(&self, low: &Self, amount: &Self) -> Self {
        amount.for_each_rotation(|amount| self.joined(low, self.width() - amount))
    }

    /// The bits in the opposite order.
    pub fn reverse_bits(&self) -> Self {
        self.map(Int::reverse_bits)
    }

    /// The bytes in the opposite order. Panics unless the width is a multiple of 8.
    pub fn swap_bytes(&self) -> Self {
        self.map(Int::swap_bytes)
    }

    /// The result of `llvm.ctlz`, where that of zero is the width.
    pub fn leading_zeros(&self) -> Self {
        self.count_between(self.min_leading_zeros(), self.ones.leading_zeros())
    }

    /// The result of `llvm.cttz`, where that of zero is the width.
    pub fn trailing_zeros(&self) -> Self {
        self.count_between(self.min_trailing_zeros(), self.ones.trailing_zeros())
    }

    /// The result of `llvm.ctpop`.
    pub fn count_ones(&self) -> Self {
        self.count_between(self.ones.count_ones(), self.zeros.not().count_ones())
    }

    pub(super) fn shl_by(&self, amount: u32) -> Self {
        Self {
            zeros: self.zeros.not().shl(amount).not(),
            ones: self.ones.shl(amount),
        }
    }

    pub(super) fn lshr_by(&self, amount: u32) -> Self {
        Self {
            zeros: self.zeros.not().lshr(amount).not(),
            ones: self.ones.lshr(amount),
        }
    }

    fn joined(&self, low: &Self, amount: u32) -> Self {
        self.shl_by(amount).or(&low.lshr_by(self.width() - amount))
    }

    fn count_between(&self, least: u32, most: u32) -> Self {
        let count = |count: u32| Int::new(self.width(), count.into());
        Range::inclusive(count(least), count(most)).known_bits()
    }

    /// What `shift` agrees on, over the amounts below the width that these bits allow and for which
    /// it has a result. `None` if there are no such amounts, or too many.
    fn for_each_amount(&self, shift: impl Fn(u32) -> Option<Self>) -> Option<Self> {
        let width = self.width();
        let least = self.ones.to_u32_at_most(width);
        let most = self.zeros.not().to_u32_at_most(width - 1);
        // Each try costs time in proportion to the width.
        if most.saturating_sub(least) >= MOST_AMOUNTS_TRIED.min((1 << 20) / width).max(1) {
            return None;
        }
        let possible =
            (least..=most).filter(|&amount| self.contains(&Int::new(width, amount.into())));
        let mut results = possible.filter_map(shift);
        let mut common = results.next()?;
        while !common.is_unknown()
            && let Some(result) = results.next()
        {
            common = common.union(&result);
        }
        Some(common)
    }

    /// Like `for_each_amount`, for amounts that are taken modulo the width.
    fn for_each_rotation(&self, shift: impl Fn(u32) -> Self) -> Self {
        let width = Self::constant(Int::new(self.width(), self.width().into()));
        self.rem(&width, Unsigned)
            .for_each_amount(|amount| Some(shift(amount)))
            .unwrap_or_else(|| Self::unknown(self.width()))
    }
}
