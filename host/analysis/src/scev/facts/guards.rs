//! The comparisons that are known to hold at a place: from branches, assumptions and loops.

use std::sync::Arc;

use passloom_facts::Predicate;
use passloom_facts::Signedness::{Signed, Unsigned};
use passloom_ir::{Block, ConstKind, Detail, Flags, Inst, Intrinsic, Opcode, Value};

use crate::scev::expr::{Expr, Operator};
use crate::scev::solver::Solver;

/// How many guards are kept for a place, nearest first.
const GUARD_LIMIT: usize = 40;

/// How many dominators are searched for them, within one loop.
const DISTANCE_LIMIT: usize = 96;

/// How deeply `and` and `or` may nest in a condition.
const NESTING_LIMIT: u32 = 5;

/// A comparison of two integers that is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scev) struct Guard {
    pub(in crate::scev) predicate: Predicate,
    pub(in crate::scev) left: Expr,
    pub(in crate::scev) right: Expr,
    /// The Bloom filter of both sides.
    pub(super) leaves: u64,
}

/// A condition that is made of others.
pub(in crate::scev) enum Junction {
    Not(Value),
    /// `and`, which has the value `false` if either part has; or `or`, with `true`.
    Pair {
        parts: [Value; 2],
        absorbing: bool,
        is_select: bool,
    },
}

impl Guard {
    /// The guard as it is, and with its sides exchanged.
    pub(in crate::scev) fn both_ways(self) -> [Self; 2] {
        [
            self,
            Self {
                predicate: self.predicate.swapped(),
                left: self.right,
                right: self.left,
                ..self
            },
        ]
    }
}

/// The nearest guards, with `a <= b` made strict where `a != b` is known too.
pub(in crate::scev) fn strengthened(mut guards: Vec<Guard>) -> Vec<Guard> {
    guards.truncate(GUARD_LIMIT);
    for index in 0..guards.len() {
        let guard = guards[index];
        let is_unequal = |other: &Guard| {
            other.predicate == Predicate::Ne
                && other
                    .both_ways()
                    .iter()
                    .any(|other| (other.left, other.right) == (guard.left, guard.right))
        };
        if guard.predicate.strict() != guard.predicate && guards.iter().any(is_unequal) {
            guards[index].predicate = guard.predicate.strict();
        }
    }
    guards
}

impl Solver<'_> {
    /// What holds just before an instruction.
    pub(in crate::scev) fn guards_at(&mut self, inst: Inst) -> Arc<[Guard]> {
        let block = self.function.block_of(inst);
        if !self.dominators.is_reachable(block) {
            return Arc::default();
        }
        let above = self.memoized(
            |tables| &mut tables.guards,
            block,
            |solver| {
                let around = solver
                    .loops
                    .loop_of(block)
                    .map(|id| solver.loops.header(id));
                solver.guards_within(block, around).into()
            },
        );
        let mut own = Vec::new();
        self.add_assumptions(block, Some(inst), &mut own);
        if own.is_empty() {
            return above;
        }
        own.extend_from_slice(&above);
        strengthened(own).into()
    }

    /// What holds when control comes to `block`, which lies in the loop with the header `around`.
    pub(in crate::scev) fn guards_within(
        &mut self,
        block: Block,
        around: Option<Block>,
    ) -> Vec<Guard> {
        let mut guards = Vec::new();
        self.add_guards_between(around, block, &mut guards);
        if let Some(summary) = around.and_then(|header| self.summary(header)) {
            guards.extend_from_slice(&summary.invariants);
            guards.extend_from_slice(&summary.on_entry);
        }
        strengthened(guards)
    }

    /// Adds what is learnt on the way from the start of `top`, or of the function, to that of `block`.
    pub(in crate::scev) fn add_guards_between(
        &mut self,
        top: Option<Block>,
        mut block: Block,
        guards: &mut Vec<Guard>,
    ) {
        for _ in 0..DISTANCE_LIMIT {
            let Some(dominator) = self
                .dominators
                .idom(block)
                .filter(|_| Some(block) != top && guards.len() < GUARD_LIMIT)
            else {
                return;
            };
            if let Some(from) = self.dominators.sole_entry(block) {
                self.add_edge_guards(from, block, guards);
            }
            self.add_assumptions(dominator, None, guards);
            block = dominator;
        }
    }

    /// Adds what is learnt from taking an edge.
    pub(in crate::scev) fn add_edge_guards(
        &mut self,
        from: Block,
        to: Block,
        guards: &mut Vec<Guard>,
    ) {
        let body = self.function.body;
        let Some(terminator) = body.terminator(from) else {
            return;
        };
        match (body.opcode(terminator), body.operands(terminator)) {
            (Opcode::Br, &[condition, yes, no]) if yes != no => {
                self.add_condition(condition, yes == to.into(), NESTING_LIMIT, guards)
            }
            (Opcode::Switch, [value, default, cases @ ..]) if cases.len() <= 2 * GUARD_LIMIT => {
                let is_default = *default == to.into();
                // The default edge rules out the cases that go elsewhere.
                let telling = cases
                    .chunks_exact(2)
                    .filter(|case| (case[1] == to.into()) != is_default);
                if telling.clone().count() <= if is_default { 4 } else { 1 } {
                    let predicate = if is_default {
                        Predicate::Ne
                    } else {
                        Predicate::Eq
                    };
                    telling
                        .for_each(|case| self.add_comparison(predicate, *value, case[0], guards));
                }
            }
            _ => {}
        }
    }

    /// Adds the assumptions in `block`, or those before the instruction `until`.
    pub(in crate::scev) fn add_assumptions(
        &mut self,
        block: Block,
        until: Option<Inst>,
        guards: &mut Vec<Guard>,
    ) {
        let function = self.function;
        if !*self
            .tables
            .has_assumptions
            .get_or_insert_with(|| function.module.find_global("llvm.assume").is_some())
        {
            return;
        }
        let calls = self.tables.assumptions.entry(block).or_insert_with(|| {
            let calls = function
                .body
                .insts(block)
                .filter_map(|inst| function.call(inst));
            let calls = calls.filter(|call| call.intrinsic() == Some(Intrinsic::Assume));
            calls.map(|call| (call.inst, call.arguments()[0])).collect()
        });
        let calls = Arc::clone(calls);
        let before = calls.partition_point(|call| {
            until.is_none_or(|until| call.0 != until && function.comes_before(call.0, until))
        });
        for &(_, condition) in calls[..before].iter().rev().take(GUARD_LIMIT) {
            self.add_condition(condition, true, NESTING_LIMIT, guards);
        }
    }

    pub(in crate::scev) fn junction(&self, condition: Inst) -> Option<Junction> {
        let constant = |value| {
            self.function
                .module
                .as_int(value)
                .map(|value| value.is_one())
        };
        let pair = |parts, absorbing, is_select| {
            Some(Junction::Pair {
                parts,
                absorbing,
                is_select,
            })
        };
        match (
            self.function.opcode(condition),
            self.function.operands(condition),
        ) {
            (Opcode::Xor, &[inner, mask]) if constant(mask) == Some(true) => {
                Some(Junction::Not(inner))
            }
            (Opcode::And, &[first, second]) => pair([first, second], false, false),
            (Opcode::Or, &[first, second]) => pair([first, second], true, false),
            (Opcode::Select, &[first, second, no]) if constant(no) == Some(false) => {
                pair([first, second], false, true)
            }
            (Opcode::Select, &[first, yes, second]) if constant(yes) == Some(true) => {
                pair([first, second], true, true)
            }
            _ => None,
        }
    }

    fn add_condition(
        &mut self,
        condition: Value,
        truth: bool,
        depth: u32,
        guards: &mut Vec<Guard>,
    ) {
        let body = self.function.body;
        let (Some(inst), Some(depth)) = (condition.as_inst(), depth.checked_sub(1)) else {
            return;
        };
        if let (Detail::IntCompare(predicate), &[left, right]) =
            (body.inst(inst).detail, body.operands(inst))
        {
            let predicate = if truth {
                predicate
            } else {
                predicate.inverse()
            };
            self.add_comparison(predicate, left, right, guards);
            if let Some(signedness) = predicate
                .signedness()
                .filter(|_| body.inst(inst).flags.contains(Flags::SAMESIGN))
            {
                self.add_comparison(
                    predicate.with_signedness(signedness.opposite()),
                    left,
                    right,
                    guards,
                );
            }
            return;
        }
        match self.junction(inst) {
            Some(Junction::Not(inner)) => self.add_condition(inner, !truth, depth, guards),
            Some(Junction::Pair {
                parts, absorbing, ..
            }) if absorbing != truth => {
                parts
                    .into_iter()
                    .for_each(|part| self.add_condition(part, truth, depth, guards));
            }
            _ => {}
        }
    }

    fn add_comparison(
        &mut self,
        predicate: Predicate,
        left: Value,
        right: Value,
        guards: &mut Vec<Guard>,
    ) {
        // Tests for null are the commonest of all, and bound nothing.
        if self.function.module.const_kind(right) == Some(&ConstKind::Zero) {
            return;
        }
        if let (Some(left), Some(right)) = (
            self.integer_expression(left),
            self.integer_expression(right),
        ) {
            guards.push(self.guard(predicate, left, right));
        }
    }

    /// A comparison, without the extensions that make no difference to it.
    pub(in crate::scev) fn guard(
        &mut self,
        mut predicate: Predicate,
        mut left: Expr,
        mut right: Expr,
    ) -> Guard {
        if self.exprs.as_constant(left).is_some() {
            (predicate, left, right) = (predicate.swapped(), right, left);
        }
        if let Operator::Extend(signedness) = self.exprs[left].operator {
            let inner = self.exprs[left].operands[0];
            let (other, narrow) = (&self.exprs[right], self.width(inner));
            let fits = match &other.operator {
                Operator::Constant(value) => value.fits(narrow, signedness),
                operator => {
                    *operator == Operator::Extend(signedness)
                        && self.width(other.operands[0]) <= narrow
                }
            };
            if fits {
                // Sign extension keeps both orders. Zero extension makes the signed one unsigned.
                predicate = if signedness == Signed {
                    predicate
                } else {
                    predicate.with_signedness(Unsigned)
                };
                (left, right) = (inner, self.truncate(right, narrow));
            }
        }
        Guard {
            predicate,
            left,
            right,
            leaves: self.exprs[left].leaves | self.exprs[right].leaves,
        }
    }
}
