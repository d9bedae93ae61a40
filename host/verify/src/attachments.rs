//! The kinds of attached metadata that make a promise about an instruction, and so must fit it.

use passloom_facts::Signedness;
use passloom_ir::{
    Attachment, Attachments, Function, Inst, Int, MdNodeData, MdValue, Module, Opcode, Symbol, Type,
};

use crate::checker::{Checker, Verdict};
use crate::types::{integer_lane, is_made_of_floats};

impl Checker<'_> {
    #[inline]
    pub fn attachments(&mut self, function: Function<'_>, inst: Inst) -> Verdict {
        let data = function.inst(inst);
        if data.attachments == Attachments::EMPTY {
            return Ok(());
        }
        let targets = if data.opcode.is_terminator() {
            function.targets(inst).count()
        } else {
            0
        };
        let key = (data.attachments, data.opcode, data.ty, targets);
        if !self.passed.attachments.contains(&key) {
            for &attachment in self.module.attachments(data.attachments) {
                self.new_node(attachment.node)?;
                check(self.module, attachment, data.opcode, data.ty, targets)?;
            }
            self.passed.attachments.insert(key);
        }
        Ok(())
    }
}

fn check(
    module: &Module,
    attachment: Attachment,
    opcode: Opcode,
    ty: Type,
    targets: usize,
) -> Verdict {
    let (node, name) = (module.node(attachment.node), module.text(attachment.kind));
    let is_pointer_load = opcode == Opcode::Load && module.is_pointer(ty);
    let only_number = || match &node.fields[..] {
        [field] => integer(module, field.value)
            .filter(|number| number.width() == 64)?
            .to_u64(),
        _ => None,
    };
    match attachment.kind {
        Symbol::RANGE => {
            require!(
                matches!(opcode, Opcode::Load | Opcode::Call | Opcode::Invoke),
                "`!range` is for loads and calls"
            );
            ranges(module, node, ty)?;
        }
        Symbol::NONNULL => {
            require!(is_pointer_load, "`!nonnull` is for loads of pointers");
        }
        Symbol::ALIGN => {
            require!(is_pointer_load, "`!align` is for loads of pointers");
            require!(
                only_number()
                    .and_then(passloom_ir::Align::from_bytes)
                    .is_some(),
                "`!align` needs one `i64` that is a power of two"
            );
        }
        Symbol::DEREFERENCEABLE | Symbol::DEREFERENCEABLE_OR_NULL => {
            require!(
                is_pointer_load || opcode == Opcode::IntToPtr,
                "`!{name}` is for loads of pointers and for `inttoptr`"
            );
            require!(only_number().is_some(), "`!{name}` needs one `i64`");
        }
        Symbol::PROF => branch_weights(module, node, opcode, targets)?,
        Symbol::ANNOTATION => {
            require!(
                node.kind.is_none() && !node.fields.is_empty(),
                "`!annotation` needs a tuple that is not empty"
            );
        }
        _ => match &**name {
            b"" => refuse!("a kind of attachment needs a name"),
            b"fpmath" => {
                require!(
                    is_made_of_floats(module, ty),
                    "`!fpmath` needs a floating-point result"
                );
                let is_float = |value| matches!(value, MdValue::Constant(value) if module.type_of_constant(value) == Type::FLOAT);
                require!(
                    node.fields.len() == 1 && node.values().all(is_float),
                    "`!fpmath` needs one `float`"
                );
            }
            b"tbaa" => {
                let accesses = matches!(
                    opcode,
                    Opcode::Load
                        | Opcode::Store
                        | Opcode::Call
                        | Opcode::VaArg
                        | Opcode::AtomicRmw
                        | Opcode::CmpXchg
                );
                require!(accesses, "`!tbaa` is for instructions that access memory");
            }
            b"noalias" | b"alias.scope" => {
                let is_scope = |scope| matches!(module.node(scope).fields[..], [_, domain] | [_, domain, _] if domain.value.as_node().is_some());
                require!(
                    node.values()
                        .all(|value| value.as_node().is_some_and(is_scope)),
                    "`!{name}` needs a list of scopes, each in a domain"
                );
            }
            b"invariant.group" => {
                require!(
                    matches!(opcode, Opcode::Load | Opcode::Store),
                    "`!invariant.group` is for loads and stores"
                );
            }
            _ => {}
        },
    }
    Ok(())
}

pub(crate) fn integer(module: &Module, value: MdValue) -> Option<&Int> {
    match value {
        MdValue::Constant(constant) => module.as_int(constant),
        _ => None,
    }
}

fn ranges(module: &Module, node: &MdNodeData, ty: Type) -> Verdict {
    let bounds: Option<Vec<_>> = node.values().map(|value| integer(module, value)).collect();
    let Some(bounds) = bounds.filter(|bounds| !bounds.is_empty() && bounds.len() % 2 == 0) else {
        refuse!("`!range` needs pairs of integers");
    };
    require!(
        bounds
            .iter()
            .all(|bound| Some(bound.width()) == integer_lane(module, ty)),
        "`!range` must have the type of the result"
    );
    require!(
        bounds.chunks(2).all(|pair| pair[0] != pair[1]),
        "a range in `!range` is empty"
    );
    for pairs in bounds.windows(4).step_by(2) {
        let rises = |low: &Int, high| low.compare(high, Signedness::Signed).is_lt();
        require!(
            rises(pairs[0], pairs[2]),
            "the ranges in `!range` must rise"
        );
        require!(
            !rises(pairs[0], pairs[1]) || rises(pairs[1], pairs[2]),
            "the ranges in `!range` must not touch"
        );
    }
    Ok(())
}

fn branch_weights(module: &Module, node: &MdNodeData, opcode: Opcode, targets: usize) -> Verdict {
    let mut values = node.values().peekable();
    let Some(kind) = values.next().and_then(MdValue::as_string) else {
        refuse!("`!prof` must start with a string");
    };
    if module.text(kind) != "branch_weights" {
        return Ok(());
    }
    // Where the weights come from may be said first.
    values.next_if(|value| value.as_string().is_some());
    let weights = values.len();
    let fits = match opcode {
        Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::CallBr => weights == targets,
        Opcode::Invoke => matches!(weights, 1 | 2),
        Opcode::Call => weights == 1,
        Opcode::Select => weights == 2,
        _ => refuse!("`{}` cannot have branch weights", opcode.keyword()),
    };
    require!(fits, "there must be one branch weight for each way out");
    require!(
        values.all(|value| integer(module, value).is_some()),
        "a branch weight must be an integer"
    );
    Ok(())
}
