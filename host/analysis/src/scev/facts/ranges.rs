//! The range of an expression: anywhere, or under guards.

use passloom_facts::Signedness::{self, Signed, Unsigned};
use passloom_facts::{Int, KnownBits, Predicate, Range};
use passloom_ir::{Inst, Opcode, Value};

use super::Guard;
use super::recurrences::onwards_from;
use crate::scev::NoWrap;
use crate::scev::expr::{Expr, Operator};
use crate::scev::solver::Solver;

/// Through how many guards in a row a bound is passed on.
const CHAIN_LIMIT: u32 = 2;

impl Solver<'_> {
    /// A range that gives the best bounds for this signedness.
    pub(in crate::scev) fn range(&mut self, expr: Expr, signedness: Signedness) -> Range {
        if let Some(value) = self.exprs.as_constant(expr) {
            return Range::constant(value.clone());
        }
        self.memoized(
            |tables| &mut tables.ranges,
            (expr, signedness),
            |solver| {
                solver.range_from_operands(expr, signedness, |solver, operand, signedness| {
                    solver.range(operand, signedness)
                })
            },
        )
    }

    pub(in crate::scev) fn range_under(
        &mut self,
        expr: Expr,
        signedness: Signedness,
        guards: &[Guard],
    ) -> Range {
        self.guarded_range(expr, signedness, guards, CHAIN_LIMIT)
    }

    /// The range of a value with the expression `expr`, which its own flags may narrow further.
    pub(in crate::scev) fn value_range(
        &mut self,
        value: Value,
        expr: Expr,
        signedness: Signedness,
        guards: &[Guard],
    ) -> Range {
        let mut range = self.range_under(expr, signedness, guards);
        if value.as_inst().is_none() || self.exprs[expr].operands.is_empty() {
            return range;
        }
        let Some((_, start, step)) = self.exprs.as_recurrence(expr) else {
            return range.intersection_preferring(
                &self.range_of_unknown(value, range.width(), signedness),
                signedness,
            );
        };
        let known = self.no_wrap(expr);
        if !known.contains(NoWrap::SIGNED | NoWrap::UNSIGNED_WITH_SIGNED_STEP) {
            let promised = self
                .phi_of(value)
                .map_or(NoWrap::empty(), |phi| self.phi_no_wrap(phi))
                - known;
            for reading in Signedness::ALL
                .into_iter()
                .filter(|&reading| promised.contains(NoWrap::with_signed_step(reading)))
            {
                let (start, step) = (
                    self.range_under(start, reading, guards),
                    self.range_under(step, Signed, guards),
                );
                range = range
                    .intersection_preferring(&onwards_from(&start, &step, reading), signedness);
            }
        }
        range
    }

    fn range_of_unknown(&self, value: Value, width: u32, signedness: Signedness) -> Range {
        self.analyses
            .range(value, signedness, None)
            .unwrap_or_else(|| Range::full(width))
    }

    fn phi_of(&self, value: Value) -> Option<Inst> {
        value
            .as_inst()
            .filter(|&inst| self.function.opcode(inst) == Opcode::Phi)
    }

    fn range_from_operands(
        &mut self,
        expr: Expr,
        signedness: Signedness,
        mut range_of: impl FnMut(&mut Self, Expr, Signedness) -> Range,
    ) -> Range {
        let data = &self.exprs[expr];
        let (operator, operands, width) =
            (data.operator.clone(), data.operands.clone(), data.width);
        let mut fold =
            |solver: &mut Self, signedness, combine: &dyn Fn(&Range, &Range) -> Range| {
                let first = range_of(solver, operands[0], signedness);
                operands[1..].iter().fold(first, |total, &next| {
                    combine(&total, &range_of(solver, next, signedness))
                })
            };
        match operator {
            Operator::Constant(value) => Range::constant(value),
            Operator::Unknown(value) => self.range_of_unknown(value, width, signedness),
            Operator::PtrToInt => range_of(self, operands[0], signedness),
            Operator::Truncate => range_of(self, operands[0], signedness).trunc(width),
            Operator::Extend(reading) => {
                range_of(self, operands[0], reading).resize(width, reading)
            }
            Operator::Add => fold(self, signedness, &Range::add),
            Operator::Mul => match self.exprs.as_constant(operands[0]).cloned() {
                Some(factor) if factor.is_all_ones() && operands.len() == 2 => {
                    range_of(self, operands[1], signedness).neg()
                }
                factor => {
                    let zeros = factor.map_or(0, |factor| factor.trailing_zeros());
                    let range = fold(self, signedness, &Range::mul);
                    let range = if range.is_full() {
                        full_in(width, signedness, zeros)
                    } else {
                        range
                    };
                    range.restricted_to(&KnownBits::with_trailing_zeros(width, zeros))
                }
            },
            Operator::UDiv => {
                let (dividend, divisor) = (
                    range_of(self, operands[0], Unsigned),
                    range_of(self, operands[1], Unsigned),
                );
                dividend.div(&divisor, Unsigned)
            }
            Operator::Min(order) => fold(self, order, &|left, right| left.min(right, order)),
            Operator::Max(order) => fold(self, order, &|left, right| left.max(right, order)),
            // An operand after a zero may be poison, of which any range is true.
            Operator::SequentialUMin => fold(self, Unsigned, &|left, right| {
                let least = left.min(right, Unsigned);
                if left.is_non_zero() {
                    least
                } else {
                    least.union_preferring(&Int::zero(width).into(), Unsigned)
                }
            }),
            Operator::Recurrence(header) => self.settled_recurrence(header, expr).map_or_else(
                || Range::full(width),
                |facts| facts.range(signedness).clone(),
            ),
        }
    }

    fn guarded_range(
        &mut self,
        expr: Expr,
        signedness: Signedness,
        guards: &[Guard],
        chain: u32,
    ) -> Range {
        let leaves = self.exprs[expr].leaves;
        let relevant = guards.iter().filter(|guard| guard.leaves & leaves != 0);
        if chain == 0 || relevant.clone().next().is_none() {
            return self.range(expr, signedness);
        }
        let mut range = match self.exprs[expr].operator {
            Operator::Unknown(_) | Operator::Recurrence(_) => self.range(expr, signedness),
            _ => self.range_from_operands(expr, signedness, |solver, operand, signedness| {
                solver.guarded_range(operand, signedness, guards, chain)
            }),
        };
        // `!=` can only take a value off an end, so the ends must be known first.
        let (first, last) = (
            relevant
                .clone()
                .filter(|guard| guard.predicate != Predicate::Ne),
            relevant.filter(|guard| guard.predicate == Predicate::Ne),
        );
        for &guard in first.chain(last) {
            for guard in guard.both_ways() {
                if let Some(allowed) = self.allowed_by_side(expr, guard, guards, chain - 1) {
                    range = range.intersection_preferring(&allowed, signedness);
                }
            }
            if let Some(allowed) = self.allowed_by_difference(expr, guard, guards, chain - 1) {
                range = range.intersection_preferring(&allowed, signedness);
            }
        }
        self.as_multiple(expr, range)
    }

    /// Takes off the ends of a product's range what its constant factor rules out.
    fn as_multiple(&self, expr: Expr, range: Range) -> Range {
        let data = &self.exprs[expr];
        match data
            .operands
            .first()
            .filter(|_| data.operator == Operator::Mul)
            .and_then(|&first| self.exprs.as_constant(first))
        {
            Some(factor) => range.restricted_to(&KnownBits::with_trailing_zeros(
                data.width,
                factor.trailing_zeros(),
            )),
            None => range,
        }
    }

    /// What a guard allows its left side to be.
    pub(in crate::scev) fn allowed_left(
        &mut self,
        guard: Guard,
        guards: &[Guard],
        chain: u32,
    ) -> Range {
        let right = self.guarded_range(
            guard.right,
            guard.predicate.signedness().unwrap_or(Unsigned),
            guards,
            chain,
        );
        Range::allowed_by(guard.predicate, &right)
    }

    /// What a guard allows `expr` to be, if its left side is that but for a constant or an extension.
    fn allowed_by_side(
        &mut self,
        expr: Expr,
        guard: Guard,
        guards: &[Guard],
        chain: u32,
    ) -> Option<Range> {
        let (left, width) = (&self.exprs[guard.left], self.width(expr));
        if left.leaves != self.exprs[expr].leaves {
            return None;
        }
        if let Some(offset) = self.exprs.offset(expr, guard.left) {
            return Some(self.allowed_left(guard, guards, chain).add(&offset.into()));
        }
        if let Operator::Extend(reading) = left.operator
            && let Some(offset) = self.exprs.offset(expr, left.operands[0])
        {
            let image = Range::full(width).resize(left.width, reading);
            return Some(
                self.allowed_left(guard, guards, chain)
                    .intersection(&image)
                    .trunc(width)
                    .add(&offset.into()),
            );
        }
        let offset = self.negated_offset(expr, guard.left)?;
        Some(Range::from(offset).sub(&self.allowed_left(guard, guards, chain)))
    }

    /// The constant `c` for which `expr = c - base`.
    fn negated_offset(&mut self, expr: Expr, base: Expr) -> Option<Int> {
        let is_composite = |expr| {
            matches!(
                self.exprs[expr].operator,
                Operator::Add | Operator::Mul | Operator::Recurrence(_)
            )
        };
        if self.width(expr) != self.width(base) || !(is_composite(expr) && is_composite(base)) {
            return None;
        }
        let total = self.add(expr, base);
        self.exprs.as_constant(total).cloned()
    }

    /// What a guard allows `expr` to be, if that is the difference of its sides but for a constant.
    fn allowed_by_difference(
        &mut self,
        expr: Expr,
        guard: Guard,
        guards: &[Guard],
        chain: u32,
    ) -> Option<Range> {
        let (data, narrow) = (&self.exprs[expr], self.width(guard.left));
        let is_sum = matches!(data.operator, Operator::Add | Operator::Recurrence(_));
        if !is_sum
            || data.leaves != guard.leaves
            || data.width < narrow
            || self.exprs.as_constant(guard.right).is_some()
        {
            return None;
        }
        let width = data.width;
        let [straight, swapped] = guard.both_ways();
        let Guard {
            predicate,
            left,
            right,
            ..
        } = if guard.predicate.accepts(std::cmp::Ordering::Greater) {
            swapped
        } else {
            straight
        };
        let reading = predicate.signedness().unwrap_or(Unsigned);
        let (low, high) = (
            self.extend(left, width, reading),
            self.extend(right, width, reading),
        );
        let difference = self.sub(high, low);
        let (offset, is_negated) = match self.exprs.offset(expr, difference) {
            Some(offset) => (offset, false),
            None => (self.negated_offset(expr, difference)?, true),
        };
        let allowed = if predicate.is_equality() {
            Range::allowed_by(predicate, &Int::zero(width).into())
        } else {
            let least = self
                .guarded_range(low, reading, guards, chain)
                .min_value(reading);
            let greatest = self
                .guarded_range(high, reading, guards, chain)
                .max_value(reading);
            Range::between(
                Int::new(width, predicate.is_strict().into()),
                greatest.wrapping_sub(&least),
                Unsigned,
            )
        };
        Some(if is_negated {
            Range::from(offset).sub(&allowed)
        } else {
            allowed.add(&offset.into())
        })
    }

    /// How many low bits of `expr` are zero.
    pub(in crate::scev) fn trailing_zeros(&mut self, expr: Expr, guards: &[Guard]) -> u32 {
        let data = &self.exprs[expr];
        let (operator, operands, width, leaves) = (
            data.operator.clone(),
            data.operands.clone(),
            data.width,
            data.leaves,
        );
        let structural = match operator {
            Operator::Constant(value) => return value.trailing_zeros(),
            Operator::Unknown(value) => self
                .analyses
                .known_bits(value, None)
                .map_or(0, |bits| bits.min_trailing_zeros()),
            Operator::UDiv => 0,
            Operator::Mul => operands
                .iter()
                .map(|&operand| self.trailing_zeros(operand, guards))
                .sum(),
            _ => operands
                .iter()
                .map(|&operand| self.trailing_zeros(operand, guards))
                .min()
                .unwrap_or(0),
        };
        // `x % 8 == 0` is the guard `trunc x == 0`.
        let guarded = guards
            .iter()
            .filter(|guard| guard.predicate == Predicate::Eq && guard.leaves == leaves)
            .filter_map(|guard| {
                let narrow = self
                    .exprs
                    .as_constant(guard.right)
                    .filter(|value| value.is_zero())?
                    .width();
                (narrow <= width
                    && self.exprs[expr].pointer.is_none()
                    && self.truncate(expr, narrow) == guard.left)
                    .then_some(narrow)
            });
        guarded.fold(structural, u32::max).min(width)
    }
}

/// All multiples of 2^`zeros`, with the gap where this signedness wraps.
fn full_in(width: u32, signedness: Signedness, zeros: u32) -> Range {
    let last = Int::max_value(width, signedness).and(&Int::low_bits(width, zeros).not());
    if zeros == 0 || zeros >= width {
        Range::full(width)
    } else {
        Range::inclusive(Int::min_value(width, signedness), last)
    }
}
