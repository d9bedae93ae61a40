//! Which LLVM release's spelling a module uses.

use std::ops::RangeInclusive;

use crate::Flags;

/// The spelling that a module was read in, and will be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// The major version of LLVM. What passes add must be readable by this release.
    pub version: u32,
    /// Whether pointers are `T*` rather than `ptr`.
    pub typed_pointers: bool,
    /// Whether debug records are `#dbg_value(...)` rather than calls of intrinsics.
    pub debug_records: bool,
}

impl Dialect {
    /// The releases that passloom knows.
    pub const VERSIONS: RangeInclusive<u32> = 14..=22;

    /// What this release prints by default.
    pub fn of_release(version: u32) -> Self {
        Self {
            version,
            typed_pointers: version < 15,
            debug_records: version >= 19,
        }
    }

    /// Whether `memory(...)` has replaced `readonly` and its kin on functions.
    pub fn has_memory_attribute(self) -> bool {
        self.version >= 16
    }

    /// The first release whose `memory(...)` can say exactly this.
    pub fn first_release_for(effects: crate::MemoryEffects) -> u32 {
        use passloom_facts::MemoryLocation::{Errno, Other, Target0, Target1};
        let stands_out = |location| effects.access(location) != effects.access(Other);
        if stands_out(Target0) || stands_out(Target1) {
            22
        } else if stands_out(Errno) {
            21
        } else {
            16
        }
    }

    /// Whether `captures(...)` has replaced `nocapture`.
    pub fn has_captures_attribute(self) -> bool {
        self.version >= 21
    }

    /// The flags that this release reads on an instruction with `opcode`.
    #[inline]
    pub fn flags_for(self, opcode: crate::Opcode) -> Flags {
        use crate::Opcode::{FpExt, FpTrunc, GetElementPtr, ICmp, Or, Trunc, UiToFp, ZExt};
        let (since, newer) = match opcode {
            Or | ZExt => (18, Flags::all()),
            Trunc | UiToFp => (19, Flags::all()),
            GetElementPtr => (19, Flags::NUSW | Flags::NUW),
            ICmp | FpTrunc | FpExt => (20, Flags::all()),
            _ => (0, Flags::empty()),
        };
        if self.version >= since {
            opcode.allowed_flags()
        } else {
            opcode.allowed_flags() - newer
        }
    }
}

impl Default for Dialect {
    fn default() -> Self {
        Self::of_release(*Self::VERSIONS.end())
    }
}
