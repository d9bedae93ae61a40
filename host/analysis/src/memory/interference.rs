//! What an instruction may do to a given region, and to what another instruction reads.

use std::sync::Arc;

use passloom_facts::{MemoryAccess, MemoryLocation};
use passloom_ir::{Call, Function, Inst, Intrinsic, IntrinsicTraits, Opcode};

use super::{Aliasing, Region};
use crate::{Analyses, Kind, Loop};

/// A loop with more instructions that write is taken to write everything.
const MAX_WRITERS: usize = 512;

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
            for (argument, through) in argument_regions(function, call) {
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

    /// Whether `writer` may change memory that `reader` reads.
    pub fn may_write_what_is_read(self, writer: Inst, reader: Inst) -> bool {
        let function = self.function;
        if !function.may_read(reader) || !changes_memory(function, writer) {
            return false;
        }
        if function.is_volatile(reader)
            || function.is_ordered(reader)
            || function.inst(reader).unknown_flags.is_some()
        {
            return true;
        }
        let Some(call) = function.call(reader) else {
            return Region::accessed_by(function, reader)
                .is_none_or(|region| self.access_to(writer, region).writes());
        };
        let plain_store = Region::accessed_by(function, writer).filter(|_| {
            !function.is_volatile(writer)
                && !function.is_ordered(writer)
                && function.inst(writer).unknown_flags.is_none()
        });
        if let Some(written) = plain_store {
            return self.access_to(reader, written).reads();
        }
        let beyond_arguments = call
            .memory_effects()
            .with(MemoryLocation::Argument, MemoryAccess::None);
        beyond_arguments.reads()
            || argument_regions(function, call)
                .any(|(region, access)| access.reads() && self.access_to(writer, region).writes())
    }

    /// Whether any round of a loop may change memory that `reader` reads. The operands of `reader`
    /// must be the same in every round.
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
            insts
                .filter(|&inst| changes_memory(function, inst))
                .take(MAX_WRITERS + 1)
                .collect::<Arc<[Inst]>>()
        });
        writers.len() > MAX_WRITERS
            || writers
                .iter()
                .any(|&writer| self.may_write_what_is_read(writer, reader))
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
    use Intrinsic::{MemCpy, MemCpyInline, MemMove, MemSet, MemSetInline};
    let module = function.module;
    let bytes = match call.intrinsic() {
        Some(MemCpy | MemCpyInline | MemMove | MemSet | MemSetInline) => module
            .as_int(call.arguments()[2])
            .and_then(|length| length.to_u64()),
        _ => None,
    };
    let pointers = (0..).zip(call.arguments());
    let pointers = pointers.filter(move |&(_, &argument)| {
        module.is_pointer(module.scalar_type(function.type_of(argument)))
    });
    pointers.map(move |(index, &pointer)| (Region { pointer, bytes }, call.argument_access(index)))
}
