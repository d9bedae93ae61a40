//! Giving every loop a preheader, exits of its own, and one latch.
//!
//! Each of the three steps plans its edits for all loops before it makes any, since an edit makes
//! the host recompute the loops.

use passloom_sdk::prelude::*;

/// A block, and those of its predecessors that are to reach it through a new one.
type Gathering = (Block, Vec<Block>);

/// Gives every loop a preheader, exit blocks that only it leads to, and a single latch.
#[pass]
fn loop_simplify(function: Function) {
    let loops = function.loops();
    let lacking = loops.iter().filter(|each| each.preheader().is_none());
    for (header, entering) in lacking
        .map(|each| (each.header(), each.entering_blocks()))
        .collect::<Vec<_>>()
    {
        report(
            header.gather("preheader", &entering),
            header,
            "preheader",
            "preheaders-added",
        );
    }
    if loops.is_empty() {
        return;
    }
    for (exit, exiting) in function
        .blocks()
        .into_iter()
        .flat_map(shared_exits)
        .collect::<Vec<_>>()
    {
        report(
            exit.split_predecessors(&exiting)
                .map(|new| new.named_after(exit, "loopexit")),
            exit,
            "dedicated exit",
            "exits-added",
        );
    }
    let latches: Vec<Gathering> = function
        .loops()
        .into_iter()
        .map(|each| (each.header(), each.latches()))
        .collect();
    for (header, latches) in latches.into_iter().filter(|(_, latches)| latches.len() > 1) {
        report(
            merge_latches(header, &latches),
            header,
            "single latch",
            "latches-merged",
        );
    }
}

/// The predecessors that leave a loop for `exit`, loop by loop, unless they are all that it has.
fn shared_exits(exit: Block) -> Vec<Gathering> {
    let predecessors = exit.distinct_predecessors();
    let mut groups: Vec<(Loop, Vec<Block>)> = Vec::new();
    for &from in &predecessors {
        let Some(left) = from
            .innermost_loop()
            .filter(|around| !around.contains(exit))
        else {
            continue;
        };
        match groups.iter_mut().rfind(|(other, _)| *other == left) {
            Some((_, group)) => group.push(from),
            None => groups.push((left, vec![from])),
        }
    }
    groups.retain(|(_, group)| group.len() < predecessors.len());
    // Splitting a landing pad regroups all its other predecessors too.
    groups.truncate(if exit.is_exception_pad() {
        1
    } else {
        groups.len()
    });
    groups.into_iter().map(|(_, group)| (exit, group)).collect()
}

/// What `!llvm.loop` says holds for the loop only if all its latches say so.
fn merge_latches(header: Block, latches: &[Block]) -> Option<Block> {
    let id_of = |latch: &Block| latch.terminator().attachment("llvm.loop");
    let id = id_of(&latches[0]).filter(|&id| latches.iter().all(|latch| id_of(latch) == Some(id)));
    let merged = header.gather("backedge", latches)?;
    merged.move_before(latches[latches.len() - 1].next());
    if id.is_some() {
        latches
            .iter()
            .for_each(|latch| latch.terminator().set_attachment("llvm.loop", None));
        merged.terminator().set_attachment("llvm.loop", id);
    }
    Some(merged)
}

fn report(made: Option<Block>, at: Block, what: &str, statistic: &str) {
    if made.is_some() {
        remark!(Passed, "Simplified", at, "made a {what} before {at}");
        count(statistic);
    } else {
        remark!(
            Missed,
            "FixedEdge",
            at,
            "no {what} can be made before {at}: an edge to it cannot be changed"
        );
    }
}
