//! What the parameters of one group of functions capture: the least fixed point, by a worklist.
//!
//! ```text
//! define @even(ptr %p) {              define @odd(ptr %q) {
//!   call @odd(ptr %p)                   icmp eq ptr %q, null
//! }                                     call @even(ptr %q)
//!                                     }
//! ```
//!
//! Every parameter starts as `none`. When one turns out to capture more, as `%q` does, those that
//! are passed to it are looked at again. A set only grows, and has eight bits, so that soon ends.

use std::collections::VecDeque;

use passloom_sdk::prelude::*;

/// A pointer parameter of a function whose body can be trusted.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub function: Function,
    pub index: usize,
    pub value: Value,
    /// What its attributes allow already. The finding is never more.
    pub declared: Captures,
}

/// What a parameter captures.
#[derive(Clone, Copy)]
pub struct Finding {
    pub captures: Captures,
    /// The use that last added to `captures`.
    pub cause: Option<Inst>,
}

/// A finding for each of `parameters`. `unstated` holds what is known of callees outside the group
/// beyond their attributes.
pub fn solve(
    parameters: &[Parameter],
    unstated: &HandleMap<(Function, usize), Captures>,
) -> Vec<Finding> {
    let positions: HandleMap<(Function, usize), usize> = (parameters.iter().enumerate())
        .map(|(position, parameter)| ((parameter.function, parameter.index), position))
        .collect();
    let mut findings = vec![
        Finding {
            captures: Captures::NONE,
            cause: None
        };
        parameters.len()
    ];
    let mut passed_from = vec![Vec::new(); parameters.len()];
    let mut pending: VecDeque<usize> = (0..parameters.len()).collect();
    let mut is_pending: HandleSet<usize> = pending.iter().copied().collect();

    while let Some(current) = pending.pop_front() {
        is_pending.remove(&current);
        let (parameter, before) = (parameters[current], findings[current].captures);
        if before == parameter.declared {
            continue;
        }
        let report = parameter.value.track_captures_assuming(|callee, index| {
            let Some(&position) = positions.get(&(callee, index)) else {
                return unstated.get(&(callee, index)).copied();
            };
            passed_from[position].push(current);
            Some(findings[position].captures)
        });
        let captures = before.union(report.captures.intersection(parameter.declared));
        if captures != before {
            findings[current] = Finding {
                captures,
                cause: report.cause,
            };
            // They will say again that they depend on it, if they still do.
            let affected = passed_from[current].drain(..);
            pending.extend(affected.filter(|&position| is_pending.insert(position)));
        }
    }
    findings
}
