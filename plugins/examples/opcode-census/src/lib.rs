//! An analysis that counts a function's instructions by opcode. The example `census-report`, a
//! separate plugin, asks for it by name.

use std::collections::BTreeMap;

use passloom_sdk::prelude::*;

/// How many instructions of each opcode a function has.
#[analysis(depends_on = Values)]
fn opcode_census(function: Function) -> BTreeMap<String, usize> {
    let mut census = BTreeMap::new();
    for inst in function.instructions() {
        *census
            .entry(format!("{:?}", inst.opcode()).to_lowercase())
            .or_default() += 1;
    }
    census
}
