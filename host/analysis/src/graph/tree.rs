//! A forest of blocks that answers questions about ancestors quickly.
//!
//! Each subtree is an interval of the preorder. Common ancestors are found in logarithmic time with
//! the skew-binary jump pointers of Myers, "An applicative random-access stack" (1983).

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use passloom_ir::Block;

use super::Lists;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct BlockTree {
    nodes: Vec<Node>,
    children: Lists<Block>,
    pub(super) preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Node {
    parent: PackedOption<Block>,
    /// Some ancestor, or the root itself.
    jump: PackedOption<Block>,
    depth: u32,
    /// The place in the preorder.
    start: u32,
    /// How many blocks the subtree has; 0 for a block that is not in the forest.
    size: u32,
}

impl BlockTree {
    /// The forest of `members`, each of which comes with its parent and after it.
    pub(super) fn new(bound: usize, members: &[(Block, Option<Block>)]) -> Self {
        let mut nodes = vec![Node::default(); bound];
        for &(block, parent) in members.iter().rev() {
            nodes[block.index()].size += 1;
            if let Some(parent) = parent {
                nodes[parent.index()].size += nodes[block.index()].size;
            }
        }
        // Where the next child of each block starts, and in the last place the next root.
        let mut cursors = vec![0; bound + 1];
        let mut preorder: Vec<Block> = members.iter().map(|member| member.0).collect();
        for &(block, parent) in members {
            let size = nodes[block.index()].size;
            let cursor = &mut cursors[parent.map_or(bound, Block::index)];
            let start = std::mem::replace(cursor, *cursor + size);
            cursors[block.index()] = start + 1;
            preorder[start as usize] = block;
            let (depth, jump) = parent.map_or((0, block.into()), |parent| {
                let jump_of = |node: Node| nodes[node.jump.unwrap().index()];
                let above = nodes[parent.index()];
                let once = jump_of(above);
                let are_equal = above.depth - once.depth == once.depth - jump_of(once).depth;
                (
                    above.depth + 1,
                    if are_equal { once.jump } else { parent.into() },
                )
            });
            nodes[block.index()] = Node {
                parent: parent.into(),
                jump,
                depth,
                start,
                size,
            };
        }
        let edges = members
            .iter()
            .filter_map(|&(block, parent)| Some((parent?.index(), block)));
        Self {
            nodes,
            children: Lists::group(bound, edges),
            preorder,
        }
    }

    #[inline]
    pub(super) fn has(&self, block: Block) -> bool {
        self.node(block).size != 0
    }

    #[inline]
    pub(super) fn parent(&self, block: Block) -> Option<Block> {
        self.node(block).parent.expand()
    }

    #[inline]
    pub(super) fn children(&self, block: Block) -> &[Block] {
        self.children.get(block.index())
    }

    #[inline]
    pub(super) fn depth(&self, block: Block) -> u32 {
        self.node(block).depth
    }

    /// `block` and all below it, in preorder.
    pub(super) fn subtree(&self, block: Block) -> &[Block] {
        let node = self.node(block);
        &self.preorder[node.start as usize..][..node.size as usize]
    }

    /// Whether `below` is `above` or under it. Everything is above a block outside the forest.
    #[inline]
    pub(super) fn is_above(&self, above: Block, below: Block) -> bool {
        let (above, below) = (self.node(above), self.node(below));
        below.size == 0 || below.start.wrapping_sub(above.start) < above.size
    }

    /// The lowest block above both, if they are in one tree.
    pub(super) fn common_ancestor(&self, mut first: Block, second: Block) -> Option<Block> {
        if !self.has(first) || !self.has(second) {
            return None;
        }
        while !self.is_above(first, second) {
            let node = self.node(first);
            let (parent, jump) = (node.parent.expand()?, node.jump.expand()?);
            first = if self.is_above(jump, second) {
                parent
            } else {
                jump
            };
        }
        Some(first)
    }

    #[inline]
    fn node(&self, block: Block) -> Node {
        self.nodes.get(block.index()).copied().unwrap_or_default()
    }
}
