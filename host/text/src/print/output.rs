//! Appending tokens to a buffer.

use crate::lanes::Lanes;
use crate::parse::is_name_byte;

/// The numbers below this have at most eight digits.
pub(super) const SHORT_NUMBERS: u64 = 100_000_000;

pub(crate) trait Output {
    fn text(&mut self, text: &str);
    /// The first `length` bytes. Copying all and cutting back is faster than a copy of any length.
    fn start_of<const N: usize>(&mut self, bytes: &[u8; N], length: usize);
    fn number(&mut self, number: u64);
    fn signed(&mut self, number: i64);
    fn display(&mut self, value: impl std::fmt::Display);
    /// A string in quotes, with escapes.
    fn quoted(&mut self, text: &[u8]);
    /// A name, in quotes if it needs them.
    fn name(&mut self, name: &[u8]);
    /// `!name`, which takes escapes but no quotes.
    fn metadata_name(&mut self, name: &[u8]);
}

impl Output for Vec<u8> {
    #[inline(always)]
    fn text(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    fn start_of<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        let end = self.len() + length;
        self.extend_from_slice(bytes);
        self.truncate(end);
    }

    #[inline(always)]
    fn number(&mut self, number: u64) {
        match number {
            ..10 => self.push(b'0' + number as u8),
            10..SHORT_NUMBERS => {
                let (digits, count) = short_number(number);
                self.start_of(&digits.to_le_bytes(), count);
            }
            _ => long_number(self, number),
        }
    }

    #[inline]
    fn signed(&mut self, number: i64) {
        if number < 0 {
            self.push(b'-');
        }
        self.number(number.unsigned_abs());
    }

    fn display(&mut self, value: impl std::fmt::Display) {
        std::io::Write::write_fmt(self, format_args!("{value}")).expect("a vector takes any text");
    }

    fn quoted(&mut self, text: &[u8]) {
        self.push(b'"');
        let mut start = 0;
        loop {
            let end = Lanes::find(text, start, |lanes| !lanes.string_bytes());
            self.extend_from_slice(&text[start..end]);
            match text.get(end) {
                None => break,
                Some(b'\\') => self.text("\\\\"),
                Some(&byte) => escape(self, byte),
            }
            start = end + 1;
        }
        self.push(b'"');
    }

    #[inline]
    fn name(&mut self, name: &[u8]) {
        // The name is looked at in its copy, which can be padded.
        let start = self.len();
        self.extend_from_slice(name);
        self.extend_from_slice(&[0; Lanes::COUNT]);
        let end = Lanes::find(self, start, |lanes| {
            !lanes.name_bytes() | lanes.any_of(*b"$")
        });
        if end == start + name.len() && name.first().is_some_and(|first| !first.is_ascii_digit()) {
            self.truncate(end);
        } else {
            self.truncate(start);
            self.quoted(name);
        }
    }

    fn metadata_name(&mut self, name: &[u8]) {
        self.push(b'!');
        for (position, &byte) in name.iter().enumerate() {
            if is_name_byte(byte) && (position > 0 || !byte.is_ascii_digit()) {
                self.push(byte);
            } else {
                escape(self, byte);
            }
        }
    }
}

/// The digits of a number below [`SHORT_NUMBERS`] as the bytes of one word, and how many they are.
#[inline(always)]
pub(super) fn short_number(number: u64) -> (u64, usize) {
    // All eight digits are split out at once, in the lanes of the word.
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let high = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = high | ((fours - high * 100) << 16);
    let high = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = high | ((twos - high * 10) << 8);
    let leading_zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
    (
        (digits | 0x3030_3030_3030_3030) >> (8 * leading_zeros),
        8 - leading_zeros,
    )
}

#[cold]
fn long_number(out: &mut Vec<u8>, number: u64) {
    out.text(itoa::Buffer::new().format(number));
}

fn escape(out: &mut Vec<u8>, byte: u8) {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    out.extend_from_slice(&[b'\\', digit(byte >> 4), digit(byte & 15)]);
}

#[cfg(test)]
mod tests {
    use super::Output;

    #[test]
    fn numbers_match_the_standard_library() {
        let edges = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        for number in (0..20_000)
            .chain((0..10_000).map(|step| step * 10_000 + step))
            .chain(edges)
        {
            let mut out = Vec::new();
            out.number(number);
            assert_eq!(out, number.to_string().into_bytes());
        }
    }
}
