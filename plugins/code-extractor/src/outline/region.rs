//! A set of blocks, and what crosses its edge.

use std::collections::HashSet;

use passloom_sdk::prelude::*;

/// Blocks of one function. Control should enter only at the first.
pub struct Region {
    blocks: Vec<Block>,
    members: HashSet<Block>,
    /// Stack slots of the function that only the region needs, and that move with it.
    own_slots: Vec<Inst>,
}

impl Region {
    /// The region of these blocks, of which the first is the header.
    pub fn new(blocks: Vec<Block>) -> Self {
        Self {
            members: blocks.iter().copied().collect(),
            blocks,
            own_slots: Vec::new(),
        }
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    /// Whether a value is an instruction in the region.
    pub fn defines(&self, value: Value) -> bool {
        value
            .as_inst()
            .is_some_and(|inst| self.contains(inst.block()))
    }

    pub fn instructions(&self) -> Vec<Inst> {
        self.blocks
            .iter()
            .flat_map(|block| block.instructions())
            .collect()
    }

    /// How many instructions it has, without lifetime markers.
    pub fn size(&self) -> usize {
        self.instructions()
            .into_iter()
            .filter(|inst| !inst.is(Property::LifetimeMarker))
            .count()
    }

    /// The blocks outside it that it goes to, each once.
    pub fn exits(&self) -> Vec<Block> {
        let mut seen = HashSet::new();
        let successors = self.blocks.iter().flat_map(|block| block.successors());
        successors
            .filter(|&next| !self.contains(next) && seen.insert(next))
            .collect()
    }

    /// The arguments and outside instructions that it uses, each once.
    pub fn inputs(&self) -> Vec<Value> {
        let mut seen: HashSet<Value> = self.own_slots.iter().map(|&slot| slot.into()).collect();
        let instructions = self.instructions();
        seen.extend(instructions.iter().map(|&inst| Value::from(inst)));
        let operands = instructions.into_iter().flat_map(|inst| inst.operands());
        operands
            .filter(|&operand| seen.insert(operand) && operand.owner().is_some())
            .collect()
    }

    /// Its instructions that are used outside it.
    pub fn outputs(&self) -> Vec<Inst> {
        let mut instructions = self.instructions();
        let members: HashSet<Value> = instructions.iter().map(|&inst| inst.into()).collect();
        instructions.retain(|inst| inst.uses().iter().any(|used| !members.contains(&used.user)));
        instructions
    }

    pub fn own_slots(&self) -> &[Inst] {
        &self.own_slots
    }

    /// Lets a static `alloca` from outside move with the region. Nothing else may use it, and
    /// neither its content nor its address may matter once the region is left.
    pub fn adopt_slot(&mut self, slot: Inst) {
        self.own_slots.push(slot);
    }

    pub(super) fn add_block(&mut self, block: Block) {
        self.members.insert(block);
        self.blocks.push(block);
    }

    pub(super) fn replace_header(&mut self, header: Block) {
        self.members
            .remove(&std::mem::replace(&mut self.blocks[0], header));
        self.members.insert(header);
    }
}
