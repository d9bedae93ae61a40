//! Splitting, merging and erasing blocks, with their phis kept right.

use passloom_ir::{Block, Body, Editor, Inst, InstData, MdNode, Opcode, Place, Type, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The first place in a block after its phis and pad; none if the pad is a `catchswitch`.
pub fn first_insertion_point(body: &Body, block: Block) -> Option<Place> {
    let first = match body.first_non_phi(block) {
        Some(pad) if body.opcode(pad) == Opcode::CatchSwitch => return None,
        Some(pad) if body.opcode(pad).is_exception_pad() => body.next_inst(pad),
        other => other,
    };
    Some(first.map_or(Place::EndOf(block), Place::Before))
}

/// Moves `first`, which is no phi or pad, and all after it to a new block, and jumps there.
pub fn split_block(editor: &mut Editor<'_>, first: Inst) -> Block {
    let body = editor.body();
    let (head, location) = (body.block_of(first), body.inst(first).location);
    let moved: Vec<Inst> =
        std::iter::successors(Some(first), |&inst| body.next_inst_or_record(inst)).collect();
    let tail = editor.insert_block(body.next_block(head));
    for inst in moved {
        editor.move_inst(inst, Place::EndOf(tail));
    }
    rename_in_phis(editor, head, tail);
    jump(editor, head, tail, location);
    tail
}

/// Makes `predecessors` reach `block` through a new block; `None` if an edge cannot be changed.
pub fn split_predecessors(
    editor: &mut Editor<'_>,
    block: Block,
    predecessors: &[Block],
) -> Option<Block> {
    let body = editor.body();
    if predecessors
        .iter()
        .any(|&from| !can_redirect(body, from, block))
    {
        return None;
    }
    match body
        .first_non_phi(block)
        .filter(|&first| body.opcode(first).is_exception_pad())
    {
        None => interpose(editor, block, &[predecessors]).pop(),
        Some(pad) if body.opcode(pad) == Opcode::LandingPad => {
            Some(split_landing_pad(editor, pad, predecessors))
        }
        Some(_) => None,
    }
}

/// [`split_predecessors`] for each of `groups`, which share no block, with one walk over the phis of
/// `block`. That must not be a pad.
pub(crate) fn split_groups_of_predecessors(
    editor: &mut Editor<'_>,
    block: Block,
    groups: &[Vec<Block>],
) -> Vec<Option<Block>> {
    let body = editor.body();
    let can_split = |group: &&Vec<Block>| group.iter().all(|&from| can_redirect(body, from, block));
    let verdicts = Vec::from_iter(groups.iter().map(|group| can_split(&group)));
    let chosen = Vec::from_iter(groups.iter().filter(can_split).map(Vec::as_slice));
    let mut made = interpose(editor, block, &chosen).into_iter();
    let next = |is_chosen: bool| is_chosen.then(|| made.next()).flatten();
    verdicts.into_iter().map(next).collect()
}

/// Appends `block` to its only predecessor, if that only jumps to it. Says whether it did.
pub fn merge_into_predecessor(editor: &mut Editor<'_>, block: Block) -> bool {
    let body = editor.body();
    let [into] = body.predecessors(block).take(2).collect::<Vec<_>>()[..] else {
        return false;
    };
    let branch = body
        .terminator(into)
        .expect("a predecessor has a terminator");
    let is_jump = body.opcode(branch) == Opcode::Br && body.operands(branch).len() == 1;
    let phis: Vec<Inst> = body.phis(block).collect();
    let has_one_other_value =
        |&phi: &Inst| matches!(body.operands(phi), &[value, _] if value != phi.into());
    if !is_jump
        || into == block
        || body.address_key(block).is_some()
        || !phis.iter().all(has_one_other_value)
    {
        return false;
    }
    for phi in phis {
        editor.replace_all_uses(phi.into(), editor.body().operands(phi)[0]);
        editor.erase(phi);
    }
    editor.erase(branch);
    for inst in editor.body().insts_and_records(block).collect::<Vec<_>>() {
        editor.move_inst(inst, Place::EndOf(into));
    }
    rename_in_phis(editor, block, into);
    editor.erase_block(block);
    true
}

/// Erases blocks and their entries in phis. The error is an instruction elsewhere that needs them.
pub fn erase_blocks(editor: &mut Editor<'_>, blocks: &[Block]) -> Result<(), Inst> {
    let body = editor.body();
    let doomed: FxHashSet<Block> = blocks.iter().copied().collect();
    let is_doomed = |value: Value| {
        value
            .as_block()
            .is_some_and(|block| doomed.contains(&block))
    };
    let mut phis = Vec::new();
    for &block in blocks {
        let defined = body.insts(block).map(Value::from).chain([block.into()]);
        for Use { user, index } in defined.flat_map(|value| body.uses(value)) {
            let place = body.block_of(user);
            if place == block || doomed.contains(&place) {
                continue;
            }
            if body.opcode(user) != Opcode::Phi || !is_doomed(body.operands(user)[index | 1]) {
                return Err(user);
            }
            phis.push(user);
        }
    }
    phis.sort_unstable();
    phis.dedup();
    for phi in phis {
        let entries = editor.body().operands(phi).chunks_exact(2);
        let kept: Vec<Value> = entries
            .filter(|entry| !is_doomed(entry[1]))
            .flatten()
            .copied()
            .collect();
        editor.set_operands(phi, &kept);
    }
    for &block in blocks {
        if editor.body().contains(block.into()) {
            editor.erase_block(block);
        }
    }
    Ok(())
}

/// The targets of an `indirectbr`, and the indirect ones of a `callbr`, are reached by address.
fn can_redirect(body: &Body, from: Block, to: Block) -> bool {
    body.terminator(from)
        .is_some_and(|terminator| match body.opcode(terminator) {
            Opcode::IndirectBr => false,
            Opcode::CallBr => !body.targets(terminator).skip(1).any(|target| target == to),
            _ => true,
        })
}

/// Gives each of `groups`, which share no block, a new block on its way to `block`.
fn interpose(editor: &mut Editor<'_>, block: Block, groups: &[&[Block]]) -> Vec<Block> {
    let positions: FxHashMap<Block, usize> = (groups.iter().zip(0..))
        .flat_map(|(group, position)| group.iter().map(move |&from| (from, position)))
        .collect();
    let made = Vec::from_iter(groups.iter().map(|_| editor.insert_block(Some(block))));
    let mut locations = vec![None; groups.len()];
    for edge in Vec::from_iter(editor.body().uses(block.into())) {
        let body = editor.body();
        if body.opcode(edge.user).is_terminator()
            && let Some(&position) = positions.get(&body.block_of(edge.user))
        {
            locations[position].get_or_insert(body.inst(edge.user).location);
            editor.set_operand(edge, made[position].into());
        }
    }
    for phi in Vec::from_iter(editor.body().phis(block)) {
        let (mut moved, mut kept) = (vec![Vec::new(); groups.len()], Vec::new());
        for entry in editor.body().incoming(phi) {
            let position = positions.get(&entry.1);
            position.map_or(&mut kept, |&it| &mut moved[it]).push(entry);
        }
        for (moved, &between) in moved.into_iter().zip(&made) {
            let Some(&(mut value, _)) = moved.first() else {
                continue;
            };
            if moved.iter().any(|&(other, _)| other != value) {
                let data = *editor.body().inst(phi);
                value = editor
                    .insert(Place::EndOf(between), data, &phi_operands(moved))
                    .into();
            }
            kept.push((value, between));
        }
        editor.set_operands(phi, &phi_operands(kept));
    }
    for (&between, location) in made.iter().zip(locations) {
        jump(editor, between, block, location.flatten());
    }
    made
}

/// A block that is unwound to starts with its pad, so each group of predecessors gets a block with
/// a copy of the pad, and a phi of the copies takes its place.
fn split_landing_pad(editor: &mut Editor<'_>, pad: Inst, predecessors: &[Block]) -> Block {
    let body = editor.body();
    let (block, data, clauses) = (
        body.block_of(pad),
        *body.inst(pad),
        body.operands(pad).to_vec(),
    );
    let others: Vec<Block> = body
        .predecessors(block)
        .filter(|from| !predecessors.contains(from))
        .collect();
    let mut copies = Vec::new();
    for group in [predecessors, &others]
        .into_iter()
        .filter(|group| !group.is_empty())
    {
        let between = interpose(editor, block, &[group])[0];
        let end = editor.body().terminator(between).expect("it was just made");
        copies.push((
            editor.insert(Place::Before(end), data, &clauses).into(),
            between,
        ));
    }
    let (mut replacement, first_block) = copies[0];
    if copies.len() > 1 && editor.body().uses_and_records(pad.into()).next().is_some() {
        let phi = InstData::new(Opcode::Phi, data.ty);
        replacement = editor
            .insert(Place::Before(pad), phi, &phi_operands(copies))
            .into();
    }
    let name = editor
        .body()
        .local_name(pad.into())
        .map(|name| name.to_vec());
    editor.replace_all_uses(pad.into(), replacement);
    editor.erase(pad);
    editor.set_name(replacement, &name.unwrap_or_default());
    first_block
}

fn phi_operands(entries: Vec<(Value, Block)>) -> Vec<Value> {
    entries
        .into_iter()
        .flat_map(|(value, from)| [value, from.into()])
        .collect()
}

fn rename_in_phis(editor: &mut Editor<'_>, old: Block, new: Block) {
    let body = editor.body();
    let entries: Vec<Use> = body
        .uses(old.into())
        .filter(|used| body.opcode(used.user) == Opcode::Phi)
        .collect();
    for entry in entries {
        editor.set_operand(entry, new.into());
    }
}

fn jump(editor: &mut Editor<'_>, from: Block, to: Block, location: Option<MdNode>) {
    let data = InstData {
        location,
        ..InstData::new(Opcode::Br, Type::VOID)
    };
    editor.insert(Place::EndOf(from), data, &[to.into()]);
}
