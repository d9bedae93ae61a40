//! `merge-calls`: the same call at the top of both arms of a branch becomes one.
//!
//! ```text
//! head:
//!   br %c, left, right                              head:
//! left:                                               %a = call @f(ptr align 4 %p)
//!   %a = call @f(ptr nonnull align 8 %p)    =>        br %c, left, right
//! right:
//!   %b = call @f(ptr align 4 %p)
//! ```
//!
//! One of the two was certain to run, so the call keeps whatever holds for both.

use passloom_sdk::Motion;
use passloom_sdk::prelude::*;

use crate::Options;
use crate::branches::{Flow, Fork};
use crate::refusal::{Reason, Refusals};

pub fn run(flow: &Flow, _: &Options, refusals: &mut Refusals) -> bool {
    let mut has_changed = false;
    // Inner branches come first: the call that they yield may be at the top of an outer arm.
    for Fork {
        head,
        branch,
        targets: [left, right],
    } in flow.forks.iter().copied().rev()
    {
        if left.single_predecessor().is_none() || right.single_predecessor().is_none() {
            continue;
        }
        while let Some(kept) = opening_call(left)
            && let Some(twin) = opening_call(right)
            && kept.operands() == twin.operands()
        {
            if let Err(reason) = check(kept, twin) {
                refusals.add(kept.into(), reason);
                break;
            }
            remark!(
                Passed,
                "Merged",
                kept,
                "merged the calls of {} into {head}: both {left} and {right} begin with it",
                kept.callee()
            );
            count("calls-merged");
            kept.merge_facts(twin.into());
            kept.move_to(Builder::before(branch));
            twin.replace_with(kept);
            has_changed = true;
        }
    }
    has_changed
}

fn opening_call(block: Block) -> Option<Call> {
    let first = block.first_non_phi();
    first.as_call().filter(|_| !first.is_terminator())
}

fn check(one: Call, other: Call) -> Result<(), Reason> {
    one.check_motion(Motion::Merge)?;
    other.check_motion(Motion::Merge)?;
    if !one.can_merge(other.into()) {
        return Err(Reason::CallsDiffer);
    }
    Ok(())
}
