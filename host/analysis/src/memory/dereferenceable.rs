//! How much can be read through a pointer without a trap, and how the pointer is aligned.

use passloom_facts::Signedness::Signed;
use passloom_ir::{
    AttrKind, AttrValue, Detail, Flags, Function, Inst, Linkage, Opcode, Symbol, Value, ValueKind,
};

use super::address::{GepStep, MAX_STEPS, derivation, index_width};
use crate::values::{attached_number, attributes_of};
use crate::{Analyses, Kind};

/// How many instructions before a point are searched for an access of the same address.
const MAX_LOOKBACK: usize = 16;

/// What can be read through a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    bytes: u64,
    align: u64,
}

impl Analyses<'_> {
    /// How many bytes from `pointer` on could be read at `at` without a trap, or else where the
    /// pointer is defined.
    ///
    /// The pointer need not exist at `at` yet: it is enough that it could be computed there, by
    /// casts and offsets, from what does.
    pub fn dereferenceable_bytes(self, pointer: Value, at: Option<Inst>) -> u64 {
        self.extent(pointer, at).map_or(0, |extent| extent.bytes)
    }

    /// Whether `bytes` bytes could be loaded through `pointer` at `at`, with this alignment.
    pub fn is_dereferenceable(
        self,
        pointer: Value,
        bytes: u64,
        align: u64,
        at: Option<Inst>,
    ) -> bool {
        self.extent(pointer, at)
            .is_some_and(|extent| extent.bytes >= bytes && extent.align >= align)
            || at.is_some_and(|at| {
                was_just_accessed(self.function, pointer, Extent { bytes, align }, at)
            })
    }

    /// The greatest power of two, up to 2^32, that the address is known to be a multiple of at `at`.
    pub fn alignment(self, pointer: Value, at: Option<Inst>) -> u64 {
        let facts = self.facts(Kind::Pointers, pointer, at);
        1 << facts.map_or(0, |facts| facts.bits.min_trailing_zeros().min(32))
    }

    /// Whether `value` exists at `at`, if there is such a point.
    pub(crate) fn exists_at(self, value: Value, at: Option<Inst>) -> bool {
        at.is_none_or(|at| {
            self.dominators()
                .is_available_at(self.function.body, value, at)
        })
    }

    fn extent(self, pointer: Value, at: Option<Inst>) -> Option<Extent> {
        self.memoized(
            Kind::Pointers,
            &self.cache.memory.extents,
            (pointer, at),
            || {
                let function = self.function;
                let width = index_width(function, pointer)?;
                let (mut base, mut path) = (pointer, Vec::new());
                while let Some(step) = derivation(function, base).filter(|_| path.len() < MAX_STEPS)
                {
                    base = step.base;
                    path.push(step);
                }
                if !self.exists_at(base, at) {
                    return None;
                }
                let size = self
                    .object_bytes(base, at)
                    .filter(|&size| size >> (width - 1).min(63) == 0)?;

                // An address that stays within the object all the way is not poison, whatever its flags.
                let (mut least, mut most, mut align) = (0i128, 0i128, self.alignment(base, at));
                for derived in path.into_iter().rev() {
                    for step in derived.steps? {
                        let (low, high, multiple_of) = self.step_bounds(step, width, at)?;
                        (least, most) = (least.checked_add(low)?, most.checked_add(high)?);
                        align = align.min(multiple_of);
                        if least < 0
                            || most > size.into()
                            || low < 0 && derived.flags.contains(Flags::NUW)
                        {
                            return None;
                        }
                    }
                }
                Some(Extent {
                    bytes: size - most as u64,
                    align,
                })
            },
        )
    }

    /// The least and the most that a step adds, and a power of two that divides what it adds.
    fn step_bounds(self, step: GepStep, width: u32, at: Option<Inst>) -> Option<(i128, i128, u64)> {
        let power = |zeros: u32| 1 << zeros.min(32);
        match step {
            GepStep::Fixed(bytes) => Some((bytes, bytes, power(bytes.trailing_zeros()))),
            GepStep::Scaled(index, stride) => {
                if !self.exists_at(index, at) || !self.is_guaranteed_not_poison(index, at) {
                    return None;
                }
                let facts = self.facts(Kind::Pointers, index, at)?;
                let range = facts.range(Signed);
                let bound = |int: passloom_facts::Int| {
                    int.to_i128()
                        .filter(|_| int.fits(width, Signed))?
                        .checked_mul(stride.into())
                };
                let zeros = facts
                    .bits
                    .min_trailing_zeros()
                    .saturating_add(stride.trailing_zeros());
                Some((
                    bound(range.min_value(Signed))?,
                    bound(range.max_value(Signed))?,
                    power(zeros),
                ))
            }
        }
    }

    /// How many bytes `base` is known to point at.
    fn object_bytes(self, base: Value, at: Option<Inst>) -> Option<u64> {
        let (function, module) = (self.function, self.function.module);
        let size_of = |ty| Some(module.data_layout().of(module, ty)?.store_size());
        let (mut bytes, mut unless_null) = (None, None);
        match base.kind() {
            ValueKind::Global(global) => {
                let data = module.global(global);
                data.as_variable()
                    .filter(|_| data.linkage != Linkage::ExternWeak)?;
                return size_of(data.value_type);
            }
            ValueKind::Inst(inst)
                if let Detail::Alloca { allocated, .. } = function.inst(inst).detail =>
            {
                let count = function
                    .operands(inst)
                    .first()
                    .map_or(Some(1), |&count| module.as_int(count)?.to_u64())?;
                // `llvm.stackrestore` may have freed any other.
                let is_static = function.block_of(inst) == function.entry_block()
                    && !function
                        .inst(inst)
                        .flags
                        .intersects(Flags::INALLOCA | Flags::SWIFTERROR);
                return module
                    .data_layout()
                    .of(module, allocated)
                    .filter(|_| is_static)?
                    .alloc_size()
                    .checked_mul(count);
            }
            ValueKind::Inst(inst)
                if matches!(function.opcode(inst), Opcode::Load | Opcode::IntToPtr) =>
            {
                bytes = attached_number(function, inst, Symbol::DEREFERENCEABLE);
                unless_null = attached_number(function, inst, Symbol::DEREFERENCEABLE_OR_NULL);
            }
            _ => {}
        }
        for attr in attributes_of(function, base) {
            match (attr.kind(), &attr.value) {
                (Some(AttrKind::Dereferenceable), _) => bytes = bytes.max(attr.int()),
                (Some(AttrKind::DereferenceableOrNull), _) => {
                    unless_null = unless_null.max(attr.int())
                }
                (Some(kind), &AttrValue::Type(ty)) if kind.passes_in_memory() => {
                    bytes = bytes.max(size_of(ty))
                }
                _ => {}
            }
        }
        if unless_null > bytes && self.is_non_zero(base, at) {
            unless_null
        } else {
            bytes
        }
    }
}

/// Whether as much was accessed through `pointer` shortly before `at`, with no call since that may free it.
fn was_just_accessed(function: Function<'_>, pointer: Value, needed: Extent, at: Inst) -> bool {
    let (module, layout) = (function.module, function.module.data_layout());
    let earlier = std::iter::successors(function.previous_inst(at), |&inst| {
        function.previous_inst(inst)
    });
    let mut earlier = earlier.take(MAX_LOOKBACK).take_while(|&inst| {
        matches!(function.opcode(inst), Opcode::Store) && !function.is_ordered(inst)
            || !function.may_write(inst)
    });
    earlier.any(|inst| {
        let (Some((address, ty)), Detail::Access(access)) =
            (function.accessed(inst), function.inst(inst).detail)
        else {
            return false;
        };
        address == pointer
            && !function.is_volatile(inst)
            && layout.of(module, ty).is_some_and(|layout| {
                layout.store_size() >= needed.bytes
                    && access.align.map_or(layout.align, |align| align.bytes()) >= needed.align
            })
    })
}
