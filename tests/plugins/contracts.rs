//! Asserts the finer points of what the slots promise.

use passloom_sdk::prelude::*;

/// Checks attributes and flags on the module of the test `slots_keep_their_word`.
#[pass(plugin = "contracts")]
fn check_contracts(module: Module) {
    let function = |name: &str| module.function(name).unwrap();
    let [plain, bundled] = function("caller").calls()[..] else {
        panic!("there are two calls");
    };
    assert!(plain.has_attribute("readnone") && !bundled.has_attribute("readnone"));

    assert!(!function("quoted").has_attribute("nounwind"));
    let pure = function("pure").attributes();
    pure.remove("readonly");
    assert!(!pure.has("readonly") && !pure.has("readnone"));
    let writer = function("writer").attributes();
    writer.remove("readonly");
    assert!(writer.has("writeonly"));

    plain.set_flag(Flag::NoTail, true);
    assert_eq!(plain.flags(), [Flag::NoTail]);

    let lanes = module.global("lanes").unwrap().subject_type().unwrap();
    assert_eq!(lanes.constant(u128::MAX), lanes.constant(-1));

    let (newer, newest) = (Opcode::from_code(1000), Opcode::from_code(1001));
    assert!(matches!(newer, Opcode::Unknown(_)) && newer != newest && newer.code() == 1000);
}

/// Checks the questions about regions on the loop of that module.
#[pass(plugin = "contracts")]
fn check_regions(the_loop: Loop) {
    let (blocks, function) = (the_loop.blocks(), the_loop.function());
    let names = |values: Vec<Inst>| Vec::from_iter(values.iter().map(|value| value.name()));
    assert_eq!(Block::instructions_of(&blocks).len(), 4);
    assert_eq!(
        names(Block::instructions_with(
            &blocks,
            &[Opcode::Add, Opcode::Phi]
        )),
        ["i", "next"]
    );
    assert_eq!(names(Block::outputs_of(&blocks)), ["next"]);
    assert_eq!(Block::inputs_of(&blocks), function.arguments());
    assert_eq!(
        Block::entries_of(&blocks),
        [(function.entry(), the_loop.header())]
    );
    assert_eq!(Block::exits_of(&blocks), function.blocks()[2..]);
    count("regions-checked");
}

/// Has the name of another plugin's analysis.
#[analysis(plugin = "contracts")]
fn block_count(_: Function) -> usize {
    1000
}

/// Asks for its own plugin's analysis.
#[pass(plugin = "contracts")]
fn ask_own(function: Function) -> Result {
    assert_eq!(function.analysis::<usize>("block-count")?, 1000);
    Ok(())
}

/// Depends on the step that asks for it.
#[analysis(plugin = "contracts")]
fn selection(module: Module) -> usize {
    module.selected_functions().len()
}

/// Asks for that.
#[pass(plugin = "contracts")]
fn ask_selection(module: Module) -> Result {
    module.analysis::<usize>("selection").map(drop)
}

/// Writes outside the folder for side files.
#[pass(plugin = "contracts")]
fn escape(_: Module) {
    append_to_side_file("../outside", "text");
}
