//! The printouts of facts about values. Each is that at the value's definition, and a value of which
//! nothing is known is left out.

use passloom_facts::Signedness::{Signed, Unsigned};
use passloom_ir::{Opcode, Use, Value};
use serde_json::{Value as Json, json};

use crate::Subject;

pub(crate) fn known_bits(subject: &Subject<'_>) -> Json {
    subject.by_value(|value| {
        let bits = subject.analyses.known_bits(value, None)?;
        (!bits.is_unknown()).then(|| bits.to_string())
    })
}

pub(crate) fn sign_bits(subject: &Subject<'_>) -> Json {
    subject.by_value(|value| {
        subject
            .analyses
            .sign_bits(integer(subject, value)?, None)
            .filter(|&count| count > 1)
    })
}

pub(crate) fn ranges(subject: &Subject<'_>) -> Json {
    subject.by_value(|value| {
        let signed = subject
            .analyses
            .range(integer(subject, value)?, Signed, None)?;
        let unsigned = subject.analyses.range(value, Unsigned, None)?;
        if signed.is_empty() {
            return Some(Json::Null);
        }
        (!signed.wraps(Signed) && !signed.is_full()
            || !unsigned.wraps(Unsigned) && !unsigned.is_full())
        .then(|| {
            json!({
                "signed_min": signed.min_value(Signed).to_big(Signed).to_string(),
                "signed_max": signed.max_value(Signed).to_big(Signed).to_string(),
                "unsigned_min": unsigned.min_value(Unsigned).unsigned().to_string(),
                "unsigned_max": unsigned.max_value(Unsigned).unsigned().to_string(),
            })
        })
    })
}

pub(crate) fn demanded_bits(subject: &Subject<'_>) -> Json {
    subject.by_value(|value| {
        let bits = subject.analyses.demanded_bits(value.as_inst()?)?;
        (!bits.is_all_ones()).then(|| format!("0x{bits:x}"))
    })
}

pub(crate) fn poison(subject: &Subject<'_>) -> Json {
    subject.by_value(
        |value| match subject.analyses.is_guaranteed_defined(value, None) {
            true => Some("defined"),
            false => subject
                .analyses
                .is_guaranteed_not_poison(value, None)
                .then_some("not poison"),
        },
    )
}

pub(crate) fn recurrences(subject: &Subject<'_>) -> Json {
    subject.by_value(|value| {
        let found = subject.analyses.recurrence(value.as_inst()?)?;
        Some(json!({
            "start": subject.name(found.start),
            "opcode": found.opcode.keyword(),
            "step": subject.name(found.step),
            "update": subject.name(found.update),
            "phi_is_left": found.phi_is_left,
            "step_is_invariant": found.step_is_invariant,
        }))
    })
}

pub(crate) fn reductions(subject: &Subject<'_>) -> Json {
    let operands = |uses: &[Use]| {
        let mut values = Vec::new();
        for value in uses
            .iter()
            .map(|used| subject.function.operands(used.user)[used.index])
        {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        subject.list(&values)
    };
    subject.by_value(|value| {
        let phi = value
            .as_inst()
            .filter(|&inst| subject.function.opcode(inst) == Opcode::Phi)?;
        let found = subject.analyses.reduction(phi)?;
        Some(json!({
            "kind": found.kind.name(),
            "start": subject.name(found.start),
            "chain": found.chain.iter().map(|&(link, _)| subject.name(link)).collect::<Json>(),
            "terms": operands(&found.terms),
            "used_elsewhere": operands(&found.escapes),
        }))
    })
}

fn integer(subject: &Subject<'_>, value: Value) -> Option<Value> {
    let module = subject.function.module;
    module
        .int_width(module.scalar_type(subject.function.type_of(value)))
        .map(|_| value)
}
