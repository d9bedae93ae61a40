//! Branch weights for the choice among exits, so that a profile survives the move.
//!
//! One unit of flow enters the function and is divided at each branch by its weights. What goes
//! round the outermost cycle would only be divided the same way again, so a few sweeps give the
//! proportions in which it leaves.

use passloom_sdk::prelude::*;

const SWEEPS: usize = 16;
const TOTAL_WEIGHT: f64 = 1e6;

/// How often each stub is reached, in proportion; `None` if no branch to one has weights.
pub(super) fn estimate(function: Function, stubs: &[Block]) -> Option<Vec<u64>> {
    let mut exiting = stubs
        .iter()
        .flat_map(|stub| stub.predecessors())
        .flat_map(|from| [from].into_iter().chain(from.predecessors()));
    if stubs.len() < 2 || exiting.all(|block| block.terminator().branch_weights().is_none()) {
        return None;
    }
    let order = function.reverse_postorder();
    let branches: Vec<Vec<(Block, f64)>> = order.iter().map(|&block| shares(block)).collect();
    let mut flow = HandleMap::from_iter([(function.entry(), 1.0)]);
    for _ in 0..SWEEPS {
        for (block, branch) in order
            .iter()
            .zip(&branches)
            .filter(|(_, branch)| !branch.is_empty())
        {
            let arrived = flow.remove(block).unwrap_or(0.0);
            branch
                .iter()
                .for_each(|&(next, share)| *flow.entry(next).or_default() += arrived * share);
        }
    }
    let left: Vec<f64> = stubs
        .iter()
        .map(|stub| flow.get(stub).copied().unwrap_or(0.0))
        .collect();
    let total: f64 = left.iter().sum();
    (total > 0.0).then(|| {
        left.iter()
            .map(|part| (part / total * TOTAL_WEIGHT).round().max(1.0) as u64)
            .collect()
    })
}

fn shares(block: Block) -> Vec<(Block, f64)> {
    let successors = block.successors();
    let stated = block.terminator().branch_weights().filter(|weights| {
        weights.len() == successors.len() && weights.iter().any(|&weight| weight > 0)
    });
    let weights = stated.unwrap_or_else(|| vec![1; successors.len()]);
    let total: f64 = weights.iter().map(|&weight| weight as f64).sum();
    successors
        .into_iter()
        .zip(weights)
        .map(|(next, weight)| (next, weight as f64 / total))
        .collect()
}
