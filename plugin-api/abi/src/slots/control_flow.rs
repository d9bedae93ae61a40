//! Dominators and loops. Answers are about the function as it is now: the host caches them, and
//! recomputes them after control flow has changed.

use crate::{Block, Loop, Value};

slots! {
    /// The blocks that the entry can reach, each before its successors but for back edges.
    fn reverse_postorder(function: Value) -> Vec<Block>;
    /// Whether the entry can reach a block.
    fn is_reachable(block: Block) -> bool;
    /// The closest strict dominator of a reachable block other than the entry.
    fn immediate_dominator(block: Block) -> Option<Block>;
    /// The blocks whose immediate dominator this is.
    fn dominator_children(block: Block) -> Vec<Block>;
    /// Whether every path from the entry to `later` goes through `earlier`.
    fn block_dominates(earlier: Block, later: Block) -> bool;
    /// Whether a value is available just before an instruction.
    fn value_dominates(value: Value, instruction: Value) -> bool;
    /// The closest block that dominates both, if both are reachable.
    fn common_dominator(first: Block, second: Block) -> Option<Block>;

    /// Every loop of a function, inner ones before those around them. A loop goes by its header,
    /// so its handle is good for as long as that block heads a loop.
    fn function_loops(function: Value) -> Vec<Loop>;
    /// The innermost loop that has a block.
    fn block_loop(block: Block) -> Option<Loop>;
    /// The block through which a loop is entered.
    fn loop_header(of: Loop) -> Block;
    /// The blocks of a loop and of the loops in it, the header first.
    fn loop_blocks(of: Loop) -> Vec<Block>;
    /// Whether a block is in a loop, or in a loop in it.
    fn loop_contains(of: Loop, block: Block) -> bool;
    /// The blocks of a loop that go to its header.
    fn loop_latches(of: Loop) -> Vec<Block>;
    /// The only block outside a loop that goes to its header, if it goes nowhere else.
    fn loop_preheader(of: Loop) -> Option<Block>;
    /// The blocks of a loop that may leave it.
    fn loop_exiting_blocks(of: Loop) -> Vec<Block>;
    /// The blocks outside a loop that it may go to.
    fn loop_exit_blocks(of: Loop) -> Vec<Block>;
    /// The loop just around a loop.
    fn loop_parent(of: Loop) -> Option<Loop>;
    /// The loops just inside a loop.
    fn loop_children(of: Loop) -> Vec<Loop>;
    /// How many loops a loop is in, itself included.
    fn loop_depth(of: Loop) -> u32;
}
