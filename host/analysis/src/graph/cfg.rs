//! The control-flow graph, with a depth-first search from the entry.

use cranelift_entity::EntityRef;
use passloom_ir::{Block, Body};

use super::Lists;

/// The edges between the blocks of a function.
#[derive(Debug, PartialEq, Eq)]
pub struct Cfg {
    successors: Lists<Block>,
    predecessors: Lists<Block>,
    reverse_postorder: Vec<Block>,
    /// Each block's place in `reverse_postorder`, or `UNREACHABLE`.
    positions: Vec<u32>,
    /// The reachable blocks as the search met them, each with its parent's place in this list.
    pub(super) preorder: Vec<(Block, u32)>,
}

const UNREACHABLE: u32 = u32::MAX;

impl Cfg {
    /// The graph of `body`.
    pub fn new(body: &Body) -> Self {
        // Not the body's own bound: that also grows with blocks that came and went.
        let bound = body
            .blocks()
            .map(|block| block.index() + 1)
            .max()
            .unwrap_or(0);
        let mut edges = Vec::with_capacity(2 * bound);
        for from in body.blocks() {
            let targets = body.successors(from).filter(|&to| body.contains(to.into()));
            edges.extend(targets.map(|to| (from, to)));
        }
        let mut cfg = Self {
            successors: Lists::group(bound, edges.iter().map(|&(from, to)| (from.index(), to))),
            predecessors: Lists::group(bound, edges.iter().map(|&(from, to)| (to.index(), from))),
            reverse_postorder: Vec::with_capacity(bound),
            positions: vec![UNREACHABLE; bound],
            preorder: Vec::with_capacity(bound),
        };
        if let Some(entry) = body.blocks().next() {
            cfg.search(entry);
        }
        cfg
    }

    /// Where `block` may go: once for each edge, in operand order.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.get(block.index())
    }

    /// The blocks that may go to `block`, reachable or not: once for each edge, in layout order.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    /// The reachable blocks. Each comes before its successors, but for edges that close a cycle.
    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The place of a reachable block in [`Cfg::reverse_postorder`].
    #[inline]
    pub fn position(&self, block: Block) -> Option<usize> {
        let position = *self.positions.get(block.index())?;
        (position != UNREACHABLE).then_some(position as usize)
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position(block).is_some()
    }

    /// One more than the highest id of a block in the graph.
    pub(crate) fn block_bound(&self) -> usize {
        self.positions.len()
    }

    fn search(&mut self, entry: Block) {
        self.positions[entry.index()] = 0;
        self.preorder.push((entry, 0));
        let mut path = vec![(entry, 0, self.successors.get(entry.index()).iter())];
        while let Some((block, number, rest)) = path.last_mut() {
            match rest.find(|next| self.positions[next.index()] == UNREACHABLE) {
                Some(&next) => {
                    self.positions[next.index()] = 0;
                    self.preorder.push((next, *number));
                    let number = self.preorder.len() as u32 - 1;
                    path.push((next, number, self.successors.get(next.index()).iter()));
                }
                None => {
                    self.reverse_postorder.push(*block);
                    path.pop();
                }
            }
        }
        self.reverse_postorder.reverse();
        for (position, block) in self.reverse_postorder.iter().enumerate() {
            self.positions[block.index()] = position as u32;
        }
    }
}
