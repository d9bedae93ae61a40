//! The manifest: what the host can learn about a plugin without running it.
//!
//! It is a section of ELF notes, one for each pass, which the linker gathers. So declaring a pass is
//! all that an author does. Each note stands alone:
//!
//! ```text
//! u32 9, u32 size of the payload, u32 1, "passloom\0" padded to 12 bytes
//! payload: u32 ABI level, u32 pass kind, "plugin\0version\0pass\0description\0", padded to 4 bytes
//! ```
//!
//! Numbers are in the library's byte order. Readers skip further strings, and notes of other types.

use crate::{ABI_LEVEL, PassKind};

/// The names of the section in ELF and in Mach-O.
pub const SECTION_NAMES: [&str; 2] = [".note.passloom", "__passloom"];

/// The owner's name in each note, with its terminator and padding.
pub const OWNER: [u8; 12] = *b"passloom\0\0\0\0";

/// The length of [`OWNER`] without the padding.
pub const OWNER_SIZE: u32 = 9;

/// The type of a note that declares a pass.
pub const PASS_NOTE_TYPE: u32 = 1;

/// A note as it lies in the section. `N` is [`padded_length`] of its strings.
#[repr(C)]
pub struct PassNote<const N: usize> {
    owner_size: u32,
    payload_size: u32,
    note_type: u32,
    owner: [u8; 12],
    abi_level: u32,
    kind: u32,
    strings: [u8; N],
}

/// The room that `strings` take in a note.
pub const fn padded_length(strings: &str) -> usize {
    strings.len().next_multiple_of(4)
}

impl<const N: usize> PassNote<N> {
    /// A note that needs this crate's [`ABI_LEVEL`]. `strings` holds the four terminated strings.
    pub const fn new(kind: PassKind, strings: &str) -> Self {
        let mut padded = [0; N];
        padded
            .split_at_mut(strings.len())
            .0
            .copy_from_slice(strings.as_bytes());
        Self {
            owner_size: OWNER_SIZE,
            payload_size: (2 * size_of::<u32>() + strings.len()) as u32,
            note_type: PASS_NOTE_TYPE,
            owner: OWNER,
            abi_level: ABI_LEVEL,
            kind: kind.code(),
            strings: padded,
        }
    }
}
