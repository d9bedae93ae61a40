//! Loop-closed SSA form: a value leaves its loop only through a phi in an exit block.

use passloom_sdk::prelude::*;

/// Routes every use outside a loop of a value from inside it through a phi at the loop's exit.
#[pass]
fn lcssa(function: Function) {
    let mut pending: Vec<Inst> = function
        .top_level_loops()
        .into_iter()
        .flat_map(Loop::instructions)
        .collect();
    pending.reverse();
    // A new phi may be in another loop, which it must then leave in the same way.
    while let Some(inst) = pending.pop() {
        if let Some(around) = inst.block().innermost_loop() {
            pending.extend(close(inst, around));
        }
    }
}

/// Returns the phis that it added.
fn close(inst: Inst, around: Loop) -> Vec<Inst> {
    let is_outside = |used: &Use| !around.contains(used.block()) && used.block().is_reachable();
    let is_marker = |used: &Use| {
        used.user
            .as_inst()
            .is_some_and(|user| user.is(Property::LifetimeMarker))
    };
    let needs_phi = |used: &Use| is_outside(used) && !is_marker(used);
    if !inst.uses().iter().any(needs_phi) {
        return Vec::new();
    }
    let is_defined_at = |exit: &Block| inst.dominates(exit.first_non_phi());
    let exits: Vec<Block> = around
        .exit_blocks()
        .into_iter()
        .filter(is_defined_at)
        .collect();
    if !inst.ty().is_storable() || inst.has_flag(Flag::SwiftError) || exits.is_empty() {
        remark!(
            Missed,
            "NoPhi",
            inst,
            "{inst} leaves its loop, but cannot go through a phi"
        );
        return Vec::new();
    }

    let name = Some(inst.name())
        .filter(|name| !name.is_empty())
        .map_or(String::new(), |name| name + ".lcssa");
    let mut updater = SsaUpdater::new(inst.ty(), &name);
    let mut phis = Vec::new();
    for exit in exits {
        let phi = exit.add_phi(inst.ty()).named(&name);
        exit.predecessors()
            .into_iter()
            .for_each(|from| phi.add_entry(inst, from));
        updater.define(exit, phi);
        phis.push(Inst::from(phi));
    }
    // Each definition is at the top of its block, so it is the value at the end that reaches a use.
    for used in inst.uses().into_iter().filter(needs_phi) {
        used.set(updater.value_at_end(used.block()));
    }
    phis.extend(updater.phis().iter().map(|&phi| Inst::from(phi)));
    let (mut used, unused): (Vec<Inst>, Vec<Inst>) =
        phis.into_iter().partition(|phi| phi.is_used());
    Inst::erase_all(&unused);
    remark!(
        Passed,
        "Closed",
        inst,
        "{inst} now leaves its loop through a phi"
    );
    count_by("phis-added", used.len());
    used.reverse();
    used
}
