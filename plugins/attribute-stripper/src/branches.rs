//! What it takes to do without a conditional branch: the blocks behind it run unconditionally, and
//! where its paths join, selects choose what phis chose.

use std::collections::HashMap;

use passloom_sdk::prelude::*;

use crate::Options;
use crate::motion::{check_movable, check_speculatable, may_trap, speculate_before};
use crate::refusal::Reason;

/// Editing a phi takes time in proportion to its entries, so those with more are left alone.
const MAX_PHI_ENTRIES: usize = 128;

/// What is in the way, and why.
pub type Obstacle = (Inst, Reason);

/// A conditional branch to two different blocks.
#[derive(Clone, Copy)]
pub struct Fork {
    pub head: Block,
    pub branch: Inst,
    /// Where it goes if its condition is true, and if it is false.
    pub targets: [Block; 2],
}

/// How many edges lead to each block.
pub struct EdgeCounts(HashMap<Block, usize>);

impl Fork {
    /// Those that the entry can reach, outer ones first.
    pub fn all_in(function: Function) -> Vec<Self> {
        function
            .reverse_postorder()
            .into_iter()
            .filter_map(Self::ending)
            .collect()
    }

    /// The one that ends `head`.
    pub fn ending(head: Block) -> Option<Self> {
        let branch = head.terminator();
        let (_, if_true, if_false) = branch.as_conditional_branch()?;
        (if_true != if_false).then_some(Self {
            head,
            branch,
            targets: [if_true, if_false],
        })
    }

    /// Checks that `blocks`, which only this branch leads to, may run whichever way it goes.
    pub fn check_absorbable(self, blocks: &[Block], options: &Options) -> Result<(), Obstacle> {
        let instructions: Vec<Inst> = blocks.iter().copied().flat_map(body).collect();
        if instructions.len() > options.max_instructions {
            return Err((self.branch, Reason::TooLarge));
        }
        if blocks.iter().any(|block| block.address_is_taken()) {
            return Err((self.branch, Reason::AddressTaken));
        }
        if self.head.function().has_attribute("optforfuzzing") {
            return Err((self.branch, Reason::Fuzzing));
        }
        // None of them writes, so each load sees the same memory as before.
        for &inst in &instructions {
            check_movable(inst).map_err(|reason| (inst, reason))?;
        }
        for &inst in &instructions {
            check_speculatable(inst, self.branch).map_err(|reason| (inst, reason))?;
        }
        Ok(())
    }

    /// Checks that the entries from `sources` can become one in each phi of `join`.
    pub fn check_selectable(
        self,
        join: Block,
        sources: [Block; 2],
        edges: &EdgeCounts,
        options: &Options,
    ) -> Result<(), Obstacle> {
        let mut selects = 0;
        for phi in join.phis() {
            if edges.leading_to(join) > MAX_PHI_ENTRIES {
                return Err((self.branch, Reason::CrowdedJoin));
            }
            let values = values_from(phi, sources);
            if values.into_iter().any(may_trap) {
                return Err((phi.into(), Reason::MayTrap));
            }
            if values[0] != values[1] {
                if !is_selectable(phi.ty()) {
                    return Err((phi.into(), Reason::NoSelect));
                }
                selects += 1;
            }
        }
        if selects > options.max_selects {
            return Err((self.branch, Reason::TooManySelects));
        }
        Ok(())
    }

    /// Moves all of `block` but its terminator to before the branch.
    pub fn absorb(self, block: Block, options: &Options) {
        for inst in body(block) {
            speculate_before(inst, self.branch, options);
        }
    }

    /// Gives each phi of `join` one entry from the head, in place of those from `sources`: the blocks
    /// that it is reached from if the condition is true, and if it is false.
    pub fn select_entries(self, join: Block, sources: [Block; 2]) {
        for phi in join.phis() {
            let chosen = self.select(values_from(phi, sources));
            for source in sources {
                phi.remove_entries_from(source);
            }
            phi.add_entry(chosen, self.head);
        }
    }

    /// The first value if the condition is true, else the second. The other one may be poison.
    pub fn select(self, [if_true, if_false]: [Value; 2]) -> Value {
        if if_true == if_false {
            return if_true;
        }
        let select = Builder::before(self.branch).select(self.branch.operand(0), if_true, if_false);
        for kind in ["prof", "unpredictable"] {
            select.set_attachment(kind, self.branch.attachment(kind));
        }
        select.into()
    }
}

impl EdgeCounts {
    pub fn of(function: Function) -> Self {
        let mut counts = HashMap::new();
        for successor in function.blocks().into_iter().flat_map(Block::successors) {
            *counts.entry(successor).or_default() += 1;
        }
        Self(counts)
    }

    pub fn leading_to(&self, block: Block) -> usize {
        self.0.get(&block).copied().unwrap_or(0)
    }
}

fn body(block: Block) -> Vec<Inst> {
    let mut instructions = block.instructions();
    instructions.pop();
    instructions
}

fn values_from(phi: Phi, sources: [Block; 2]) -> [Value; 2] {
    sources.map(|source| {
        phi.value_from(source)
            .expect("a phi has an entry for each predecessor")
    })
}

/// Back ends cannot select among values of a target's own types.
fn is_selectable(ty: Type) -> bool {
    let scalar = ty.scalar();
    scalar.is_integer()
        || scalar.is_float()
        || scalar.is_pointer()
        || matches!(ty.kind(), TypeKind::Struct | TypeKind::Array)
}
