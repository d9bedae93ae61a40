//! Minima and maxima.

use passloom_facts::Signedness::{self, Unsigned};
use passloom_facts::{Int, Predicate};

use crate::scev::expr::{Expr, Operands, Operator};
use crate::scev::solver::Solver;

impl Solver<'_> {
    pub(in crate::scev) fn min(&mut self, operands: &[Expr], signedness: Signedness) -> Expr {
        self.extremum(
            Operator::Min(signedness),
            Predicate::Ule.with_signedness(signedness),
            operands,
            signedness,
        )
    }

    pub(in crate::scev) fn max(&mut self, operands: &[Expr], signedness: Signedness) -> Expr {
        self.extremum(
            Operator::Max(signedness),
            Predicate::Uge.with_signedness(signedness),
            operands,
            signedness,
        )
    }

    /// Drops each operand that another always `beats`.
    fn extremum(
        &mut self,
        operator: Operator,
        beats: Predicate,
        operands: &[Expr],
        signedness: Signedness,
    ) -> Expr {
        let mut candidates = self.flatten(&operator, operands);
        candidates.sort_unstable_by_key(|&operand| self.exprs.order(operand));
        candidates.dedup();
        let mut kept: Vec<(Expr, passloom_facts::Range)> = Vec::new();
        for candidate in candidates {
            let range = self.range(candidate, signedness);
            if !kept.iter().any(|rival| rival.1.always(beats, &range)) {
                kept.retain(|rival| !range.always(beats, &rival.1));
                kept.push((candidate, range));
            }
        }
        self.sorted(operator, kept.iter().map(|entry| entry.0).collect())
    }

    pub(in crate::scev) fn sequential_umin(&mut self, operands: &[Expr]) -> Expr {
        let mut kept = Operands::new();
        let mut limit = Int::all_ones(self.width(operands[0]));
        for operand in self.flatten(&Operator::SequentialUMin, operands) {
            match self.exprs.as_constant(operand) {
                Some(value) => limit = limit.min(value, Unsigned),
                None if kept.contains(&operand) => {}
                None => kept.push(operand),
            }
        }
        // A constant is never poison, so it may go first.
        let is_zero = limit.is_zero();
        let limit = self.exprs.constant(limit);
        let rest = match kept[..] {
            _ if is_zero => return limit,
            [] => return limit,
            [only] => only,
            _ => self
                .exprs
                .node(Operator::SequentialUMin, &kept, self.width(limit)),
        };
        self.min(&[limit, rest], Unsigned)
    }
}
