//! Dominance: one block dominates another if it lies on every path from the entry to that one.
//!
//! No path leads to an unreachable block, so, as in LLVM, everything dominates it.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use passloom_ir::{Block, Body, Inst, Opcode, Use, Value};

use super::Cfg;
use super::lengauer_tarjan::immediate_dominators;
use super::tree::BlockTree;

/// The dominator tree of the reachable blocks.
#[derive(Debug, PartialEq, Eq)]
pub struct DominatorTree {
    cfg: Arc<Cfg>,
    tree: BlockTree,
    /// For each block, the source of the one edge by which it is first reached, if there is one.
    sole_entries: Vec<Option<Block>>,
}

impl DominatorTree {
    /// The tree of `cfg`.
    pub fn new(cfg: Arc<Cfg>) -> Self {
        let mut numbers = vec![None; cfg.block_bound()];
        for (number, (block, _)) in (0u32..).zip(&cfg.preorder) {
            numbers[block.index()] = Some(number);
        }
        let block_of = |number: u32| cfg.preorder[number as usize].0;
        let dominators = immediate_dominators(cfg.preorder.iter().map(|entry| entry.1), |number| {
            let predecessors = cfg.predecessors(block_of(number));
            predecessors
                .iter()
                .filter_map(|block| numbers[block.index()])
        });
        let parent_of = |block: Block| {
            let number = numbers[block.index()].filter(|&number| number != 0)?;
            Some(block_of(dominators[number as usize]))
        };
        let order = cfg.reverse_postorder();
        let members: Vec<_> = order
            .iter()
            .map(|&block| (block, parent_of(block)))
            .collect();
        let tree = BlockTree::new(cfg.block_bound(), &members);

        let mut sole_entries = vec![None; cfg.block_bound()];
        for &block in order {
            let predecessors = cfg.predecessors(block).iter().copied();
            let mut entries = predecessors.filter(|&from| !tree.is_above(block, from));
            sole_entries[block.index()] = entries.next().filter(|_| entries.next().is_none());
        }
        Self {
            cfg,
            tree,
            sole_entries,
        }
    }

    /// The graph that the tree was built from.
    #[inline]
    pub fn cfg(&self) -> &Arc<Cfg> {
        &self.cfg
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.tree.has(block)
    }

    /// The immediate dominator; `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.tree.parent(block)
    }

    /// The blocks that `block` dominates immediately, in reverse postorder.
    #[inline]
    pub fn children(&self, block: Block) -> &[Block] {
        self.tree.children(block)
    }

    /// How many blocks strictly dominate a reachable block.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.tree.depth(block)
    }

    /// The reachable blocks, each directly followed by those that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.tree.preorder
    }

    /// The reachable blocks that `block` dominates, itself first.
    pub fn dominated_by(&self, block: Block) -> &[Block] {
        self.tree.subtree(block)
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.tree.is_above(dominator, block)
    }

    /// Whether `dominator` dominates `block` and is another block.
    #[inline]
    pub fn strictly_dominates(&self, dominator: Block, block: Block) -> bool {
        dominator != block && self.dominates(dominator, block)
    }

    /// The nearest block that dominates both; `None` if either is unreachable.
    pub fn nearest_common_dominator(&self, first: Block, second: Block) -> Option<Block> {
        self.tree.common_ancestor(first, second)
    }

    /// The source of the edge into `block` that dominates it, if one does. All other edges into it
    /// then come from blocks that it dominates.
    #[inline]
    pub fn sole_entry(&self, block: Block) -> Option<Block> {
        self.sole_entries.get(block.index()).copied().flatten()
    }

    /// Whether every path to `block` takes the edge `from` → `to`. If two edges join those blocks,
    /// neither dominates anything.
    #[inline]
    pub fn edge_dominates(&self, (from, to): (Block, Block), block: Block) -> bool {
        !self.is_reachable(block) || self.sole_entry(to) == Some(from) && self.dominates(to, block)
    }

    /// Whether every path to `inst` passes another instruction, `dominator`, first.
    #[inline]
    pub fn inst_dominates(&self, body: &Body, dominator: Inst, inst: Inst) -> bool {
        let (above, below) = (body.block_of(dominator), body.block_of(inst));
        if above == below {
            body.comes_before(dominator, inst) || !self.is_reachable(below)
        } else {
            self.dominates(above, below)
        }
    }

    /// Whether an instruction placed just before `at` could use `value`. The result of an `invoke`
    /// exists only along its normal edge, and that of a `callbr` along all of its edges.
    #[inline]
    pub fn is_available_at(&self, body: &Body, value: Value, at: Inst) -> bool {
        let Some(definition) = value.as_inst() else {
            return true;
        };
        match normal_edge(body, definition) {
            Some(edge) => self.edge_dominates(edge, body.block_of(at)),
            None => self.inst_dominates(body, definition, at),
        }
    }

    /// Whether `value` exists wherever control takes the edge `from` → `to`.
    #[inline]
    pub fn is_available_on_edge(
        &self,
        body: &Body,
        value: Value,
        (from, to): (Block, Block),
    ) -> bool {
        let Some(definition) = value.as_inst() else {
            return true;
        };
        match normal_edge(body, definition) {
            Some(edge) => edge == (from, to) || self.edge_dominates(edge, from),
            None => self.dominates(body.block_of(definition), from),
        }
    }

    /// Whether `value` may be the operand `used`. A phi uses its operands on its incoming edges.
    #[inline]
    pub fn dominates_use(&self, body: &Body, value: Value, used: Use) -> bool {
        if body.opcode(used.user) == Opcode::Phi
            && let Some(from) = body.operands(used.user)[used.index | 1].as_block()
        {
            return self.is_available_on_edge(body, value, (from, body.block_of(used.user)));
        }
        self.is_available_at(body, value, used.user)
    }
}

#[inline]
fn normal_edge(body: &Body, inst: Inst) -> Option<(Block, Block)> {
    if body.opcode(inst) != Opcode::Invoke {
        return None;
    }
    Some((body.block_of(inst), body.targets(inst).nth_back(1)?))
}
