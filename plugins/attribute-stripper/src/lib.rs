//! Moves code, and strips the attributes and metadata that the move makes untrue.
//!
//! A call's `nonnull` may be true only because of the branch above it. Four motions take
//! instructions past branches: `merge_calls`, `hoist`, `speculate` and `fold_branches`.
//! `strip` strips without moving.
//!
//! Flags such as `nsw` stay on an instruction that moves. They can only make its result poison,
//! and only on paths that do not use it: a `select` stands wherever a branch kept it from a user.
//!
//! The host forgets what it knows when the function changes. So each motion decides for the whole
//! function and then edits, and they take turns for a few rounds. An instruction whose safety rests
//! on facts about another that moves waits for the next round, and so is judged after the stripping.

mod branches;
mod fold_branches;
mod hoist;
mod merge_calls;
mod motion;
mod refusal;
mod speculate;
mod strip;

use passloom_sdk::prelude::*;

use branches::Flow;
use motion::Policy;
use refusal::Refusals;

/// What one motion makes possible is done in the next round, up to this many.
const MAX_ROUNDS: usize = 8;

#[options]
struct Options {
    /// Move loop-invariant calls, loads and arithmetic to the preheader.
    #[default(true)]
    hoist: bool,
    /// Move a small conditional block into its predecessor, and turn its phis into selects.
    #[default(true)]
    speculate: bool,
    /// Join a block that only tests to a predecessor with which it shares a destination.
    #[default(true)]
    fold_branches: bool,
    /// Make one call of the same call at the top of both arms of a branch.
    #[default(true)]
    merge_calls: bool,
    /// What an instruction loses when it was not certain to run.
    policy: Policy,
    /// Kinds of metadata that are never stripped, such as `tbaa`.
    keep_metadata: Vec<String>,
    /// The most instructions that may run needlessly so that one branch can go.
    #[default(4)]
    max_instructions: usize,
    /// The most phis that may become selects so that one branch can go.
    #[default(4)]
    max_selects: usize,
}

/// Hoists, speculates and merges code, and strips the attributes and metadata that this makes untrue.
#[pass]
fn attribute_stripper(function: Function, options: &Options) {
    if let Err(obstacle) = function.check_code_motion() {
        remark!(
            Missed,
            &obstacle.name,
            function,
            "nothing moves in {function}: {obstacle}"
        );
        return;
    }
    let motions: [(&str, bool, Motion); 4] = [
        ("merge-calls", options.merge_calls, merge_calls::run),
        ("hoist", options.hoist, hoist::run),
        ("speculate", options.speculate, speculate::run),
        ("fold-branches", options.fold_branches, fold_branches::run),
    ];
    let mut refusals = motions.map(|(name, ..)| Refusals::by(name));
    let mut flow = Flow::of(function);
    let mut idle_turns = 0;
    for turn in (0..motions.len()).cycle().take(MAX_ROUNDS * motions.len()) {
        let (name, is_wanted, motion) = motions[turn];
        // Only what is still refused at the end is worth a remark.
        refusals[turn] = Refusals::by(name);
        if is_wanted && motion(&flow, options, &mut refusals[turn]) {
            (flow, idle_turns) = (Flow::of(function), 0);
        } else {
            idle_turns += 1;
        }
        if idle_turns == motions.len() {
            break;
        }
    }
    refusals.into_iter().for_each(Refusals::report);
}

/// One turn of a motion, which says whether it changed anything.
type Motion = fn(&Flow, &Options, &mut Refusals) -> bool;
