//! Questions about a region: some blocks of one function. A block that is listed again is ignored.

use crate::{Block, Opcode, Value};

records! {
    /// An edge of the control flow.
    pub struct Edge {
        /// The block that it leaves.
        pub from: Block,
        /// The block that it leads to.
        pub to: Block,
    }
}

slots! {
    /// The instructions of the blocks, block by block: all, or those with one of some opcodes.
    fn region_instructions(blocks: Vec<Block>, opcodes: Option<Vec<Opcode>>) -> Vec<Value>;
    /// The arguments and outside instructions that the blocks use, in the order of their first uses.
    fn region_inputs(blocks: Vec<Block>) -> Vec<Value>;
    /// The instructions of the blocks that are used outside them, in order.
    fn region_outputs(blocks: Vec<Block>) -> Vec<Value>;
    /// The edges that come into the blocks from outside.
    fn region_entries(blocks: Vec<Block>) -> Vec<Edge>;
    /// The outside blocks that the blocks go to, in the order of the first edges to them.
    fn region_exits(blocks: Vec<Block>) -> Vec<Block>;
}
