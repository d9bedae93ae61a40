//! Top-level loops.

use passloom_sdk::prelude::*;

use crate::outline::Region;

/// Each top-level loop, unless the function does nothing else.
pub fn loops(function: Function) -> Vec<Region> {
    let loops = function.top_level_loops();
    if let [only] = loops[..]
        && is_whole_function(only)
    {
        remark!(
            Missed,
            "WholeFunction",
            only,
            "the loop at {only} is all that its function does"
        );
        return Vec::new();
    }
    loops
        .into_iter()
        .map(|chosen| Region::new(chosen.blocks()))
        .collect()
}

/// Whether the code around a loop only leads into it and returns its result.
fn is_whole_function(only: Loop) -> bool {
    let does_nothing = |inst: Inst| match inst.opcode() {
        Opcode::Phi | Opcode::Ret | Opcode::Unreachable => true,
        Opcode::Br => inst.targets().len() == 1,
        _ => false,
    };
    let mut around = only
        .function()
        .blocks()
        .into_iter()
        .filter(|&block| !only.contains(block));
    around.all(|block| block.instructions().into_iter().all(does_nothing))
}
