//! Building expressions in their canonical form.
//!
//! The builders trust their callers about widths and pointers. Every rule is an identity of
//! wrapping arithmetic, or rests on a fact that holds wherever the operands have a value.

mod casts;
mod extrema;
mod polynomials;
mod rounds;

use super::expr::{Expr, Operands, Operator};
use super::solver::Solver;

impl Solver<'_> {
    /// Applies an operator that has operands. Only casts look at `width`.
    pub(super) fn apply(&mut self, operator: &Operator, operands: &[Expr], width: u32) -> Expr {
        match *operator {
            Operator::Constant(_) | Operator::Unknown(_) => {
                unreachable!("{operator:?} has no operands")
            }
            Operator::Truncate => self.truncate(operands[0], width),
            Operator::Extend(signedness) => self.extend(operands[0], width, signedness),
            Operator::PtrToInt => self.integer(operands[0]),
            Operator::Add => self.sum(operands),
            Operator::Mul => self.product(operands),
            Operator::UDiv => self.udiv(operands[0], operands[1]),
            Operator::Min(signedness) => self.min(operands, signedness),
            Operator::Max(signedness) => self.max(operands, signedness),
            Operator::SequentialUMin => self.sequential_umin(operands),
            Operator::Recurrence(header) => self.recurrence(header, operands[0], operands[1]),
        }
    }

    /// Rebuilds `expr` from what `change` makes of its operands.
    pub(super) fn map_operands(
        &mut self,
        expr: Expr,
        mut change: impl FnMut(&mut Self, Expr) -> Option<Expr>,
    ) -> Option<Expr> {
        let old = self.exprs[expr].operands.clone();
        let new: Operands = old
            .iter()
            .map(|&operand| change(self, operand))
            .collect::<Option<_>>()?;
        if new == old {
            return Some(expr);
        }
        let operator = self.exprs[expr].operator.clone();
        Some(self.apply(&operator, &new, self.width(expr)))
    }

    /// The operands, with those that have this operator replaced by their own.
    fn flatten(&self, operator: &Operator, operands: &[Expr]) -> Operands {
        let mut flat = Operands::new();
        for &operand in operands {
            match &self.exprs[operand] {
                data if data.operator == *operator => flat.extend_from_slice(&data.operands),
                _ => flat.push(operand),
            }
        }
        flat
    }

    /// A commutative operator on operands that are already folded.
    fn sorted(&mut self, operator: Operator, mut operands: Operands) -> Expr {
        if let [only] = operands[..] {
            return only;
        }
        operands.sort_unstable_by_key(|&operand| self.exprs.order(operand));
        self.exprs
            .node(operator, &operands, self.width(operands[0]))
    }
}
