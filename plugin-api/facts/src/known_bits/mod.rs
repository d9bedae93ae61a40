//! Sets of integers described bit by bit: the set operations, bounds and casts.

mod arithmetic;
mod bitwise;

use std::fmt::{self, Write};

use crate::Signedness::{self, Signed, Unsigned};
use crate::{Int, Predicate, Range};

/// For each bit of an integer, whether it is known to be zero, known to be one, or unknown.
///
/// An operation gives what is known of its result for every choice of operands, apart from the
/// choices that LLVM makes poison or undefined. No bit is ever both zero and one: where no
/// value is possible, any answer is right and one is picked.
///
/// ```
/// use passloom_facts::{Int, KnownBits};
///
/// let constant = |value| KnownBits::constant(Int::new(8, value));
/// let offset = KnownBits::unknown(8).and(&constant(7)).mul(&constant(4)).add(&constant(1));
/// assert_eq!(offset.to_string(), "000???01");
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KnownBits {
    zeros: Int,
    ones: Int,
}

impl KnownBits {
    /// From the masks of the bits known to be zero and to be one. A bit in both is unknown.
    pub fn new(zeros: Int, ones: Int) -> Self {
        let both = zeros.and(&ones);
        Self {
            zeros: zeros.xor(&both),
            ones: ones.xor(&both),
        }
    }

    /// Nothing known.
    pub fn unknown(width: u32) -> Self {
        Self {
            zeros: Int::zero(width),
            ones: Int::zero(width),
        }
    }

    /// Every bit known.
    pub fn constant(value: Int) -> Self {
        Self {
            zeros: value.not(),
            ones: value,
        }
    }

    /// The bits in `mask` are those of `value`, and the rest are unknown.
    pub fn masked(value: &Int, mask: &Int) -> Self {
        Self {
            zeros: value.not().and(mask),
            ones: value.and(mask),
        }
    }

    /// A multiple of 2^`count`, such as an aligned address.
    pub fn with_trailing_zeros(width: u32, count: u32) -> Self {
        Self {
            zeros: Int::low_bits(width, count),
            ones: Int::zero(width),
        }
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.zeros.width()
    }

    /// The mask of the bits known to be zero.
    pub fn zeros(&self) -> &Int {
        &self.zeros
    }

    /// The mask of the bits known to be one.
    pub fn ones(&self) -> &Int {
        &self.ones
    }

    /// The mask of the bits that are known.
    pub fn known(&self) -> Int {
        self.zeros.or(&self.ones)
    }

    /// Bit `index`, if it is known.
    pub fn bit(&self, index: u32) -> Option<bool> {
        if self.ones.bit(index) {
            Some(true)
        } else {
            self.zeros.bit(index).then_some(false)
        }
    }

    /// Whether no bit is known.
    pub fn is_unknown(&self) -> bool {
        self.zeros.is_zero() && self.ones.is_zero()
    }

    /// The value, if every bit is known.
    pub fn as_constant(&self) -> Option<&Int> {
        self.known().is_all_ones().then_some(&self.ones)
    }

    /// Whether the sign bit is known to be one.
    pub fn is_negative(&self) -> bool {
        self.ones.is_negative()
    }

    /// Whether the sign bit is known to be zero.
    pub fn is_non_negative(&self) -> bool {
        self.zeros.is_negative()
    }

    /// Whether some bit is known to be one.
    pub fn is_non_zero(&self) -> bool {
        !self.ones.is_zero()
    }

    /// Whether `value` agrees with every known bit.
    pub fn contains(&self, value: &Int) -> bool {
        value.and(&self.known()) == self.ones
    }

    /// Whether some value agrees with both.
    pub fn intersects(&self, other: &Self) -> bool {
        !self.zeros.intersects(&other.ones) && !self.ones.intersects(&other.zeros)
    }

    /// What is known of a value that **either** describes: the bits on which they agree.
    pub fn union(&self, other: &Self) -> Self {
        Self {
            zeros: self.zeros.and(&other.zeros),
            ones: self.ones.and(&other.ones),
        }
    }

    /// What is known of a value that **both** describe. Where they contradict, `self` wins.
    pub fn intersection(&self, other: &Self) -> Self {
        let open = self.known().not();
        Self {
            zeros: self.zeros.or(&other.zeros.and(&open)),
            ones: self.ones.or(&other.ones.and(&open)),
        }
    }

    /// The least possible value.
    pub fn min_value(&self, signedness: Signedness) -> Int {
        if signedness == Signed && !self.is_non_negative() {
            self.ones.or(&Int::min_value(self.width(), Signed))
        } else {
            self.ones.clone()
        }
    }

    /// The greatest possible value.
    pub fn max_value(&self, signedness: Signedness) -> Int {
        self.not().min_value(signedness).not()
    }

    /// The values from the least to the greatest.
    pub fn range(&self, signedness: Signedness) -> Range {
        Range::inclusive(self.min_value(signedness), self.max_value(signedness))
    }

    /// How many low bits are certainly zero.
    pub fn min_trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// How many high bits are certainly zero.
    pub fn min_leading_zeros(&self) -> u32 {
        self.zeros.leading_ones()
    }

    /// How many high bits certainly equal the sign bit, itself included.
    pub fn min_sign_bits(&self) -> u32 {
        self.zeros
            .leading_ones()
            .max(self.ones.leading_ones())
            .max(1)
    }

    /// The fewest bits that hold every possible value.
    pub fn significant_bits(&self, signedness: Signedness) -> u32 {
        self.range(signedness).significant_bits(signedness)
    }

    /// The outcome of the comparison, if it is the same for every pair of values.
    pub fn decide(&self, predicate: Predicate, right: &Self) -> Option<bool> {
        if predicate.is_equality() && !self.intersects(right) {
            return Some(predicate == Predicate::Ne);
        }
        let signedness = predicate.signedness().unwrap_or(Unsigned);
        self.range(signedness)
            .decide(predicate, &right.range(signedness))
    }

    /// Keeps the low `width` bits. Panics if that would widen.
    pub fn trunc(&self, width: u32) -> Self {
        self.map(|mask| mask.trunc(width))
    }

    /// Widens with zeros. Panics if that would narrow.
    pub fn zext(&self, width: u32) -> Self {
        Self {
            zeros: self.zeros.not().zext(width).not(),
            ones: self.ones.zext(width),
        }
    }

    /// Widens with copies of the sign bit. Panics if that would narrow.
    pub fn sext(&self, width: u32) -> Self {
        self.map(|mask| mask.sext(width))
    }

    /// Truncates, or extends according to `signedness`.
    pub fn resize(&self, width: u32, signedness: Signedness) -> Self {
        match signedness {
            _ if width <= self.width() => self.trunc(width),
            Unsigned => self.zext(width),
            Signed => self.sext(width),
        }
    }

    /// Moves the bits about, in the same way in both masks.
    fn map(&self, rearrange: impl Fn(&Int) -> Int) -> Self {
        Self {
            zeros: rearrange(&self.zeros),
            ones: rearrange(&self.ones),
        }
    }
}

impl From<Int> for KnownBits {
    fn from(value: Int) -> Self {
        Self::constant(value)
    }
}

/// One of `0`, `1` and `?` for each bit, the highest first.
impl fmt::Display for KnownBits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (zeros, ones) = (self.zeros.words(), self.ones.words());
        (0..self.width() as usize).rev().try_for_each(|index| {
            let is_in = |words: &[u64]| words[index / 64] >> (index % 64) & 1 == 1;
            formatter.write_char(match (is_in(&zeros), is_in(&ones)) {
                (true, _) => '0',
                (_, true) => '1',
                _ => '?',
            })
        })
    }
}

impl fmt::Debug for KnownBits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "i{} {self}", self.width())
    }
}
