//! Loop-simplify form: a preheader, exit blocks that only the loop leads to, and one latch.
//!
//! Each of the three steps plans its edits for all loops before it makes any, since an edit means
//! finding the loops again.

use passloom_analysis::Loop;
use passloom_ir::{Block, Body, Editor, MdNode, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Loops, name_after};
use crate::blocks::{split_groups_of_predecessors, split_predecessors};

/// What a simplified loop has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopPart {
    /// One block outside it that goes to its header, and nowhere else.
    Preheader,
    /// An exit block that only it leads to.
    DedicatedExit,
    /// One block inside it that goes to its header.
    Latch,
}

/// A part that a loop lacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simplification {
    /// Which.
    pub part: LoopPart,
    /// The header or exit block that it belongs before.
    pub before: Block,
    /// The new block, unless an edge cannot be changed.
    pub made: Option<Block>,
}

/// Puts loops in simplified form, as far as their edges can be changed.
pub fn simplify_loops(editor: &mut Editor<'_>, loops: &mut Loops) -> Vec<Simplification> {
    let mut report = Vec::new();
    let mut note = |part, before, made| report.push(Simplification { part, before, made });
    loops.refresh(editor);
    let lacking = loops
        .innermost_first()
        .into_iter()
        .filter(|&id| loops.forest.preheader(id).is_none());
    let entrances = Vec::from_iter(lacking.map(|id| {
        let header = loops.forest.header(id);
        let mut entering = distinct_predecessors(editor.body(), header);
        entering.retain(|&from| !loops.forest.contains(id, from));
        (header, entering)
    }));
    for (header, entering) in entrances {
        note(
            LoopPart::Preheader,
            header,
            gather(editor, header, "preheader", &entering),
        );
    }

    // Splitting a landing pad regroups all its other predecessors too, so it takes one turn for each loop.
    let mut is_unfinished = true;
    while std::mem::take(&mut is_unfinished) {
        loops.refresh(editor);
        let exits = match loops.outermost() {
            None => Vec::from_iter(editor.body().blocks()),
            Some(_) => {
                let exits = loops
                    .innermost_first()
                    .into_iter()
                    .flat_map(|id| loops.forest.exit_blocks(id));
                let mut seen = FxHashSet::default();
                exits.copied().filter(|&exit| seen.insert(exit)).collect()
            }
        };
        let shared = Vec::from_iter(
            exits
                .into_iter()
                .map(|exit| (exit, shared_exits(editor.body(), loops, exit))),
        );
        for (exit, groups) in shared {
            let blocks = match groups.first() {
                None => continue,
                Some(first) if is_pad(editor.body(), exit) => {
                    vec![split_predecessors(editor, exit, first)]
                }
                Some(_) => split_groups_of_predecessors(editor, exit, &groups),
            };
            for &made in &blocks {
                if let Some(made) = made {
                    name_after(editor, made, exit, "loopexit");
                    is_unfinished |= groups.len() > blocks.len() && loops.outermost.is_some();
                }
                note(LoopPart::DedicatedExit, exit, made);
            }
        }
    }

    loops.refresh(editor);
    for id in loops.innermost_first() {
        let (header, latches) = (loops.forest.header(id), loops.forest.latches(id));
        if latches.len() > 1 {
            note(
                LoopPart::Latch,
                header,
                merge_latches(editor, header, latches),
            );
        }
    }
    report
}

/// The predecessors that leave a loop for `exit`, loop by loop, unless they are all that it has.
fn shared_exits(body: &Body, loops: &Loops, exit: Block) -> Vec<Vec<Block>> {
    let left_by = |from| {
        let around = loops.forest.loop_of(from);
        around.filter(|&id| !loops.forest.contains(id, exit) && loops.includes(id))
    };
    if body.predecessors(exit).all(|from| left_by(from).is_none()) {
        return Vec::new();
    }
    let predecessors = distinct_predecessors(body, exit);
    let (mut groups, mut positions) = (
        Vec::<Vec<Block>>::new(),
        FxHashMap::<Loop, usize>::default(),
    );
    for &from in &predecessors {
        if let Some(left) = left_by(from) {
            let position = *positions.entry(left).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(from);
        }
    }
    groups.retain(|group| group.len() < predecessors.len());
    groups
}

/// What `!llvm.loop` says holds for the loop only if all its latches say so.
fn merge_latches(editor: &mut Editor<'_>, header: Block, latches: &[Block]) -> Option<Block> {
    let function = editor.function();
    let id_of = |&latch: &Block| function.attachment(function.terminator(latch)?, Symbol::LOOP);
    let id = id_of(&latches[0]).filter(|&id| latches.iter().all(|latch| id_of(latch) == Some(id)));
    let merged = gather(editor, header, "backedge", latches)?;
    editor.move_block(merged, editor.body().next_block(latches[latches.len() - 1]));
    if id.is_some() {
        latches
            .iter()
            .for_each(|&latch| set_loop_id(editor, latch, None));
        set_loop_id(editor, merged, id);
    }
    Some(merged)
}

fn set_loop_id(editor: &mut Editor<'_>, latch: Block, id: Option<MdNode>) {
    let (module, branch) = (editor.module(), editor.body().terminator(latch));
    editor.update(branch.expect("a latch has a terminator"), |data| {
        data.attachments = module.with_attachment(data.attachments, Symbol::LOOP, id);
    });
}

fn gather(
    editor: &mut Editor<'_>,
    header: Block,
    suffix: &str,
    predecessors: &[Block],
) -> Option<Block> {
    if is_pad(editor.body(), header) {
        return None;
    }
    let made = split_predecessors(editor, header, predecessors)?;
    name_after(editor, made, header, suffix);
    Some(made)
}

fn is_pad(body: &Body, block: Block) -> bool {
    body.first_non_phi(block)
        .is_some_and(|first| body.opcode(first).is_exception_pad())
}

fn distinct_predecessors(body: &Body, block: Block) -> Vec<Block> {
    let mut seen = FxHashSet::default();
    body.predecessors(block)
        .filter(|&from| seen.insert(from))
        .collect()
}
