//! Reading and writing [`Int`] as text.

use std::fmt;

use num_bigint::BigInt;

use super::Int;
use crate::Signedness;

impl Int {
    /// Reads decimal digits after an optional `-`, and wraps the value to `width` bits.
    pub fn parse_decimal(width: u32, text: &[u8]) -> Option<Self> {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return None;
        }
        // 10^width is a multiple of 2^width, so earlier digits cannot matter.
        let magnitude = from_decimal_digits(width, last(digits, width));
        Some(if digits.len() < text.len() {
            magnitude.wrapping_neg()
        } else {
            magnitude
        })
    }

    /// Reads hexadecimal digits, with no prefix or sign, and wraps the value to `width` bits.
    pub fn parse_hex(width: u32, digits: &[u8]) -> Option<Self> {
        if !digits.iter().all(u8::is_ascii_hexdigit) {
            return None;
        }
        let value = BigInt::parse_bytes(last(digits, width.div_ceil(4)), 16)?;
        Some(Self::from_big(width, &value))
    }

    /// Displays the unsigned value in decimal. `Int` itself displays the signed one.
    pub fn unsigned(&self) -> impl fmt::Display + '_ {
        fmt::from_fn(|formatter| match self.to_u128() {
            Some(value) => fmt::Display::fmt(&value, formatter),
            None => fmt::Display::fmt(&self.to_big(Signedness::Unsigned), formatter),
        })
    }
}

/// The signed value in decimal, as LLVM writes constants.
impl fmt::Display for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(value) => fmt::Display::fmt(&value, formatter),
            None => fmt::Display::fmt(&self.signed_big(), formatter),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "i{} {self}", self.width())
    }
}

impl fmt::LowerHex for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::LowerHex::fmt(&self.to_big(Signedness::Unsigned), formatter)
    }
}

impl fmt::UpperHex for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::UpperHex::fmt(&self.to_big(Signedness::Unsigned), formatter)
    }
}

/// The most decimal digits that always fit a `u64`.
const DIGITS_PER_WORD: usize = 19;

/// Joins groups of digits in pairs, round after round, because one digit at a time is quadratic.
fn from_decimal_digits(width: u32, digits: &[u8]) -> Int {
    let group_value = |group: &[u8]| {
        Int::new(
            width,
            group
                .iter()
                .fold(0, |value, digit| value * 10 + u64::from(digit - b'0')),
        )
    };
    if digits.len() <= DIGITS_PER_WORD {
        return group_value(digits);
    }
    let mut groups: Vec<Int> = digits.rchunks(DIGITS_PER_WORD).map(group_value).collect();
    let mut scale = Int::new(width, 10u64.pow(DIGITS_PER_WORD as u32));
    loop {
        let join = |pair: &[Int]| match pair {
            [low, high] => high.wrapping_mul(&scale).wrapping_add(low),
            _ => pair[0].clone(),
        };
        if groups.len() <= 2 {
            return join(&groups);
        }
        groups = groups.chunks(2).map(join).collect();
        scale = scale.wrapping_mul(&scale);
    }
}

fn last(digits: &[u8], count: u32) -> &[u8] {
    &digits[digits.len().saturating_sub(count as usize)..]
}
