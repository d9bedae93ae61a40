//! Post-dominance: one block post-dominates another if it lies on every path from that one to the
//! function's end.
//!
//! A block without successors is an end. So is one block of each part of the graph from which no end
//! can be reached, such as an endless loop. Blocks that the entry does not reach are left out.

use cranelift_entity::EntityRef;
use passloom_ir::Block;

use super::Cfg;
use super::lengauer_tarjan::immediate_dominators;
use super::tree::BlockTree;

/// The post-dominator forest of the reachable blocks.
#[derive(Debug, PartialEq, Eq)]
pub struct PostDominatorTree {
    tree: BlockTree,
    ends: Vec<Block>,
}

impl PostDominatorTree {
    /// The forest of `cfg`.
    pub fn new(cfg: &Cfg) -> Self {
        // Node 0 stands after all ends. The others are the blocks, as a backward search meets them.
        let mut numbers = vec![None; cfg.block_bound()];
        let (mut blocks, mut parents, mut ends) = (Vec::new(), vec![0], Vec::new());
        let order = cfg.reverse_postorder().iter();
        let true_ends = order
            .clone()
            .filter(|&&block| cfg.successors(block).is_empty());
        let mut pending = Vec::new();
        for &end in true_ends.chain(order.rev()) {
            pending.push((end, 0));
            while let Some((block, parent)) = pending.pop() {
                if numbers[block.index()].is_some() || !cfg.is_reachable(block) {
                    continue;
                }
                let number = parents.len() as u32;
                numbers[block.index()] = Some(number);
                blocks.push(block);
                parents.push(parent);
                if parent == 0 {
                    ends.push(block);
                }
                pending.extend(cfg.predecessors(block).iter().map(|&from| (from, number)));
            }
        }
        let block_of = |number: u32| number.checked_sub(1).map(|index| blocks[index as usize]);
        let dominators = immediate_dominators(parents.iter().copied(), |number| {
            let successors = cfg.successors(blocks[number as usize - 1]);
            successors.iter().filter_map(|block| numbers[block.index()])
        });
        let members = blocks.iter().zip(&dominators[1..]);
        let members: Vec<_> = members
            .map(|(&block, &above)| (block, block_of(above)))
            .collect();
        Self {
            tree: BlockTree::new(cfg.block_bound(), &members),
            ends,
        }
    }

    /// The blocks that count as the function's ends.
    pub fn ends(&self) -> &[Block] {
        &self.ends
    }

    /// The immediate post-dominator; `None` if paths from `block` share no other block.
    pub fn ipdom(&self, block: Block) -> Option<Block> {
        self.tree.parent(block)
    }

    /// The blocks that `block` post-dominates immediately.
    pub fn children(&self, block: Block) -> &[Block] {
        self.tree.children(block)
    }

    /// Whether every path from `block` to an end passes `dominator`. A block post-dominates itself,
    /// and everything post-dominates an unreachable block.
    pub fn post_dominates(&self, dominator: Block, block: Block) -> bool {
        self.tree.is_above(dominator, block)
    }

    /// The nearest block that post-dominates both, if there is one.
    pub fn nearest_common_post_dominator(&self, first: Block, second: Block) -> Option<Block> {
        self.tree.common_ancestor(first, second)
    }
}
