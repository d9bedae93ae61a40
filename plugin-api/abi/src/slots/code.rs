//! Walking functions and blocks. A list is a snapshot, so a pass may edit while it walks one.

use crate::{Block, Value};

slots! {
    /// The arguments of a function; none for a declaration.
    fn function_arguments(function: Value) -> Vec<Value>;
    /// The position of an argument among its function's.
    fn argument_index(value: Value) -> Option<u32>;
    /// The blocks of a function, in the order that they are written.
    fn function_blocks(function: Value) -> Vec<Block>;
    /// The first block of a function; null for a declaration.
    fn entry_block(function: Value) -> Option<Block>;
    /// Every instruction of a function, block by block.
    fn function_instructions(function: Value) -> Vec<Value>;

    /// Whether a block has not been erased. Only this call takes one that has.
    fn block_is_alive(block: Block) -> bool;
    /// The function that has a block.
    fn block_function(block: Block) -> Value;
    /// The name of a block; empty if it goes by number.
    fn block_name(block: Block) -> Vec<u8>;
    /// A block as the IR spells it where it is used, such as `%5`.
    fn block_text(block: Block) -> String;
    /// The block that is written after this one.
    fn next_block(block: Block) -> Option<Block>;
    /// The instructions of a block, in order.
    fn block_instructions(block: Block) -> Vec<Value>;
    /// The phis at the top of a block.
    fn block_phis(block: Block) -> Vec<Value>;
    /// The first instruction of a block that is not a phi.
    fn first_non_phi(block: Block) -> Option<Value>;
    /// The terminator of a block, unless it has none yet.
    fn block_terminator(block: Block) -> Option<Value>;
    /// The blocks that a block may go to, once for each edge, in the order that they are written.
    fn block_successors(block: Block) -> Vec<Block>;
    /// The blocks that may go to a block, once for each edge.
    fn block_predecessors(block: Block) -> Vec<Block>;
    /// Whether a `blockaddress` names the block.
    fn block_address_is_taken(block: Block) -> bool;

    /// The block that has an instruction.
    fn instruction_block(instruction: Value) -> Block;
    /// The instruction after this one in its block.
    fn next_instruction(instruction: Value) -> Option<Value>;
    /// The instruction before this one in its block.
    fn previous_instruction(instruction: Value) -> Option<Value>;
    /// Whether `first` is strictly earlier than `second`, which must be in the same block.
    fn comes_before(first: Value, second: Value) -> bool;
}
