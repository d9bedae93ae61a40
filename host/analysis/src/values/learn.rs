//! What the outcome of a test tells about the value that the tested one is computed from.

use passloom_facts::Signedness::{Signed, Unsigned};
use passloom_facts::{Int, KnownBits, Predicate, Range};
use passloom_ir::{Block, Flags, Function, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

use super::{Facts, arithmetic, width_of};

/// `facts` about `value`, given that `tested` is among `allowed`. It is `value` or is computed from it.
pub(super) fn learn(
    function: Function<'_>,
    value: Value,
    facts: Facts,
    tested: Value,
    allowed: &Facts,
) -> Facts {
    let (width, same_width) = (facts.width(), facts.width() == allowed.width());
    let inst = match tested.as_inst() {
        _ if tested == value && same_width => return facts.meet(allowed),
        Some(inst) if function.inst(inst).unknown_flags.is_none() => inst,
        _ => return facts,
    };
    let constant = function
        .operands(inst)
        .get(1)
        .and_then(|&operand| function.module.as_int(operand));
    let constant = constant.filter(|constant| same_width && constant.width() == width);
    let undo = |opcode, constant: &Int| {
        arithmetic::binary(
            opcode,
            Flags::empty(),
            allowed,
            &Facts::constant(constant.clone()),
        )
    };
    let in_mask = |mask: &Int| {
        KnownBits::new(
            allowed.bits.zeros().and(mask),
            allowed.bits.ones().and(mask),
        )
    };
    match (function.opcode(inst), constant) {
        (Opcode::Add, Some(constant)) => facts.meet(&undo(Opcode::Sub, constant)),
        (Opcode::Sub, Some(constant)) => facts.meet(&undo(Opcode::Add, constant)),
        (Opcode::Xor, Some(constant)) => facts.meet(&undo(Opcode::Xor, constant)),
        (Opcode::And, Some(mask)) => {
            let possible = KnownBits::new(mask.not(), Int::zero(width));
            let allowed = allowed.clone().with_bits(&possible);
            let at_least = Range::allowed_by(Predicate::Uge, allowed.range(Unsigned));
            let bits = KnownBits::new(
                allowed.bits.zeros().and(mask),
                allowed.bits.ones().and(mask),
            );
            facts.with_bits(&bits).within(&at_least)
        }
        (Opcode::Or, Some(mask)) => facts.with_bits(&in_mask(&mask.not())),
        (opcode @ (Opcode::ZExt | Opcode::SExt), _) if width < allowed.width() => {
            let signedness = if opcode == Opcode::SExt {
                Signed
            } else {
                Unsigned
            };
            let possible = facts.resize(allowed.width(), signedness).meet(allowed);
            facts.meet(&possible.resize(width, signedness))
        }
        (Opcode::Trunc, _) if width > allowed.width() => facts.with_bits(&KnownBits::new(
            allowed.bits.zeros().zext(width),
            allowed.bits.ones().zext(width),
        )),
        _ => facts,
    }
}

/// The values for which a `switch` goes to each of its targets.
pub(super) type Cases = FxHashMap<Block, Facts>;

pub(super) fn switch_cases(function: Function<'_>, switch: Inst) -> Option<Cases> {
    /// The default's range is trimmed by this many cases at most.
    const MAX_EXCLUDED: usize = 32;
    let &[tested, default, ref cases @ ..] = function.operands(switch) else {
        return None;
    };
    let width = width_of(function, tested)?;
    let (mut by_target, mut by_default) = (Cases::default(), Facts::unknown(width));
    for (index, case) in cases
        .chunks_exact(2)
        .filter(|case| case[1] != default)
        .enumerate()
    {
        let value = function
            .module
            .as_int(case[0])
            .filter(|value| value.width() == width)?;
        if index < MAX_EXCLUDED {
            by_default = by_default.within(&Range::constant(value.clone()).complement());
        }
        let facts = by_target
            .entry(case[1].as_block()?)
            .or_insert_with(|| Facts::impossible(width));
        *facts = Facts::constant(value.clone()).join(facts);
    }
    by_target.insert(default.as_block()?, by_default);
    Some(by_target)
}
