//! Telling which LLVM release a text is meant for.
//!
//! New syntax gives a lower bound. Syntax that releases stopped writing, and the producer in
//! `llvm.ident`, give upper bounds. The answer is the newest release within them all; an upper bound
//! below the lower one only shows that the text relies on a newer reader's upgrades.

use passloom_ir::{Context, Dialect, Flags, MdNode, Opcode};

/// What a text has shown about its dialect.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    oldest: u32,
    /// Bit `n` is set if something was last written by release `n`.
    last_written_by: u32,
    pub opaque_pointers: bool,
    pub typed_pointers: bool,
    pub debug_records: bool,
    pub debug_intrinsics: bool,
}

/// The first minor version of rustc that was built on each release, from 14 on.
const RUSTC_VERSIONS: [u32; 9] = [60, 65, 70, 73, 78, 82, 87, 91, 95];

impl Evidence {
    /// Notes syntax that `release` was the first to read.
    #[inline]
    pub fn since(&mut self, release: u32) {
        self.oldest = self.oldest.max(release);
    }

    /// Notes syntax that `release` was the last to write.
    #[inline]
    pub fn until(&mut self, release: u32) {
        self.last_written_by |= 1 << release;
    }

    #[inline]
    pub fn flags(&mut self, opcode: Opcode, flags: Flags) {
        while self.oldest < *Dialect::VERSIONS.end()
            && !Dialect::of_release(self.oldest)
                .flags_for(opcode)
                .contains(flags)
        {
            self.oldest += 1;
        }
    }

    /// Notes an intrinsic whose parameters changed.
    pub fn declaration(&mut self, name: &[u8], param_count: usize) {
        match (name.starts_with(b"llvm.lifetime."), param_count) {
            (true, 1) => self.since(22),
            (true, 2) => self.until(21),
            _ => {}
        }
    }

    /// Notes the producers that `llvm.ident` lists. Linked modules follow the newest.
    pub fn producers(&mut self, context: &Context, ident: &[MdNode]) {
        let release = ident
            .iter()
            .filter_map(|&node| context.node(node).values().next()?.as_string())
            .filter_map(|text| producer_release(std::str::from_utf8(context.text(text)).ok()?))
            .max();
        if let Some(release) = release.filter(|release| Dialect::VERSIONS.contains(release)) {
            self.until(release);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.since(other.oldest);
        self.last_written_by |= other.last_written_by;
        self.opaque_pointers |= other.opaque_pointers;
        self.typed_pointers |= other.typed_pointers;
        self.debug_records |= other.debug_records;
        self.debug_intrinsics |= other.debug_intrinsics;
    }

    /// The dialect of a text that was read with typed pointers or without.
    pub fn dialect(mut self, typed_pointers: bool, requested: Option<u32>) -> Dialect {
        if typed_pointers {
            (14..=16).for_each(|release| self.until(release));
        } else if self.opaque_pointers || self.typed_pointers {
            self.since(15);
        }
        if self.debug_records {
            self.since(19);
        }
        if self.debug_intrinsics {
            self.until(18);
        }
        let mut releases = Dialect::VERSIONS;
        let detected = releases
            .find(|&release| release >= self.oldest && self.last_written_by >> release & 1 == 1);
        let version = requested.or(detected).unwrap_or(*Dialect::VERSIONS.end());
        Dialect {
            version,
            typed_pointers,
            debug_records: self.debug_records
                || !self.debug_intrinsics && Dialect::of_release(version).debug_records,
        }
    }
}

fn producer_release(producer: &str) -> Option<u32> {
    let number = |text: &str| {
        text.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse::<u32>()
            .ok()
    };
    if let Some(version) = producer.strip_prefix("rustc version 1.") {
        let minor = number(version)?;
        let position = RUSTC_VERSIONS.iter().rposition(|&first| first <= minor)?;
        return Some(Dialect::VERSIONS.start() + position as u32);
    }
    // Apple numbers its compilers after Xcode.
    let (vendor, version) = producer.split_once("clang version ")?;
    number(version).filter(|_| !vendor.contains("Apple"))
}
