//! Whatever the editor leaves, the verifier does not panic, and what it accepts can be read back.

use passloom_analysis::FunctionAnalyses;
use passloom_ir::{Editor, Flags, Module, Opcode, Place, Use, Value};
use passloom_text::{Names, ParseOptions, parse, print, print_function};
use passloom_verify::{Severity, verify_function, verify_module};

const SAMPLES: [&str; 2] = [
    include_str!("../../../tests/syntax/language.ll"),
    include_str!("../../../tests/syntax/typed.ll"),
];

#[test]
fn accepted_edits_print_valid_text() {
    let modules = SAMPLES.map(|text| parse(text.as_bytes(), &ParseOptions::default()).unwrap());
    modules
        .iter()
        .for_each(|module| assert_eq!(verify_module(module), []));
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut module = modules[usize::from(seed % 8 == 0)].clone();
        let id = random
            .choice(module.functions().collect::<Vec<_>>())
            .unwrap()
            .id;
        module.edit_body(id, |editor| {
            (0..random.u8(1..3)).for_each(|_| edit(editor, &mut random))
        });
        let function = module.function(id).unwrap();
        let shown = String::from_utf8(print_function(function)).unwrap();
        let problems = verify_function(function, &FunctionAnalyses::default());
        let names = Names::new(function);
        assert!(
            problems
                .iter()
                .filter_map(|problem| problem.inst)
                .all(|inst| !names.instruction(inst).is_empty())
        );
        if problems
            .iter()
            .any(|problem| problem.severity == Severity::Error)
        {
            refused += 1;
            continue;
        }
        accepted += 1;
        let reread = parse(&print(&module).concat(), &ParseOptions::default());
        assert!(
            is_valid(&reread.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{shown}"))),
            "seed {seed}\n{shown}"
        );
    }
    assert!(
        accepted > 100 && refused > 500,
        "{accepted} accepted, {refused} refused"
    );
}

#[test]
fn the_use_of_an_erased_global_is_refused() {
    let mut module = parse(
        b"@g = global i8 0  define ptr @f() { ret ptr getelementptr (i8, ptr @g, i8 1) }",
        &ParseOptions::default(),
    )
    .unwrap();
    module.erase_global(module.find_global("g").unwrap());
    assert_eq!(
        verify_module(&module)[0].message,
        "`@g` is used, but has been erased"
    );
}

fn is_valid(module: &Module) -> bool {
    verify_module(module)
        .iter()
        .all(|problem| problem.severity != Severity::Error)
}

fn edit(editor: &mut Editor<'_>, random: &mut fastrand::Rng) {
    let body = editor.body();
    let insts: Vec<_> = body
        .blocks()
        .flat_map(|block| body.insts_and_records(block))
        .collect();
    let (Some(&inst), Some(&other)) = (random.choice(&insts), random.choice(&insts)) else {
        return;
    };
    let values: Vec<Value> = insts
        .iter()
        .flat_map(|&inst| body.operands(inst).iter().copied().chain([inst.into()]))
        .collect();
    let (value, block) = (*random.choice(&values).unwrap(), body.block_of(inst));
    let (count, model) = (body.operands(inst).len(), *body.inst(other));
    let fewer = body.operands(inst)[..count.saturating_sub(1)].to_vec();
    match random.u8(..13) {
        0 => editor.erase(inst),
        1 => editor.erase_block(block),
        2 => editor.move_inst(inst, Place::After(other)),
        3 => editor.move_block(block, None),
        4 => editor.push_operands(inst, &[value]),
        5 => editor.set_operands(inst, &fewer),
        6 => editor.update(inst, |data| {
            data.opcode = *random.choice(Opcode::ALL).unwrap()
        }),
        7 => editor.update(inst, |data| data.detail = model.detail),
        8 => editor.update(inst, |data| data.ty = model.ty),
        9 => editor.update(inst, |data| {
            data.flags ^= Flags::from_bits_truncate(1 << random.u8(..23))
        }),
        10 => editor.set_name(inst.into(), b"a"),
        _ if count > 0 => editor.set_operand(
            Use {
                user: inst,
                index: random.usize(..count),
            },
            value,
        ),
        _ => _ = editor.insert_block(Some(block)),
    }
}
