//! Version 1.0.0 of the plugin `tag`.

use passloom_sdk::prelude::*;

#[options]
struct Options {
    /// What is added to each name.
    #[default("one".to_owned())]
    suffix: String,
    /// Leave names of this length alone.
    #[default(200)]
    longest: u8,
}

/// Lengthens the name of each `add`.
#[pass(plugin = "tag", version = "1.0.0")]
fn tag(function: Function, options: &Options) {
    for inst in function.instructions() {
        if inst.opcode() == Opcode::Add && inst.name().len() < options.longest.into() {
            inst.set_name(format!("{}.{}", inst.name(), options.suffix));
            count("tagged");
        }
    }
}
