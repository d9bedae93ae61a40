//! Dominance frontiers: where a block's dominance ends, and so where its definitions need phis.
//!
//! They are found as in Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm" (2001), in
//! time proportional to their size.

use cranelift_entity::EntityRef;
use passloom_ir::Block;
use rustc_hash::FxHashSet;

use super::{DominatorTree, Lists};

/// The dominance frontier of each reachable block.
#[derive(Debug, PartialEq, Eq)]
pub struct Frontiers {
    lists: Lists<Block>,
}

impl Frontiers {
    /// The frontiers in `dominators`.
    pub fn new(dominators: &DominatorTree) -> Self {
        let cfg = dominators.cfg();
        let mut entries = Vec::new();
        let mut latest = vec![None; cfg.block_bound()];
        for &join in cfg.reverse_postorder() {
            for &from in cfg
                .predecessors(join)
                .iter()
                .filter(|&&from| cfg.is_reachable(from))
            {
                let mut runner = Some(from);
                while let Some(block) = runner
                    && runner != dominators.idom(join)
                    && latest[block.index()].replace(join) != Some(join)
                {
                    entries.push((block.index(), join));
                    runner = dominators.idom(block);
                }
            }
        }
        Self {
            lists: Lists::group(cfg.block_bound(), entries.iter().copied()),
        }
    }

    /// The blocks that `block` does not strictly dominate although it dominates a predecessor of
    /// theirs, in reverse postorder.
    pub fn of(&self, block: Block) -> &[Block] {
        self.lists.get(block.index())
    }

    /// The iterated frontier: where a variable that `blocks` assign may need a phi. The order
    /// follows from that of `blocks`.
    pub fn iterated(&self, blocks: &[Block]) -> Vec<Block> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut next = 0;
        while let Some(&block) = blocks.get(next).or_else(|| found.get(next - blocks.len())) {
            found.extend(self.of(block).iter().filter(|&&join| seen.insert(join)));
            next += 1;
        }
        found
    }
}
