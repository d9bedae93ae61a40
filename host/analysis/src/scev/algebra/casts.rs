//! Changes of width, and pointers as integers. A cast moves towards the leaves where that is exact.

use passloom_facts::Signedness::{self, Signed, Unsigned};
use passloom_ir::ConstKind;

use crate::scev::NoWrap;
use crate::scev::expr::{Expr, Operands, Operator};
use crate::scev::solver::Solver;

impl Solver<'_> {
    pub(in crate::scev) fn resize(
        &mut self,
        expr: Expr,
        width: u32,
        signedness: Signedness,
    ) -> Expr {
        if width < self.width(expr) {
            self.truncate(expr, width)
        } else {
            self.extend(expr, width, signedness)
        }
    }

    /// `expr` with all but its lowest `count` bits cleared.
    pub(in crate::scev) fn low_bits(&mut self, expr: Expr, count: u32) -> Expr {
        let width = self.width(expr);
        if count == 0 {
            return self.small_constant(width, 0);
        }
        let low = self.truncate(expr, count);
        self.extend(low, width, Unsigned)
    }

    pub(in crate::scev) fn truncate(&mut self, expr: Expr, width: u32) -> Expr {
        let data = &self.exprs[expr];
        if data.width == width {
            return expr;
        }
        match data.operator {
            Operator::Constant(ref value) => return self.exprs.constant(value.trunc(width)),
            Operator::Truncate => return self.truncate(data.operands[0], width),
            Operator::Extend(signedness) => {
                return self.resize(data.operands[0], width, signedness);
            }
            Operator::Add | Operator::Mul | Operator::Recurrence(_) => {
                let (operator, operands) = (data.operator.clone(), data.operands.clone());
                let narrow: Operands = operands
                    .iter()
                    .map(|&operand| self.truncate(operand, width))
                    .collect();
                return self.apply(&operator, &narrow, width);
            }
            _ => {}
        }
        self.exprs.node(Operator::Truncate, &[expr], width)
    }

    pub(in crate::scev) fn extend(
        &mut self,
        expr: Expr,
        width: u32,
        signedness: Signedness,
    ) -> Expr {
        if self.width(expr) == width {
            return expr;
        }
        if let Some(folded) = self.extend_inside(expr, width, signedness) {
            return folded;
        }
        if signedness == Signed && self.range(expr, Signed).is_non_negative() {
            return self.extend(expr, width, Unsigned);
        }
        self.exprs
            .node(Operator::Extend(signedness), &[expr], width)
    }

    fn extend_inside(&mut self, expr: Expr, width: u32, signedness: Signedness) -> Option<Expr> {
        let data = &self.exprs[expr];
        let (operator, operands, narrow) =
            (data.operator.clone(), data.operands.clone(), data.width);
        let goes_inside = match operator {
            Operator::Constant(value) => {
                return Some(self.exprs.constant(value.resize(width, signedness)));
            }
            Operator::Extend(inner) if inner == signedness || inner == Unsigned => {
                return Some(self.extend(operands[0], width, inner));
            }
            Operator::Truncate => {
                let fits = self
                    .range(operands[0], signedness)
                    .significant_bits(signedness)
                    <= narrow;
                return fits.then(|| self.resize(operands[0], width, signedness));
            }
            Operator::Recurrence(_) => {
                let no_wrap = self.no_wrap(expr);
                return self.extend_recurrence(expr, width, signedness, no_wrap);
            }
            Operator::Add | Operator::Mul => self.no_wrap(expr).contains(NoWrap::of(signedness)),
            Operator::UDiv => signedness == Unsigned,
            Operator::Min(order) | Operator::Max(order) => order == signedness,
            _ => false,
        };
        goes_inside.then(|| {
            let wide: Operands = operands
                .iter()
                .map(|&operand| self.extend(operand, width, signedness))
                .collect();
            self.apply(&operator, &wide, width)
        })
    }

    /// The widened recurrence, if `no_wrap` says that it runs alike in both widths.
    pub(in crate::scev) fn extend_recurrence(
        &mut self,
        expr: Expr,
        width: u32,
        signedness: Signedness,
        no_wrap: NoWrap,
    ) -> Option<Expr> {
        let header = self.exprs.as_recurrence(expr)?.0;
        let (start, step) = self.as_affine(expr, header)?;
        let step_signedness = match signedness {
            Signed if no_wrap.contains(NoWrap::SIGNED) => Signed,
            Unsigned if no_wrap.contains(NoWrap::UNSIGNED_WITH_SIGNED_STEP) => Signed,
            Unsigned if no_wrap.contains(NoWrap::UNSIGNED) => Unsigned,
            _ => return None,
        };
        let (start, step) = (
            self.extend(start, width, signedness),
            self.extend(step, width, step_signedness),
        );
        Some(self.recurrence(header, start, step))
    }

    /// The address that a pointer holds. An integer is left as it is.
    pub(in crate::scev) fn integer(&mut self, expr: Expr) -> Expr {
        let data = &self.exprs[expr];
        match data.operator {
            _ if data.pointer.is_none() => expr,
            Operator::Unknown(value)
                if self.function.module.const_kind(value) == Some(&ConstKind::Zero) =>
            {
                self.small_constant(data.width, 0)
            }
            Operator::Unknown(_) => self.exprs.node(Operator::PtrToInt, &[expr], data.width),
            _ => self
                .map_operands(expr, |solver, operand| Some(solver.integer(operand)))
                .unwrap_or(expr),
        }
    }
}
