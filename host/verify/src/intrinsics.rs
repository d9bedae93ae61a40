//! The rules for calls of intrinsics that passes are likely to break. Their signatures are left to
//! LLVM, whose reader repairs those of older releases.

use passloom_ir::{AttrKind, AttrPosition, Call, ConstKind, Function, Opcode};

use crate::checker::Verdict;
use crate::constants::may_fold;

/// Intrinsics whose last argument is an immediate when they have this many, whatever they declare.
const LAST_IS_IMMEDIATE: [(&str, usize); 7] = [
    ("abs.", 2),
    ("ctlz.", 2),
    ("cttz.", 2),
    ("memcpy.p", 4),
    ("memmove.p", 4),
    ("memset.p", 4),
    ("is.fpclass.", 2),
];

pub(crate) fn call(function: Function<'_>, call: Call<'_>) -> Verdict {
    let module = call.module;
    let Some(callee) = call
        .callee()
        .as_global()
        .filter(|&callee| module.global(callee).as_function().is_some())
    else {
        return Ok(());
    };
    let name = module.intrinsic_name(callee).unwrap_or_default();
    let arguments = call.arguments();
    if call.called_function().is_none() {
        // LLVM rewrites the calls of some old intrinsics whatever their type, so only known ones count.
        let is_repaired = module.intrinsic(callee).is_none() || name.starts_with(b"lifetime.");
        let is_undeclared = module.preamble().undeclared_intrinsics.contains(&callee);
        require!(
            is_repaired || is_undeclared,
            "an intrinsic must be called through its own type"
        );
        return Ok(());
    }
    let declared = call.callee_attributes();
    for (index, &argument) in arguments.iter().enumerate() {
        let is_number = matches!(
            module.const_kind(argument),
            Some(ConstKind::Int(_) | ConstKind::Float(_))
        ) || may_fold(module, argument);
        if !is_number {
            let is_immediate = module
                .find_attr(
                    declared,
                    AttrPosition::Param(index as u32),
                    AttrKind::ImmArg,
                )
                .is_some()
                || index + 1 == arguments.len()
                    && LAST_IS_IMMEDIATE.iter().any(|&(prefix, count)| {
                        count == arguments.len() && name.starts_with(prefix.as_bytes())
                    });
            require!(
                !is_immediate,
                "argument {} of this intrinsic must be a plain number",
                index + 1
            );
        }
    }
    match arguments {
        [slot] if name.starts_with(b"lifetime.") => {
            let is_slot = slot
                .as_inst()
                .is_some_and(|slot| function.opcode(slot) == Opcode::Alloca)
                || matches!(module.const_kind(*slot), Some(ConstKind::Poison));
            require!(
                is_slot,
                "a lifetime marker must be given an `alloca` or `poison`"
            );
        }
        _ if name == b"localescape" => {
            require!(
                function.block_of(call.inst) == function.entry_block(),
                "`llvm.localescape` must be in the entry block"
            );
        }
        _ if matches!(name, b"gcroot" | b"gcread" | b"gcwrite") => {
            require!(
                function.header().gc.is_some(),
                "this intrinsic needs a function with a `gc`"
            );
        }
        _ if name == b"experimental.guard" || name.starts_with(b"experimental.deoptimize") => {
            require!(
                call.bundles().any(|(tag, _)| module.text(tag) == "deopt"),
                "this intrinsic needs a \"deopt\" bundle"
            );
            let returns_next = function
                .next_inst(call.inst)
                .is_some_and(|next| function.opcode(next) == Opcode::Ret);
            require!(
                returns_next || name == b"experimental.guard",
                "`llvm.experimental.deoptimize` must be followed by `ret`"
            );
        }
        _ => {}
    }
    Ok(())
}
