//! What is known about one integer: its bits and its range in both signednesses, each of which
//! sharpens the others (a reduced product). Sign bits are read off the signed range.

use passloom_facts::Signedness::{self, Signed, Unsigned};
use passloom_facts::{Int, KnownBits, Predicate, Range};

/// A set of integers. With empty ranges it is the empty set: poison, or code that cannot run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    pub(crate) bits: KnownBits,
    unsigned: Range,
    signed: Range,
}

impl Facts {
    pub(crate) fn unknown(width: u32) -> Self {
        let range = Range::full(width);
        Self {
            bits: KnownBits::unknown(width),
            unsigned: range.clone(),
            signed: range,
        }
    }

    pub(crate) fn impossible(width: u32) -> Self {
        let range = Range::empty(width);
        Self {
            bits: KnownBits::unknown(width),
            unsigned: range.clone(),
            signed: range,
        }
    }

    pub(crate) fn constant(value: Int) -> Self {
        let range = Range::constant(value.clone());
        Self {
            bits: KnownBits::constant(value),
            unsigned: range.clone(),
            signed: range,
        }
    }

    pub(crate) fn of_bits(bits: KnownBits) -> Self {
        Self {
            unsigned: bits.range(Unsigned),
            signed: bits.range(Signed),
            bits,
        }
    }

    pub(crate) fn of_range(range: Range) -> Self {
        Self::new(KnownBits::unknown(range.width()), range.clone(), range)
    }

    /// The values that all three describe.
    pub(crate) fn new(bits: KnownBits, unsigned: Range, signed: Range) -> Self {
        if unsigned.is_full() && signed.is_full() {
            return Self::of_bits(bits);
        }
        let sharpen = |own: &Range, other: &Range, signedness| {
            let range = if own == other {
                own.clone()
            } else {
                own.intersection_preferring(other, signedness)
            };
            if bits.is_unknown() {
                return range;
            }
            range
                .intersection_preferring(&bits.range(signedness), signedness)
                .restricted_to(&bits)
        };
        let unsigned = sharpen(&unsigned, &signed, Unsigned);
        if unsigned.is_non_negative() && !unsigned.is_empty() {
            // The common case: both signednesses read these values alike.
            let bits = bits.intersection(&unsigned.known_bits());
            return Self {
                bits,
                signed: unsigned.clone(),
                unsigned,
            };
        }
        let signed = sharpen(&signed, &unsigned, Signed);
        if unsigned.is_empty() || signed.is_empty() {
            return Self::impossible(bits.width());
        }
        let bits = bits
            .intersection(&unsigned.known_bits())
            .intersection(&signed.known_bits());
        Self {
            bits,
            unsigned,
            signed,
        }
    }

    /// The results of an operation that has one rule for bits and one for ranges.
    pub(crate) fn map(
        &self,
        bits: impl FnOnce(&KnownBits) -> KnownBits,
        range: impl Fn(&Range) -> Range,
    ) -> Self {
        Self::new(bits(&self.bits), range(&self.unsigned), range(&self.signed))
    }

    /// Like [`Facts::map`], for two operands.
    pub(crate) fn combine(
        &self,
        other: &Self,
        bits: impl FnOnce(&KnownBits, &KnownBits) -> KnownBits,
        range: impl Fn(&Range, &Range) -> Range,
    ) -> Self {
        let unsigned = range(&self.unsigned, &other.unsigned);
        let is_same = self.signed == self.unsigned && other.signed == other.unsigned;
        let signed = if is_same {
            unsigned.clone()
        } else {
            range(&self.signed, &other.signed)
        };
        Self::new(bits(&self.bits, &other.bits), unsigned, signed)
    }

    pub(crate) fn width(&self) -> u32 {
        self.bits.width()
    }

    pub(crate) fn range(&self, signedness: Signedness) -> &Range {
        match signedness {
            Signed => &self.signed,
            Unsigned => &self.unsigned,
        }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        self.unsigned.is_full() && self.signed.is_full() && self.bits.is_unknown()
    }

    pub(crate) fn is_impossible(&self) -> bool {
        self.unsigned.is_empty()
    }

    pub(crate) fn may_be(&self, value: &Int) -> bool {
        self.bits.contains(value) && self.unsigned.contains(value) && self.signed.contains(value)
    }

    pub(crate) fn is_non_zero(&self) -> bool {
        !self.may_be(&Int::zero(self.width()))
    }

    pub(crate) fn sign_bits(&self) -> u32 {
        let bounds = [self.signed.min_value(Signed), self.signed.max_value(Signed)];
        bounds[0].sign_bits().min(bounds[1].sign_bits())
    }

    /// The values whose top `count` bits are equal.
    pub(crate) fn with_sign_bits(self, count: u32) -> Self {
        if count <= self.sign_bits() {
            return self;
        }
        let min = Int::high_bits(self.width(), count);
        self.within(&Range::inclusive(min.clone(), min.not()))
    }

    pub(crate) fn within(self, range: &Range) -> Self {
        if range.is_full() {
            return self;
        }
        let unsigned = self.unsigned.intersection_preferring(range, Unsigned);
        Self::new(
            self.bits,
            unsigned,
            self.signed.intersection_preferring(range, Signed),
        )
    }

    pub(crate) fn with_bits(self, bits: &KnownBits) -> Self {
        if !self.bits.intersects(bits) {
            return Self::impossible(self.width());
        }
        Self::new(self.bits.intersection(bits), self.unsigned, self.signed)
    }

    pub(crate) fn without_zero(self) -> Self {
        let zero = Range::constant(Int::zero(self.width()));
        self.within(&zero.complement())
    }

    /// The values in both sets.
    pub(crate) fn meet(self, other: &Self) -> Self {
        if other.is_unknown() {
            return self;
        }
        Self::new(
            self.bits.intersection(&other.bits),
            self.unsigned
                .intersection_preferring(&other.unsigned, Unsigned),
            self.signed.intersection_preferring(&other.signed, Signed),
        )
    }

    /// The values in either set.
    pub(crate) fn join(self, other: &Self) -> Self {
        if other.is_impossible() {
            return self;
        }
        if self.is_impossible() {
            return other.clone();
        }
        Self {
            bits: self.bits.union(&other.bits),
            unsigned: self.unsigned.union_preferring(&other.unsigned, Unsigned),
            signed: self.signed.union_preferring(&other.signed, Signed),
        }
    }

    pub(crate) fn includes(&self, other: &Self) -> bool {
        other.is_impossible()
            || self.bits.union(&other.bits) == self.bits
                && self.unsigned.contains_range(&other.unsigned)
                && self.signed.contains_range(&other.signed)
    }

    /// A set that holds `grown`, in which whatever grew from `self` has gone as far as it can.
    pub(crate) fn widen(&self, grown: &Self) -> Self {
        let width = self.width();
        let range = |signedness| {
            let (old, new) = (self.range(signedness), grown.range(signedness));
            let (mut min, mut max) = (new.min_value(signedness), new.max_value(signedness));
            if min != old.min_value(signedness) {
                min = Int::min_value(width, signedness);
            }
            if max != old.max_value(signedness) {
                max = Int::max_value(width, signedness);
            }
            Range::between(min, max, signedness)
        };
        // Carries spread upwards, so the bits above one that was lost are likely to follow.
        let kept = Int::low_bits(
            width,
            self.bits.known().xor(&grown.bits.known()).trailing_zeros(),
        );
        let bits = KnownBits::new(grown.bits.zeros().and(&kept), grown.bits.ones().and(&kept));
        Self::new(bits, range(Unsigned), range(Signed))
    }

    /// The values `x` for which `x predicate y` holds for some `y` of these.
    pub(crate) fn allowed_by(&self, predicate: Predicate) -> Self {
        if predicate == Predicate::Eq {
            return self.clone();
        }
        let signedness = predicate.signedness().unwrap_or(Unsigned);
        Self::of_range(Range::allowed_by(predicate, self.range(signedness)))
    }

    /// The outcome of the comparison, if it is the same for every pair of values.
    pub(crate) fn decide(&self, predicate: Predicate, right: &Self) -> Option<bool> {
        if self.is_impossible() || right.is_impossible() {
            return None;
        }
        (self.unsigned.decide(predicate, &right.unsigned))
            .or_else(|| self.signed.decide(predicate, &right.signed))
            .or_else(|| self.bits.decide(predicate, &right.bits))
    }

    pub(crate) fn resize(&self, width: u32, signedness: Signedness) -> Self {
        self.map(
            |bits| bits.resize(width, signedness),
            |range| range.resize(width, signedness),
        )
    }
}
