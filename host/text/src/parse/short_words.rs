//! Recognising a word that was seen before with one load and one comparison, without scanning it.
//!
//! Sixteen bytes are taken as one number, and cut after the first delimiter. That is the key of a
//! small direct-mapped cache. Only what the real parser has read is ever entered, so a hit needs
//! no further check.

use super::cursor::Cursor;

const SLOT_BITS: u32 = 8;
const ONES: u128 = u128::MAX / 0xff;

/// What short words that end in `DELIMITER` stand for.
pub(super) struct ShortWords<T, const DELIMITER: u8>(Vec<Option<(u128, T)>>);

impl<T, const DELIMITER: u8> Default for ShortWords<T, DELIMITER> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy, const DELIMITER: u8> ShortWords<T, DELIMITER> {
    /// Takes the word at the cursor and its delimiter, if the word is known.
    #[inline(always)]
    pub fn take(&self, cursor: &mut Cursor<'_>) -> Option<T> {
        let (key, length) = Self::key(cursor.source, cursor.position)?;
        let (_, meaning) = self.0.get(slot(key))?.filter(|entry| entry.0 == key)?;
        cursor.advance(length);
        Some(meaning)
    }

    /// Remembers the word that lies at `span`, if it is short and the delimiter follows directly.
    pub fn learn(&mut self, source: &[u8], span: std::ops::Range<usize>, meaning: T) {
        if let Some((key, _)) = Self::key(source, span.start).filter(|key| key.1 == span.len() + 1)
        {
            self.0.resize(1 << SLOT_BITS, None);
            self.0[slot(key)] = Some((key, meaning));
        }
    }

    /// The bytes up to and including the delimiter, and how many they are.
    #[inline(always)]
    fn key(source: &[u8], position: usize) -> Option<(u128, usize)> {
        let bytes = u128::from_le_bytes(*source.get(position..)?.first_chunk()?);
        let differences = bytes ^ (ONES * u128::from(DELIMITER));
        // The lowest bit set here is the top bit of the first delimiter.
        let found = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        (found != 0).then(|| {
            (
                bytes & (found ^ (found - 1)),
                found.trailing_zeros() as usize / 8 + 1,
            )
        })
    }
}

#[inline(always)]
fn slot(key: u128) -> usize {
    let folded = key as u64 ^ (key >> 64) as u64;
    (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
}
