//! Short texts that are written again and again, kept so that one copy of a fixed size writes them.

use passloom_ir::{Attachments, AttrSet, Flags, Opcode, Symbol, Type, Value};

use super::output::Output;
use super::printer::Printer;

const SLOT_BITS: u32 = 12;
const PIECE_BYTES: usize = 27;

/// What a text stands for. A constant, global or node is its own bits, and the rest use other tags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key(u32);

/// A direct-mapped cache. It is empty, and keeps nothing, where little will be printed.
#[derive(Default)]
pub(super) struct Pieces(Vec<Piece>);

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Piece {
    text: [u8; PIECE_BYTES],
    length: u8,
    key: Key,
}

impl Key {
    const NONE: Self = Self(u32::MAX);

    pub fn ty(ty: Type) -> Self {
        Self(ty.index())
    }

    /// An opcode with its flags, if those are few, and a number below 32 for what follows them.
    pub fn head(opcode: Opcode, flags: Flags, rest: u32) -> Option<Self> {
        (Flags::INTEGER_PROMISES.contains(flags))
            .then(|| Self(1 << 28 | (opcode as u32) << 13 | flags.bits() << 5 | rest))
    }

    pub fn attachments(list: Attachments) -> Self {
        Self(1 << 29 | list.index())
    }

    pub fn attributes(set: AttrSet) -> Self {
        Self(2 << 29 | set.index())
    }

    /// A value that is not local.
    pub fn shared(value: Value) -> Self {
        Self(value.to_bits())
    }

    pub fn symbol(symbol: Symbol) -> Self {
        Self(7 << 29 | symbol.index())
    }

    #[inline(always)]
    fn slot(self) -> usize {
        (self.0.wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
    }
}

impl Pieces {
    pub fn with_room() -> Self {
        let empty = Piece {
            text: [0; _],
            length: 0,
            key: Key::NONE,
        };
        Self(vec![empty; 1 << SLOT_BITS])
    }
}

impl Printer<'_> {
    /// Writes what `write` would, which must depend on nothing but `key`.
    #[inline(always)]
    pub fn piece(&mut self, key: Key, write: impl FnOnce(&mut Self)) {
        match self.pieces.0.get(key.slot()) {
            Some(piece) if piece.key == key => self.out.start_of(&piece.text, piece.length.into()),
            _ => self.new_piece(key, write),
        }
    }

    #[inline(never)]
    fn new_piece(&mut self, key: Key, write: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        write(self);
        let text = &self.out[start..];
        if let Some(piece) = self.pieces.0.get_mut(key.slot())
            && let Some(room) = piece.text.get_mut(..text.len())
        {
            room.copy_from_slice(text);
            (piece.length, piece.key) = (text.len() as u8, key);
        }
    }
}
