//! `fold-branches`: two tests that share a destination become one branch.
//!
//! ```text
//! head:                               head:
//!   br %a, test, shared                 %b = icmp ...
//! test:                       =>        %both = select %a, %b, false
//!   %b = icmp ...                       br %both, other, shared
//!   br %b, other, shared
//! ```
//!
//! Either branch may have its targets the other way round. An `and` in place of the `select` would
//! be wrong: `%b` may be poison when `%a` is false.

use passloom_sdk::prelude::*;

use crate::Options;
use crate::branches::{Flow, Fork, Obstacle};
use crate::motion::may_trap;
use crate::refusal::{Reason, Refusals};

pub fn run(flow: &Flow, options: &Options, refusals: &mut Refusals) -> bool {
    let (mut pairs, mut folded_away) = (Vec::new(), HandleSet::default());
    for &first in &flow.forks {
        if folded_away.contains(&first.head) {
            continue;
        }
        for pair in [0, 1].into_iter().filter_map(|side| Pair::at(first, side)) {
            match pair.check(options) {
                Ok(()) => {
                    folded_away.insert(pair.second.head);
                    pairs.push(pair);
                    break;
                }
                Err((inst, reason)) => refusals.add(inst, reason),
            }
        }
    }
    for pair in &pairs {
        pair.fold(options);
    }
    !pairs.is_empty()
}

struct Pair {
    first: Fork,
    second: Fork,
    shared: Block,
    /// Which target of the first branch is the block of the second.
    side_of_test: usize,
    /// Which target of the second branch is `shared`.
    side_of_shared: usize,
}

impl Pair {
    fn at(first: Fork, side_of_test: usize) -> Option<Self> {
        let (test, shared) = (first.targets[side_of_test], first.targets[1 - side_of_test]);
        let second = Fork::ending(test)?;
        let side_of_shared = second.targets.iter().position(|&target| target == shared)?;
        test.single_predecessor()?;
        Some(Self {
            first,
            second,
            shared,
            side_of_test,
            side_of_shared,
        })
    }

    fn check(&self, options: &Options) -> Result<(), Obstacle> {
        let Self {
            first,
            second,
            shared,
            ..
        } = *self;
        let is_marked = |fork: Fork| fork.branch.attachment("llvm.loop").is_some();
        if is_marked(first) {
            return Err((first.branch, Reason::LoopMetadata));
        }
        if is_marked(second) && shared.dominates(first.head) {
            return Err((second.branch, Reason::LoopMetadata));
        }
        if may_trap(second.branch.operand(0)) {
            return Err((second.branch, Reason::MayTrap));
        }
        first.check_absorbable(&[second.head], options)?;
        first.check_selectable(
            shared,
            self.by_first_condition(second.head, first.head),
            options,
        )
    }

    fn fold(&self, options: &Options) {
        let Self {
            first,
            second,
            shared,
            side_of_shared,
            ..
        } = *self;
        let (head, test) = (first.head, second.head);
        remark!(
            Passed,
            "Folded",
            second.branch,
            "folded the test in {test} into {head}: both may go to {shared}"
        );
        count("branches-folded");

        first.absorb(test, options);
        first.select_entries(shared, self.by_first_condition(test, head));
        second.targets[1 - side_of_shared].replace_phi_predecessor(test, head);
        let leads_to_shared = Type::bool().constant(side_of_shared == 0);
        let condition =
            first.select(self.by_first_condition(second.branch.operand(0), leads_to_shared));
        let branch =
            Builder::before(first.branch).branch(condition, second.targets[0], second.targets[1]);
        branch.set_attachment("llvm.loop", second.branch.attachment("llvm.loop"));
        if let Some(weights) = self.joint_weights() {
            branch.set_branch_weights(&weights);
        }
        first.branch.erase();
        test.erase();
    }

    /// The two in the order of the first branch's targets.
    fn by_first_condition<T>(&self, if_tested: T, if_skipped: T) -> [T; 2] {
        if self.side_of_test == 0 {
            [if_tested, if_skipped]
        } else {
            [if_skipped, if_tested]
        }
    }

    /// How often each target of the second branch is reached from the head.
    fn joint_weights(&self) -> Option<[u64; 2]> {
        let weights = |fork: Fork| <[u64; 2]>::try_from(fork.branch.branch_weights()?).ok();
        let (first, second) = (weights(self.first)?, weights(self.second)?);
        let (tested, skipped) = (first[self.side_of_test], first[1 - self.side_of_test]);
        let mut joint = second.map(|weight| weight.saturating_mul(tested));
        let directly = skipped.saturating_mul(second[0].saturating_add(second[1]));
        joint[self.side_of_shared] = joint[self.side_of_shared].saturating_add(directly);
        Some(joint)
    }
}
