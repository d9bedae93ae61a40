//! The editor against a plain model: a list of instructions, each with its operands.

use std::sync::Arc;

use passloom_ir::{
    Body, BodyBuilder, Editor, Global, Inst, InstData, Module, Opcode, Place, Type, Use, Value,
};

fn one_block() -> Arc<Body> {
    let mut builder = BodyBuilder::default();
    builder.push_param(Type::I32);
    let block = builder.create_block();
    builder.place_block(block);
    builder.push_inst(block, InstData::new(Opcode::Unreachable, Type::VOID), &[]);
    Arc::new(builder.finish())
}

#[test]
fn order_operands_and_uses_follow_random_edits() {
    let module = Module::default();
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut body = one_block();
        let mut model: Vec<(Inst, Vec<Value>)> =
            body.all_insts().map(|inst| (inst, Vec::new())).collect();
        let mut editor = Editor::new(&module, Global::from_u32(0), &mut body);
        for _ in 0..400 {
            // Half of the edits are at one spot, so that the ranks there run out.
            let at = if random.bool() {
                0
            } else {
                random.usize(..model.len())
            };
            let (inst, count) = (model[at].0, model[at].1.len());
            let values: Vec<Value> = (0..random.usize(1..4))
                .map(|_| model[random.usize(..model.len())].0.into())
                .collect();
            match random.u8(..9) {
                0 if model.len() > 1 => editor.erase(model.remove(at).0),
                1 => {
                    editor.push_operands(inst, &values);
                    model[at].1.extend(values);
                }
                2 => {
                    editor.set_operands(inst, &values[1..]);
                    model[at].1 = values[1..].to_vec();
                }
                3 if count > 0 => {
                    editor.set_operand(
                        Use {
                            user: inst,
                            index: count - 1,
                        },
                        values[0],
                    );
                    model[at].1[count - 1] = values[0];
                }
                4 => {
                    editor.replace_all_uses(inst.into(), values[0]);
                    let operands = model.iter_mut().flat_map(|entry| &mut entry.1);
                    operands
                        .filter(|operand| **operand == inst.into())
                        .for_each(|operand| *operand = values[0]);
                }
                5 => {
                    editor.move_inst(inst, Place::EndOf(editor.body().entry_block()));
                    model[at..].rotate_left(1);
                }
                _ => {
                    let new = editor.insert(
                        Place::After(inst),
                        InstData::new(Opcode::Add, Type::I32),
                        &values,
                    );
                    model.insert(at + 1, (new, values));
                }
            }
        }
        assert!(body.all_insts().eq(model.iter().map(|entry| entry.0)));
        assert!(model.is_sorted_by(|first, second| body.comes_before(first.0, second.0)));
        for (inst, operands) in &model {
            let value = Value::from(*inst);
            assert_eq!(body.operands(*inst), operands);
            assert!(
                body.uses(value)
                    .all(|used| body.operands(used.user)[used.index] == value)
            );
            assert_eq!(
                body.uses(value).count(),
                model
                    .iter()
                    .flat_map(|entry| &entry.1)
                    .filter(|operand| **operand == value)
                    .count()
            );
        }
    }
}

#[test]
fn an_edit_changes_only_the_revisions_that_it_reaches_and_no_snapshot() {
    let (module, snapshot) = (Module::default(), one_block());
    let block = snapshot.entry_block();
    let changed = |edit: &dyn Fn(&mut Editor<'_>)| {
        let mut body = Arc::clone(&snapshot);
        edit(&mut Editor::new(&module, Global::from_u32(0), &mut body));
        let (old, new) = (snapshot.revisions(), body.revisions());
        [
            old.any != new.any,
            old.values != new.values,
            old.control_flow != new.control_flow,
        ]
    };
    let add = InstData::new(Opcode::Add, Type::I32);
    assert_eq!(
        changed(&|editor| editor.set_name(block.into(), b"")),
        [false; 3]
    );
    assert_eq!(
        changed(&|editor| editor.set_name(block.into(), b"a")),
        [true, false, false]
    );
    assert_eq!(
        changed(&|editor| _ = editor.insert(Place::StartOf(block), add, &[])),
        [true, true, false]
    );
    assert_eq!(changed(&|editor| editor.erase_block(block)), [true; 3]);
    assert_eq!(snapshot.all_insts().count(), 1);
}
