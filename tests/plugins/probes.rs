//! Small passes that each use one service of the host.

use passloom_sdk::prelude::*;

/// Asks for the dominator tree.
#[pass(plugin = "probes")]
fn ask_dominators(function: Function) {
    function.entry().dominator_children();
}

/// Changes a flag, and so no control flow.
#[pass(plugin = "probes")]
fn add_flag(function: Function) {
    adds(function).for_each(|inst| inst.set_flag(Flag::Nsw, true));
}

/// Changes control flow.
#[pass(plugin = "probes")]
fn split_entry(function: Function) {
    function.entry().terminator().split_block();
}

/// The number of blocks.
#[analysis(plugin = "probes")]
fn block_count(function: Function) -> usize {
    function.blocks().len()
}

/// Makes remarks, a side file and a log line, and adds a global with a random value.
#[pass(plugin = "probes")]
fn talk(function: Function) {
    tracing::info!("visiting {}", function.name());
    append_to_side_file("notes/functions.txt", format!("{}\n", function.name()));
    for inst in adds(function) {
        let number = Type::int(32).constant(Random::seeded().below(1 << 30) as u32);
        let global = function
            .module()
            .add_variable(Variable::private("number", number));
        Builder::before(inst).load(Type::int(32), global);
        remark!(Passed, "Loaded", inst, "it's before {inst}");
    }
    remark!(
        Missed,
        "Rest",
        function,
        "left the rest of {}",
        function.name()
    );
    if function.name() == "main" {
        remark!(Warning, "Main", function, "this is the start");
    }
}

#[options]
struct Victim {
    /// The function to spoil.
    victim: String,
}

/// Renames every `add`, and turns those of one function into `sub`.
#[pass(plugin = "probes")]
fn miscompile(function: Function, options: &Victim) {
    for inst in adds(function) {
        inst.set_name("seen");
        if function.name() == options.victim {
            inst.replace_with(Builder::before(inst).sub(inst.operand(0), inst.operand(1)));
        }
    }
}

/// The same, as a module pass.
#[pass(plugin = "probes")]
fn miscompile_module(module: Module, options: &Victim) {
    module
        .selected_functions()
        .into_iter()
        .for_each(|function| miscompile(function, options));
}

fn adds(function: Function) -> impl Iterator<Item = Inst> {
    function
        .instructions()
        .into_iter()
        .filter(|inst| inst.opcode() == Opcode::Add)
}

/// Asks for its own plugin's analysis.
#[pass(plugin = "probes")]
fn count_own_blocks(function: Function) -> Result {
    count_by("blocks", function.analysis("block-count")?);
    Ok(())
}
