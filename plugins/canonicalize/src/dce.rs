//! Dead code elimination by mark and sweep, so that cycles of dead phis go too.

use passloom_sdk::prelude::*;

/// Erases the instructions that nothing with an effect depends on.
#[pass]
fn dce(function: Function) {
    let (mut dead, mut pending): (Vec<Inst>, Vec<Inst>) = function
        .instructions()
        .into_iter()
        .partition(|inst| inst.is(Property::RemovableIfUnused));
    let mut unmarked: HandleSet<Value> = dead.iter().map(|&inst| inst.into()).collect();
    while let Some(live) = pending.pop() {
        pending.extend(
            live.operands()
                .into_iter()
                .filter(|operand| unmarked.remove(operand))
                .filter_map(Value::as_inst),
        );
    }
    dead.retain(|inst| unmarked.contains(inst));
    for &inst in &dead {
        remark!(Passed, "Erased", inst, "erased {inst}, which nothing needs");
    }
    Inst::erase_all(&dead);
    count_by("instructions-erased", dead.len());
}
