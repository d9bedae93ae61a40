//! Post-dominators, dominance frontiers and irreducible cycles.
//!
//! A function's ends are its blocks without successors, and one block of each endless loop.

use crate::{Block, Loop, Value};

slots! {
    /// Whether every path from `earlier` to an end of the function goes through `later`.
    fn block_post_dominates(later: Block, earlier: Block) -> bool;
    /// The closest strict post-dominator of a reachable block, if it has one.
    fn immediate_post_dominator(block: Block) -> Option<Block>;
    /// The blocks whose immediate post-dominator this is.
    fn post_dominator_children(block: Block) -> Vec<Block>;
    /// The closest block that post-dominates both, if there is one.
    fn common_post_dominator(first: Block, second: Block) -> Option<Block>;
    /// Whether every path from the entry to `block` takes the edge from `from` to `to`. If two edges
    /// join those blocks, neither dominates anything.
    fn edge_dominates(from: Block, to: Block, block: Block) -> bool;
    /// The blocks at which a block's dominance ends, in reverse postorder.
    fn dominance_frontier(block: Block) -> Vec<Block>;
    /// Where a variable that these blocks of one function assign may need a phi, in reverse postorder.
    fn iterated_dominance_frontier(blocks: Vec<Block>) -> Vec<Block>;
    /// Whether a function has a reachable cycle with several entries, which is not a loop.
    fn function_is_irreducible(function: Value) -> bool;
    /// Whether such a cycle lies inside a loop.
    fn loop_has_irreducible_cycle(of: Loop) -> bool;
}
