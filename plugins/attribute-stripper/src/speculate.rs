//! `speculate`: if-conversion of a small conditional block, or of one on each side.
//!
//! ```text
//! head:
//!   br %c, arm, join                          head:
//! arm:                                          %v = call @f(%x)
//!   %v = call noundef @f(%x)          =>        %r = select %c, %v, %w
//!   br join
//! join:
//!   %r = phi [ %v, arm ], [ %w, head ]
//! ```

use passloom_sdk::prelude::*;

use crate::Options;
use crate::branches::{Flow, Fork, Obstacle};
use crate::refusal::{Reason, Refusals};

pub fn run(flow: &Flow, options: &Options, refusals: &mut Refusals) -> bool {
    let mut conditionals = Vec::new();
    for conditional in flow.forks.iter().copied().filter_map(Conditional::at) {
        match conditional.check(options) {
            Ok(()) => conditionals.push(conditional),
            Err((inst, reason)) => refusals.add(inst, reason),
        }
    }
    for conditional in &conditionals {
        conditional.flatten(options);
    }
    // This comes last because a join may be the head of the next conditional.
    let mut seen = HandleSet::default();
    for &Conditional { join, .. } in &conditionals {
        if seen.insert(join) && join.single_predecessor().is_some() {
            append_to_predecessor(join);
        }
    }
    !conditionals.is_empty()
}

struct Conditional {
    fork: Fork,
    /// The one or two blocks between the head and the join.
    arms: Vec<Block>,
    join: Block,
    /// What the join is reached from if the condition is true, and if it is false.
    sources: [Block; 2],
}

impl Conditional {
    fn at(fork: Fork) -> Option<Self> {
        let after_arm = |arm: Block| {
            let next = arm.single_successor()?;
            arm.single_predecessor()?;
            (arm.terminator().opcode() == Opcode::Br).then_some(next)
        };
        let [if_true, if_false] = fork.targets;
        let (join, sources) = match fork.targets.map(after_arm) {
            [Some(join), _] if join == if_false => (join, [if_true, fork.head]),
            [_, Some(join)] if join == if_true => (join, [fork.head, if_false]),
            [Some(join), Some(other)] if join == other => (join, fork.targets),
            _ => return None,
        };
        let arms = sources
            .into_iter()
            .filter(|&source| source != fork.head)
            .collect();
        Some(Self {
            fork,
            arms,
            join,
            sources,
        })
    }

    fn check(&self, options: &Options) -> Result<(), Obstacle> {
        for branch in self.sources.map(Block::terminator) {
            if branch.attachment("llvm.loop").is_some() {
                return Err((branch, Reason::LoopMetadata));
            }
        }
        self.fork.check_absorbable(&self.arms, options)?;
        self.fork.check_selectable(self.join, self.sources, options)
    }

    fn flatten(&self, options: &Options) {
        let Fork { head, branch, .. } = self.fork;
        for &arm in &self.arms {
            remark!(
                Passed,
                "Speculated",
                branch,
                "speculated {arm} into {head}: it is small, and safe once stripped"
            );
            self.fork.absorb(arm, options);
            count("speculated");
        }
        self.fork.select_entries(self.join, self.sources);
        Builder::before(branch).jump(self.join);
        branch.erase();
        Block::erase_all(&self.arms);
    }
}

/// Makes one block of `join` and its only predecessor, which may then be an arm itself.
fn append_to_predecessor(join: Block) {
    for phi in join.phis() {
        phi.replace_with(phi.operand(0));
    }
    join.merge_into_predecessor();
}
