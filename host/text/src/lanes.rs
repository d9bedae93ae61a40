//! Looking at sixteen bytes at once. Each question is answered with a bit for each byte.

use wide::u8x16;

/// Sixteen bytes of a text.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(u8x16);

impl Lanes {
    pub const COUNT: usize = 16;
    const ALL: u32 = (1 << Self::COUNT) - 1;

    #[inline(always)]
    pub fn new(bytes: [u8; Self::COUNT]) -> Self {
        Self(u8x16::from_array(bytes))
    }

    /// The first position from `start` on whose byte `stops` picks, or else the end of the text.
    #[inline(always)]
    pub fn find(text: &[u8], start: usize, stops: impl Fn(Self) -> u32) -> usize {
        let mut position = start;
        loop {
            let rest = text.get(position..).unwrap_or_default();
            let found = Self::ALL
                & match rest.first_chunk() {
                    Some(&bytes) => stops(Self::new(bytes)),
                    None => stops(Self::padded(rest)) | Self::ALL << rest.len(),
                };
            if found != 0 {
                return position + found.trailing_zeros() as usize;
            }
            position += Self::COUNT;
        }
    }

    /// The bytes that are one of `wanted`.
    #[inline(always)]
    pub fn any_of<const N: usize>(self, wanted: [u8; N]) -> u32 {
        let either = |found: u8x16, byte: u8| found | self.0.simd_eq(u8x16::splat(byte));
        wanted.into_iter().fold(u8x16::ZERO, either).to_bitmask()
    }

    /// The bytes that a name may hold without quotes.
    #[inline(always)]
    pub fn name_bytes(self) -> u32 {
        let letters = within(self.0 | u8x16::splat(0x20), b'a', b'z');
        (letters | within(self.0, b'0', b'9')).to_bitmask() | self.any_of(*b"_-.$")
    }

    /// The bytes that a string holds without an escape.
    #[inline(always)]
    pub fn string_bytes(self) -> u32 {
        within(self.0, b' ', b'~').to_bitmask() & !self.any_of(*b"\"\\")
    }

    #[inline(always)]
    fn padded(short: &[u8]) -> Self {
        let mut bytes = [0; Self::COUNT];
        bytes[..short.len()].copy_from_slice(short);
        Self::new(bytes)
    }
}

#[inline(always)]
fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    let offsets = bytes - u8x16::splat(first);
    offsets.min(u8x16::splat(last - first)).simd_eq(offsets)
}

#[cfg(test)]
mod tests {
    use super::Lanes;
    use crate::parse::is_name_byte;

    #[test]
    fn each_class_has_the_right_bytes() {
        for byte in 0..=u8::MAX {
            let lanes = Lanes::new([byte; Lanes::COUNT]);
            assert_eq!(lanes.name_bytes() != 0, is_name_byte(byte), "{byte}");
            let is_plain = matches!(byte, b' ' | b'!' | b'#'..=b'[' | b']'..=b'~');
            assert_eq!(lanes.string_bytes() != 0, is_plain, "{byte}");
        }
    }

    #[test]
    fn a_search_ends_with_the_text() {
        for length in 0..40 {
            let mut text = vec![b'a'; length];
            assert_eq!(Lanes::find(&text, 0, |lanes| lanes.any_of([0])), length);
            text.extend(b"\0bb");
            assert_eq!(Lanes::find(&text, 0, |lanes| lanes.any_of([0])), length);
        }
    }
}
