//! Sums, products, quotients and recurrences.
//!
//! A sum has one term for each product of non-constant factors. A constant factor is spread over
//! a sum, and whatever precedes a loop moves into a recurrence of that loop.

use passloom_facts::{Int, Overflow, Signedness::Unsigned};
use passloom_ir::Block;
use smallvec::SmallVec;

use crate::scev::expr::{Expr, Operands, Operator};
use crate::scev::solver::Solver;

impl Solver<'_> {
    pub(in crate::scev) fn add(&mut self, left: Expr, right: Expr) -> Expr {
        self.sum(&[left, right])
    }

    pub(in crate::scev) fn add_constant(&mut self, expr: Expr, constant: i64) -> Expr {
        let constant = self.small_constant(self.width(expr), constant);
        self.add(expr, constant)
    }

    pub(in crate::scev) fn sub(&mut self, left: Expr, right: Expr) -> Expr {
        let negated = self.negate(right);
        self.add(left, negated)
    }

    pub(in crate::scev) fn negate(&mut self, expr: Expr) -> Expr {
        self.scale(expr, Int::all_ones(self.width(expr)))
    }

    pub(in crate::scev) fn scale(&mut self, expr: Expr, factor: Int) -> Expr {
        if factor.is_one() {
            return expr;
        }
        let factor = self.exprs.constant(factor);
        self.product(&[factor, expr])
    }

    pub(in crate::scev) fn recurrence(&mut self, header: Block, start: Expr, step: Expr) -> Expr {
        if self.exprs.as_constant(step).is_some_and(Int::is_zero) {
            return start;
        }
        self.exprs.node(
            Operator::Recurrence(header),
            &[start, step],
            self.width(start),
        )
    }

    pub(in crate::scev) fn sum(&mut self, operands: &[Expr]) -> Expr {
        let width = self.width(operands[0]);
        let flat = self.flatten(&Operator::Add, operands);
        let mut constant = Int::zero(width);
        let mut multiples: SmallVec<[(Expr, Int); 4]> = SmallVec::new();
        let mut recurrences = Operands::new();
        for term in flat {
            match &self.exprs[term].operator {
                Operator::Constant(value) => constant = constant.wrapping_add(value),
                Operator::Recurrence(_) => recurrences.push(term),
                _ => {
                    let (core, factor) = self.split_factor(term);
                    match multiples.iter_mut().find(|known| known.0 == core) {
                        Some(known) => known.1 = known.1.wrapping_add(&factor),
                        None => multiples.push((core, factor)),
                    }
                }
            }
        }
        multiples.retain(|multiple| !multiple.1.is_zero());
        let mut terms: Operands = multiples
            .into_iter()
            .map(|(core, factor)| self.scale(core, factor))
            .collect();
        if !constant.is_zero() || (terms.is_empty() && recurrences.is_empty()) {
            terms.push(self.exprs.constant(constant));
        }
        terms.append(&mut recurrences);
        match self.latest_header(&terms) {
            Some(header) if terms.len() > 1 => self.sum_around(header, terms),
            _ => self.sorted(Operator::Add, terms),
        }
    }

    /// Merges the recurrences of `header` with each other and with the terms that precede it.
    fn sum_around(&mut self, header: Block, terms: Operands) -> Expr {
        let (mut starts, mut steps, mut rest) = (Operands::new(), Operands::new(), Operands::new());
        for term in terms {
            match self.exprs.as_recurrence(term) {
                Some((own, start, step)) if own == header => {
                    starts.push(start);
                    steps.push(step);
                }
                _ if self.precedes(term, header) => starts.push(term),
                _ => rest.push(term),
            }
        }
        let start = if let [only] = starts[..] {
            only
        } else {
            self.sum(&starts)
        };
        let step = if let [only] = steps[..] {
            only
        } else {
            self.sum(&steps)
        };
        let merged = self.recurrence(header, start, step);
        rest.push(merged);
        if merged == start {
            self.sum(&rest)
        } else {
            self.sorted(Operator::Add, rest)
        }
    }

    pub(in crate::scev) fn product(&mut self, operands: &[Expr]) -> Expr {
        let mut constant = Int::one(self.width(operands[0]));
        let mut factors = self.flatten(&Operator::Mul, operands);
        factors.retain(|factor| {
            let value = self.exprs.as_constant(*factor);
            value
                .inspect(|value| constant = constant.wrapping_mul(value))
                .is_none()
        });
        if factors.is_empty() || constant.is_zero() {
            return self.exprs.constant(constant);
        }
        if !constant.is_one() {
            if let [only] = factors[..]
                && self.exprs[only].operator == Operator::Add
            {
                let terms = self.exprs[only].operands.clone();
                let terms: Operands = terms
                    .iter()
                    .map(|&term| self.scale(term, constant.clone()))
                    .collect();
                return self.sum(&terms);
            }
            factors.push(self.exprs.constant(constant));
        }
        let header = self.latest_header(&factors).filter(|_| factors.len() > 1);
        let merged = header.and_then(|header| self.product_around(header, &factors));
        merged.unwrap_or_else(|| self.sorted(Operator::Mul, factors))
    }

    /// The product as a recurrence of `header`, if all other factors precede that.
    fn product_around(&mut self, header: Block, factors: &[Expr]) -> Option<Expr> {
        let (invariant, varying): (Operands, Operands) = factors
            .iter()
            .copied()
            .partition(|&factor| self.precedes(factor, header));
        let (start, step) = match varying[..] {
            [only] => self
                .exprs
                .as_recurrence(only)
                .map(|(_, start, step)| (start, step))?,
            // (a + bk)(c + dk) grows by (ad + bc + bd) + 2bdk.
            [left, right] => {
                let ((a, b), (c, d)) = (
                    self.as_affine(left, header)?,
                    self.as_affine(right, header)?,
                );
                let [ac, ad, bc, bd] =
                    [[a, c], [a, d], [b, c], [b, d]].map(|pair| self.product(&pair));
                let (first, second) = (self.sum(&[ad, bc, bd]), self.add(bd, bd));
                (ac, self.recurrence(header, first, second))
            }
            _ => return None,
        };
        let [start, step] =
            [start, step].map(|part| self.product(&[&invariant[..], &[part]].concat()));
        Some(self.recurrence(header, start, step))
    }

    pub(in crate::scev) fn udiv(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let exact = self
            .exprs
            .as_constant(divisor)
            .filter(|divisor| !divisor.is_zero())
            .cloned();
        let folded = exact.and_then(|divisor| self.divide_by_constant(dividend, &divisor));
        folded.unwrap_or_else(|| {
            self.exprs
                .node(Operator::UDiv, &[dividend, divisor], self.width(dividend))
        })
    }

    fn divide_by_constant(&mut self, dividend: Expr, divisor: &Int) -> Option<Expr> {
        if divisor.is_one() {
            return Some(dividend);
        }
        match &self.exprs[dividend].operator {
            Operator::Constant(value) => {
                Some(self.exprs.constant(value.checked_div(divisor, Unsigned)?))
            }
            Operator::UDiv => {
                let (inner, first) = (
                    self.exprs[dividend].operands[0],
                    self.exprs[dividend].operands[1],
                );
                let both = self
                    .exprs
                    .as_constant(first)?
                    .checked_mul(divisor, Unsigned)?;
                let both = self.exprs.constant(both);
                Some(self.udiv(inner, both))
            }
            Operator::Mul => {
                let (core, factor) = self.split_factor(dividend);
                let fits = factor.checked_rem(divisor, Unsigned)?.is_zero()
                    && self
                        .range(core, Unsigned)
                        .mul_overflow(&factor.clone().into(), Unsigned)
                        == Overflow::Never;
                fits.then(|| Some(self.scale(core, factor.checked_div(divisor, Unsigned)?)))?
            }
            _ => None,
        }
    }

    pub(in crate::scev) fn urem(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        if let Some(power) = self
            .exprs
            .as_constant(divisor)
            .filter(|divisor| divisor.is_power_of_two())
        {
            return self.low_bits(dividend, power.trailing_zeros());
        }
        let quotient = self.udiv(dividend, divisor);
        let whole = self.product(&[quotient, divisor]);
        self.sub(dividend, whole)
    }

    /// A term without its constant factor, and that factor.
    pub(in crate::scev) fn split_factor(&mut self, term: Expr) -> (Expr, Int) {
        let data = &self.exprs[term];
        let factor = data
            .operands
            .first()
            .and_then(|&first| self.exprs.as_constant(first));
        match factor.filter(|_| data.operator == Operator::Mul).cloned() {
            Some(factor) => (
                self.sorted(Operator::Mul, data.operands[1..].into()),
                factor,
            ),
            None => (term, Int::one(data.width)),
        }
    }

    fn latest_header(&self, operands: &[Expr]) -> Option<Block> {
        let headers = operands
            .iter()
            .filter_map(|&operand| Some(self.exprs.as_recurrence(operand)?.0));
        headers.max_by_key(|&header| self.position(header))
    }
}
