//! What an instruction may do to a given region, and to what another instruction reads.

use std::sync::Arc;

use passloom_facts::{MemoryAccess, MemoryLocation};
use passloom_ir::{Call, Function, Inst, Intrinsic, IntrinsicTraits, Opcode};

use super::{Aliasing, MemoryIntrinsic, Region};
use crate::{Analyses, Kind, Loop};

/// A loop with more instructions that write is taken to write everything.
const MAX_WRITERS: usize = 512;

/// When a writer runs, beside the access that it might disturb.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    /// A value that both are computed from is the same for both.
    SameIteration,
    /// Perhaps in another iteration of a loop, in all of which the access has one address.
    AnyIterationAtOneAddress,
    /// Perhaps in another iteration, in which the access had another address.
    AnyIteration,
}

impl Analyses<'_> {
    /// What `inst` may do to `region`. A fence or an ordered access counts as reading and writing all
    /// that another thread could reach, since it may make that thread's writes visible.
    pub fn access_to(self, inst: Inst, region: Region) -> MemoryAccess {
        let function = self.function;
        let at_most = function.memory_access(inst);
        if at_most == MemoryAccess::None || function.inst(inst).unknown_flags.is_some() {
            return at_most;
        }
        let objects = self.underlying_objects(region.pointer);
        let all_objects = |test: &dyn Fn(_) -> bool| {
            objects
                .as_ref()
                .is_some_and(|objects| objects.iter().copied().all(test))
        };
        let is_private = || all_objects(&|object| object != inst.into() && self.is_private(object));
        let overlaps = |other| self.alias(other, region) != Aliasing::No;
        let access = if let Some(call) = function.call(inst) {
            let reaches_any_slot = call.has_unknown_attribute()
                || call.has_attribute(passloom_ir::AttrKind::ReturnsTwice)
                || call.intrinsic() == Some(Intrinsic::StackRestore);
            let mut access = visible_access(call);
            if access != MemoryAccess::None && !reaches_any_slot && is_private() {
                access = MemoryAccess::None;
            }
            let mut arguments = argument_regions(function, call);
            while access != MemoryAccess::ReadWrite
                && let Some((argument, through)) = arguments.next()
            {
                if access.union(through) != access && overlaps(argument) {
                    access = access.union(through);
                }
            }
            access
        } else {
            let reaches = match Region::accessed_by(function, inst) {
                Some(own) => overlaps(own) || function.is_ordered(inst) && !is_private(),
                None => function.opcode(inst) != Opcode::Fence || !is_private(),
            };
            if reaches { at_most } else { MemoryAccess::None }
        };
        let is_constant = all_objects(&|object| {
            let variable = object
                .as_global()
                .and_then(|global| function.module.global(global).as_variable());
            variable.is_some_and(|variable| variable.constant)
        });
        if is_constant {
            access.intersection(MemoryAccess::Read)
        } else {
            access
        }
    }

    /// Whether `writer` may change memory that `reader` reads. Their `!tbaa` and alias scopes count.
    pub fn may_write_what_is_read(self, writer: Inst, reader: Inst) -> bool {
        self.may_disturb(writer, reader, Timing::SameIteration, MemoryAccess::Read)
    }

    /// Whether `writer` may change memory that `access` reads or writes.
    pub(super) fn may_clobber(self, writer: Inst, access: Inst, timing: Timing) -> bool {
        self.may_disturb(writer, access, timing, MemoryAccess::ReadWrite)
    }

    /// Whether `writer` may change memory that `access` touches in one of these `ways`.
    fn may_disturb(self, writer: Inst, access: Inst, timing: Timing, ways: MemoryAccess) -> bool {
        let function = self.function;
        let matters = |how: MemoryAccess| how.intersection(ways) != MemoryAccess::None;
        if !matters(function.memory_access(access)) || !changes_memory(function, writer) {
            return false;
        }
        let is_special = |inst| {
            function.is_volatile(inst)
                || function.is_ordered(inst)
                || function.inst(inst).unknown_flags.is_some()
        };
        if is_special(access) {
            return true;
        }
        // As in LLVM, what plainly overlaps does so whatever its types.
        let plainly_overlap = || {
            let regions =
                Region::accessed_by(function, writer).zip(Region::accessed_by(function, access));
            regions.is_some_and(|(one, other)| {
                matches!(self.alias(one, other), Aliasing::Must | Aliasing::Partial)
            })
        };
        if self.do_tags_rule_out(writer, access, timing != Timing::SameIteration)
            && !is_special(writer)
            && !plainly_overlap()
        {
            return false;
        }
        // Offsets from one value say nothing if that has changed meanwhile.
        let as_seen = |region: Region| Region {
            bytes: region.bytes.filter(|_| timing != Timing::AnyIteration),
            ..region
        };
        let Some(call) = function.call(access) else {
            return Region::accessed_by(function, access)
                .is_none_or(|region| self.access_to(writer, as_seen(region)).writes());
        };

        if let Some(written) = Region::accessed_by(function, writer).filter(|_| !is_special(writer))
        {
            return matters(self.access_to(access, as_seen(written)));
        }
        let beyond_arguments = call
            .memory_effects()
            .with(MemoryLocation::Argument, MemoryAccess::None);
        matters(beyond_arguments.anywhere())
            || argument_regions(function, call).any(|(region, how)| {
                matters(how) && self.access_to(writer, as_seen(region)).writes()
            })
    }

    /// Whether any iteration of a loop may change memory that `reader` reads. The operands of `reader`
    /// must be the same in every iteration.
    pub fn may_loop_write_what_is_read(self, id: Loop, reader: Inst) -> bool {
        let function = self.function;
        if !function.may_read(reader) {
            return false;
        }
        let writers = self.memoized(Kind::Alias, &self.cache.memory.writers, id, || {
            let loops = self.loops();
            let insts = loops
                .blocks(id)
                .iter()
                .flat_map(|&block| function.body.insts(block));
            let writers = insts.filter(|&inst| changes_memory(function, inst));
            let mut writers = Vec::from_iter(writers.take(MAX_WRITERS + 1));
            // Those that settle most questions come first.
            let is_ordinary_call = |inst| {
                function
                    .call(inst)
                    .is_some_and(|it| it.intrinsic().is_none())
            };
            writers.sort_by_cached_key(|&inst| !is_ordinary_call(inst));
            Arc::<[Inst]>::from(writers)
        });
        writers.len() > MAX_WRITERS
            || writers.iter().any(|&writer| {
                self.may_disturb(
                    writer,
                    reader,
                    Timing::AnyIterationAtOneAddress,
                    MemoryAccess::Read,
                )
            })
    }
}

fn changes_memory(function: Function<'_>, inst: Inst) -> bool {
    function.may_write(inst)
        && !function.call(inst).is_some_and(|call| {
            call.has_intrinsic_traits(IntrinsicTraits::HINT) && !call.has_unknown_attribute()
        })
}

/// What a call may do, other than through its arguments, to memory that the module can name.
fn visible_access(call: Call<'_>) -> MemoryAccess {
    let effects = call.memory_effects();
    effects
        .access(MemoryLocation::Other)
        .union(effects.access(MemoryLocation::Errno))
}

/// The region behind each pointer argument, with what the call may do through it.
fn argument_regions<'a>(
    function: Function<'a>,
    call: Call<'a>,
) -> impl Iterator<Item = (Region, MemoryAccess)> + 'a {
    let module = function.module;
    let bytes = MemoryIntrinsic::of(call).and_then(|view| module.as_int(view.length)?.to_u64());
    let pointers = (0..).zip(call.arguments());
    let pointers = pointers.filter(move |&(_, &argument)| {
        module.is_pointer(module.scalar_type(function.type_of(argument)))
    });
    pointers.map(move |(index, &pointer)| (Region { pointer, bytes }, call.argument_access(index)))
}
