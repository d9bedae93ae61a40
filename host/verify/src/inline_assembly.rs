//! Whether the constraints of inline assembly agree with the call's type.

use passloom_ir::{AttrKind, AttrPosition, Call, InlineAsm, Signature, Type};

use crate::checker::Verdict;

/// `indirect_targets` is their number, in a `callbr`.
pub(crate) fn check(
    call: Call<'_>,
    assembly: &InlineAsm,
    signature: &Signature,
    indirect_targets: Option<usize>,
) -> Verdict {
    let module = call.module;
    require!(!signature.variadic, "inline assembly cannot be variadic");
    let text: &[u8] = module.text(assembly.constraints);
    let (mut outputs, mut inputs, mut labels, mut clobbers) = (0, 0, 0, 0);
    let mut has_true_input = false;
    for constraint in text
        .split(|&byte| byte == b',')
        .filter(|_| !text.is_empty())
    {
        let is_indirect = matches!(constraint, [b'*', ..] | [b'=', b'*', ..]);
        match constraint {
            [] => refuse!("a constraint of inline assembly is empty"),
            [b'~', ..] => clobbers += 1,
            _ if clobbers > 0 => refuse!("clobbers must be the last constraints"),
            [b'!', ..] => labels += 1,
            [b'=', ..] if has_true_input || labels > 0 => {
                refuse!("outputs must be the first constraints")
            }
            [b'=', ..] if !is_indirect => outputs += 1,
            _ => {
                let has_type = module
                    .find_attr(
                        call.site.attributes,
                        AttrPosition::Param(inputs),
                        AttrKind::ElementType,
                    )
                    .is_some();
                require!(
                    has_type == is_indirect,
                    "exactly the arguments with an indirect constraint must have `elementtype`"
                );
                has_true_input |= constraint[0] != b'=';
                inputs += 1;
            }
        }
    }
    require!(
        inputs as usize == signature.params.len(),
        "inline assembly needs one input constraint for each argument"
    );
    let results = match module.struct_fields(signature.result) {
        Some((fields, _)) if outputs != 1 => fields.len(),
        _ => usize::from(signature.result != Type::VOID),
    };
    require!(
        results == outputs,
        "inline assembly needs one output constraint for each result"
    );
    // LLVM 14 passes the targets as arguments instead.
    let has_targets =
        labels == indirect_targets.unwrap_or(0) || labels == 0 && module.dialect().typed_pointers;
    require!(
        has_targets,
        "inline assembly needs one label constraint for each indirect target of `callbr`"
    );
    Ok(())
}
