//! Recognising an instruction that was read before with other local values, without parsing it.
//!
//! Nine lines in ten repeat an earlier one, once their local names and debug location are cut out:
//!
//! ```text
//! load i8, ptr %33, align 8, !dbg !912, !tbaa !15      a line
//! load i8, ptr ___, align 8, !dbg ____, !tbaa !15      its key, with two holes
//! ```
//!
//! A key is entered only after the real parser has read its line, and has taken exactly the holes
//! for local operands and the location. What that parser does never depends on which names those
//! are, so another line with the same key means the same, with its own names filled in. Whatever
//! the parser notes about the module, it has noted at the first line.

use hashbrown::HashTable;
use passloom_ir::{AttrKind, InstData, Opcode, Type, Value};

use super::cursor::Cursor;
use crate::lanes::Lanes;

/// The room for a key. Longer lines seldom repeat.
const KEY_BYTES: usize = 256;
const MOST_HOLES: usize = 16;
/// Starting afresh at this size keeps the table in the processor's caches.
const MOST_TEMPLATES: usize = 14_000;
/// What stands for a hole in a key, since no line has it.
const HOLE: u8 = b'\n';
/// The names of types are left in the key. A wrong guess costs only time: the line is not entered.
const TYPE_PREFIXES: [&[u8]; 3] = [b"struct.", b"union.", b"class."];

/// One line, taken apart.
pub(super) struct Line {
    key: [u8; KEY_BYTES + Lanes::COUNT],
    key_length: usize,
    hash: u64,
    holes: [Hole; MOST_HOLES],
    hole_count: usize,
    /// Where `!dbg` stands, and the number after it.
    pub location: Option<(usize, u32)>,
    /// Where its last token ends, if nothing but the line's end follows that.
    pub end: usize,
}

/// A local name in a line.
#[derive(Clone, Copy, Default)]
pub(super) struct Hole {
    /// Where its `%` is.
    pub start: u32,
    pub end: u32,
    /// Its number, if it is one.
    pub number: Option<u32>,
}

/// What the real parser has made of a line, besides the instruction.
#[derive(Default)]
pub(super) struct Mentions {
    /// Where each local operand stands, and its type.
    pub locals: Vec<(usize, Type)>,
    /// Where the `!dbg` stands that gave the location.
    pub location: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Fixed(Value),
    /// The next hole, which must have this type.
    Local(Type),
}

/// The lines that one thread knows.
#[derive(Default)]
pub(super) struct Templates {
    table: HashTable<Template>,
    keys: Vec<[u8; Lanes::COUNT]>,
    operands: Vec<Operand>,
}

struct Template {
    data: InstData,
    hash: u32,
    first_chunk: u32,
    first_operand: u32,
    key_length: u16,
    operand_count: u8,
    hole_count: u8,
}

impl Default for Line {
    fn default() -> Self {
        Self {
            key: [0; _],
            key_length: 0,
            hash: 0,
            holes: [Hole::default(); _],
            hole_count: 0,
            location: None,
            end: 0,
        }
    }
}

impl Line {
    /// Takes apart the rest of the cursor's line; `None` if it is too long, or among the text's last bytes.
    #[inline(always)]
    pub fn scan(&mut self, cursor: &Cursor<'_>) -> Option<()> {
        let source = cursor.source;
        let (mut position, mut length, mut count) = (cursor.position, 0, 0);
        self.location = None;
        loop {
            let window: &[u8; Lanes::COUNT + 1] = source.get(position..)?.first_chunk()?;
            let (&here, &next) = (window.first_chunk()?, window.last_chunk()?);
            *self.key[..KEY_BYTES].get_mut(length..)?.first_chunk_mut()? = here;
            let stops = Lanes::new(here).any_of(*b"%\n")
                | Lanes::new(here).any_of(*b"!") & Lanes::new(next).any_of(*b"d");
            let skipped = (stops | 1 << Lanes::COUNT).trailing_zeros() as usize;
            (position, length) = (position + skipped, length + skipped);
            match here.get(skipped) {
                None => continue,
                Some(b'\n') => break,
                Some(b'%') => {
                    if let Some(hole) = Hole::at(cursor, position) {
                        *self.holes.get_mut(count)? = hole;
                        self.key[length] = HOLE;
                        (position, length, count) = (hole.end as usize, length + 1, count + 1);
                        continue;
                    }
                }
                Some(_) => {
                    if source[position..].starts_with(b"!dbg !") && self.location.is_none() {
                        let (number, end) = cursor.short_digits(position + 6)?;
                        self.location = Some((position, number.try_into().ok()?));
                        *self.key[length..].first_chunk_mut()? = *b"!dbg \n";
                        (position, length) = (end, length + 6);
                        continue;
                    }
                }
            }
            (position, length) = (position + 1, length + 1);
        }
        *self.key[length..].first_chunk_mut()? = [0; Lanes::COUNT];
        (self.key_length, self.hole_count) = (length, count);
        self.end = position - usize::from(source[position - 1] == b'\r');
        self.hash = self.chunks().iter().fold(0, mix);
        Some(())
    }

    #[inline(always)]
    pub fn holes(&self) -> &[Hole] {
        &self.holes[..self.hole_count]
    }

    /// The key, padded with zeros.
    #[inline(always)]
    fn chunks(&self) -> &[[u8; Lanes::COUNT]] {
        &self.key.as_chunks().0[..self.key_length.div_ceil(Lanes::COUNT)]
    }
}

impl Hole {
    #[inline(always)]
    fn at(cursor: &Cursor<'_>, start: usize) -> Option<Self> {
        let (number, end) = match cursor.short_digits(start + 1) {
            Some((number, end)) => (
                Some((number < u32::MAX.into()).then_some(number as u32)?),
                end,
            ),
            None => {
                let name = cursor.name_run(start + 1);
                let is_type = || TYPE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
                if name.first()?.is_ascii_digit() || is_type() {
                    return None;
                }
                (None, start + 1 + name.len())
            }
        };
        Some(Self {
            start: start as u32,
            end: end as u32,
            number,
        })
    }
}

impl Templates {
    /// The instruction of an earlier line like this one, and its operands.
    #[inline(always)]
    pub fn find(&self, line: &Line) -> Option<(&InstData, &[Operand])> {
        let (hash, chunks) = (line.hash as u32, line.chunks());
        let template = self.table.find(widen(hash), |template| {
            let known = &self.keys[template.first_chunk as usize..];
            template.hash == hash
                && usize::from(template.key_length) == line.key_length
                && usize::from(template.hole_count) == line.hole_count
                && known
                    .iter()
                    .zip(chunks)
                    .all(|(known, chunk)| known == chunk)
        })?;
        let operands = &self.operands[template.first_operand as usize..];
        Some((&template.data, &operands[..template.operand_count.into()]))
    }

    /// Enters a line that the real parser has just read, up to `end`, if it agrees about the holes.
    pub fn learn(
        &mut self,
        line: &Line,
        end: usize,
        (data, operands): (&InstData, &[Value]),
        mentions: &Mentions,
    ) {
        let holes = line.holes().iter().map(|hole| hole.start as usize);
        let agrees = end == line.end
            && mentions.location == line.location.map(|location| location.0)
            && mentions.locals.iter().map(|mention| mention.0).eq(holes)
            && operands.iter().filter(|value| value.is_local()).count() == line.hole_count;
        // A record keeps its operands in another order, and clauses may follow on later lines.
        if !agrees || matches!(data.opcode, Opcode::DebugRecord | Opcode::LandingPad) {
            return;
        }
        if self.table.len() == MOST_TEMPLATES {
            self.table.clear();
            self.keys.clear();
            self.operands.clear();
        }
        let template = Template {
            data: *data,
            hash: line.hash as u32,
            first_chunk: self.keys.len() as u32,
            first_operand: self.operands.len() as u32,
            key_length: line.key_length as u16,
            operand_count: operands.len() as u8,
            hole_count: line.hole_count as u8,
        };
        self.keys.extend_from_slice(line.chunks());
        let mut types = mentions.locals.iter().map(|mention| mention.1);
        self.operands.extend(operands.iter().map(|&value| {
            let ty = value.is_local().then(|| types.next()).flatten();
            ty.map_or(Operand::Fixed(value), Operand::Local)
        }));
        self.table
            .insert_unique(widen(template.hash), template, |other| widen(other.hash));
    }
}

/// Whether the token at the cursor could belong to a whole instruction on the line before.
#[inline(always)]
pub(super) fn may_continue(opcode: Opcode, cursor: &Cursor<'_>) -> bool {
    match cursor.peek() {
        b'%' => false,
        b'a'..=b'z' if opcode.is_call() && AttrKind::from_keyword(cursor.word()).is_some() => true,
        b'a' => cursor.at_keyword("addrspace"),
        b'#' => cursor.byte(cursor.position + 1).is_ascii_digit(),
        first => matches!(first, b',' | b'(' | b'*' | b'[' | b'"' | b'='),
    }
}

#[inline(always)]
fn mix(hash: u64, chunk: &[u8; Lanes::COUNT]) -> u64 {
    let bytes = u128::from_le_bytes(*chunk);
    let (low, high) = (bytes as u64, (bytes >> 64) as u64);
    let product =
        u128::from(low ^ hash ^ 0x243f_6a88_85a3_08d3) * u128::from(high ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

/// The table takes its buckets from the low bits and its tags from the high ones.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
