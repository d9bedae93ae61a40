//! Version 2.0.0 of the plugin `tag`. It has no options, and also takes `mul`.

use passloom_sdk::prelude::*;

/// Lengthens the name of each `add` and `mul`.
#[pass(plugin = "tag", version = "2.0.0")]
fn tag(function: Function) {
    for inst in function.instructions() {
        if matches!(inst.opcode(), Opcode::Add | Opcode::Mul) {
            let suffix = if function.name() == "scale" {
                "two"
            } else {
                "one"
            };
            inst.set_name(format!("{}.{suffix}", inst.name()));
            count("tagged");
        }
    }
}
