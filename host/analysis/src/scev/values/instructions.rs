//! The expression of each kind of instruction, given those of its operands.

use passloom_facts::Signedness::{self, Signed, Unsigned};
use passloom_facts::{Int, Predicate};
use passloom_ir::{Detail, Flags, Inst, Intrinsic, Opcode, Value};

use super::{Obstacle, Phis, Translation};
use crate::scev::NoWrap;
use crate::scev::expr::{Expr, Operands};
use crate::scev::solver::Solver;

/// How many flagged operations an extension is pushed through.
const EXTENSION_DEPTH: u32 = 4;

/// A `getelementptr` with more indices is an unknown.
const INDEX_LIMIT: usize = 32;

/// Whether an instruction with this opcode can be anything but an unknown.
pub(super) fn may_translate(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Add | Sub
            | Mul
            | UDiv
            | SDiv
            | URem
            | SRem
            | Shl
            | LShr
            | AShr
            | And
            | Or
            | Xor
            | Trunc
            | ZExt
            | SExt
            | PtrToInt
            | PtrToAddr
            | BitCast
            | GetElementPtr
            | Select
            | Phi
            | Call
    )
}

impl Solver<'_> {
    pub(super) fn instruction(&mut self, inst: Inst, phis: Phis) -> Translation {
        let function = self.function;
        let (data, operands) = (function.body.inst(inst), function.body.operands(inst));
        let width = self.width_of_type(data.ty).ok_or(Obstacle::Opaque)?;
        match data.opcode {
            Opcode::Phi => self.phi(inst, phis),
            Opcode::GetElementPtr => self.address(inst, width, phis),
            Opcode::Select => self.select(operands, phis),
            Opcode::Call => self.intrinsic(inst, phis),
            Opcode::BitCast => self.operand(operands[0], phis),
            Opcode::Trunc | Opcode::PtrToInt | Opcode::PtrToAddr => {
                let source = self.operand(operands[0], phis)?;
                let source = self.integer(source);
                Ok(self.resize(source, width, Unsigned))
            }
            Opcode::SExt => self.extension(operands[0], width, Signed, phis, EXTENSION_DEPTH),
            Opcode::ZExt => {
                let plain = self.extension(operands[0], width, Unsigned, phis, EXTENSION_DEPTH)?;
                let is_stuck =
                    self.exprs[plain].has_recurrence && self.exprs.as_recurrence(plain).is_none();
                if is_stuck && data.flags.contains(Flags::NNEG) {
                    let signed =
                        self.extension(operands[0], width, Signed, phis, EXTENSION_DEPTH)?;
                    return Ok(self.exprs.as_recurrence(signed).map_or(plain, |_| signed));
                }
                Ok(plain)
            }
            _ => self.binary(inst, phis),
        }
    }

    fn binary(&mut self, inst: Inst, phis: Phis) -> Translation {
        let function = self.function;
        let (data, operands) = (function.body.inst(inst), function.body.operands(inst));
        let constant = function.module.as_int(operands[1]);
        let is_sum = data.flags.contains(Flags::DISJOINT);
        // Most bit operations are unknowns: find that out before looking at their operands.
        let is_bitwise = matches!(
            data.opcode,
            Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Shl | Opcode::LShr | Opcode::AShr
        );
        if is_bitwise && !is_sum && constant.is_none() {
            return Err(Obstacle::Opaque);
        }
        let (left, right) = (
            self.operand(operands[0], phis)?,
            self.operand(operands[1], phis)?,
        );
        let width = self.width(left);
        let amount = constant
            .map(|amount| amount.to_u32_at_most(width))
            .filter(|&amount| amount < width);
        Ok(match (data.opcode, constant, amount) {
            (Opcode::Add, ..) => self.add(left, right),
            (Opcode::Or, ..) if is_sum => self.add(left, right),
            (Opcode::Sub, ..) => self.sub(left, right),
            (Opcode::Mul, ..) => self.product(&[left, right]),
            (Opcode::SDiv | Opcode::SRem, ..)
                if ![left, right]
                    .iter()
                    .all(|&side| self.range(side, Signed).is_non_negative()) =>
            {
                return Err(Obstacle::Opaque);
            }
            (Opcode::UDiv | Opcode::SDiv, ..) => self.udiv(left, right),
            (Opcode::URem | Opcode::SRem, ..) => self.urem(left, right),
            (Opcode::Shl, _, Some(amount)) => self.scale(left, Int::power_of_two(width, amount)),
            (Opcode::LShr, _, Some(amount)) => self.shift_right(left, amount),
            (Opcode::AShr, _, Some(amount)) => {
                self.arithmetic_shift(operands[0], left, amount, phis)?
            }
            (Opcode::And, Some(mask), _) => self.mask(left, mask)?,
            (Opcode::Or, Some(bits), _)
                if bits.significant_bits(Unsigned) <= self.trailing_zeros(left, &[]) =>
            {
                self.add(left, right)
            }
            (Opcode::Xor, Some(bits), _) if bits.is_min_value(Signed) => self.add(left, right),
            (Opcode::Xor, Some(bits), _)
                if self
                    .range(left, Unsigned)
                    .max_value(Unsigned)
                    .ule(&Int::low_bits(width, bits.trailing_ones())) =>
            {
                self.sub(right, left)
            }
            _ => return Err(Obstacle::Opaque),
        })
    }

    fn shift_right(&mut self, expr: Expr, amount: u32) -> Expr {
        let divisor = self
            .exprs
            .constant(Int::power_of_two(self.width(expr), amount));
        self.udiv(expr, divisor)
    }

    /// `ashr (shl x, c), c` extends the low bits of `x`.
    fn arithmetic_shift(
        &mut self,
        value: Value,
        expr: Expr,
        amount: u32,
        phis: Phis,
    ) -> Translation {
        let (function, width) = (self.function, self.width(expr));
        if let Some(shift) = value
            .as_inst()
            .filter(|&inst| function.opcode(inst) == Opcode::Shl)
            && function
                .module
                .as_int(function.operands(shift)[1])
                .and_then(Int::to_u64)
                == Some(amount.into())
        {
            let source = self.operand(function.operands(shift)[0], phis)?;
            let low = self.truncate(source, width - amount);
            return Ok(self.extend(low, width, Signed));
        }
        let is_logical = self.range(expr, Signed).is_non_negative();
        is_logical
            .then(|| self.shift_right(expr, amount))
            .ok_or(Obstacle::Opaque)
    }

    /// `and` with one run of ones is a division, a truncation and a multiplication.
    fn mask(&mut self, expr: Expr, mask: &Int) -> Translation {
        let (low, count) = (mask.trailing_zeros(), mask.count_ones());
        if count == 0 || low + count + mask.leading_zeros() != mask.width() {
            return Err(Obstacle::Opaque);
        }
        let shifted = self.shift_right(expr, low);
        let field = if low + count == mask.width() {
            shifted
        } else {
            self.low_bits(shifted, count)
        };
        Ok(self.scale(field, Int::power_of_two(mask.width(), low)))
    }

    /// Widens a value. If an operation with `nsw` or `nuw` wraps, the value is poison, so for this
    /// value alone its flags can be trusted. That is done only to keep a recurrence.
    fn extension(
        &mut self,
        value: Value,
        width: u32,
        signedness: Signedness,
        phis: Phis,
        depth: u32,
    ) -> Translation {
        let (function, expr) = (self.function, self.operand(value, phis)?);
        let varies = self.exprs[expr].has_recurrence && depth > 0;
        let Some(inst) = value.as_inst().filter(|_| varies) else {
            return Ok(self.extend(expr, width, signedness));
        };
        let (data, operands) = (function.body.inst(inst), function.body.operands(inst));
        if let Some(source) = self.copied_by(inst) {
            return self.extension(source, width, signedness, phis, depth - 1);
        } else if data.opcode == Opcode::Phi {
            let no_wrap = self.phi_no_wrap(inst);
            if let Some(wide) = self.extend_recurrence(expr, width, signedness, no_wrap) {
                return Ok(wide);
            }
        } else if matches!(
            data.opcode,
            Opcode::Add | Opcode::Or | Opcode::Sub | Opcode::Mul | Opcode::Shl
        ) && NoWrap::promised_by(data.flags).contains(NoWrap::of(signedness))
        {
            let left = self.extension(operands[0], width, signedness, phis, depth - 1)?;
            let right = self.extension(operands[1], width, signedness, phis, depth - 1)?;
            return Ok(match data.opcode {
                Opcode::Sub => self.sub(left, right),
                Opcode::Mul => self.product(&[left, right]),
                Opcode::Shl => match self.exprs.as_constant(right) {
                    Some(amount) => {
                        self.scale(left, Int::power_of_two(width, amount.to_u32_at_most(width)))
                    }
                    None => self.extend(expr, width, signedness),
                },
                _ => self.add(left, right),
            });
        }
        Ok(self.extend(expr, width, signedness))
    }

    fn address(&mut self, inst: Inst, width: u32, phis: Phis) -> Translation {
        let function = self.function;
        let (module, operands) = (function.module, function.body.operands(inst));
        let (Detail::Gep(mut ty), ..=INDEX_LIMIT) = (function.inst(inst).detail, operands.len())
        else {
            return Err(Obstacle::Opaque);
        };
        let layout = module.data_layout();
        let mut terms = Operands::from_elem(self.operand(operands[0], phis)?, 1);
        for (position, &index) in operands[1..].iter().enumerate() {
            if position > 0 && module.struct_fields(ty).is_some() {
                let field = module
                    .as_int(index)
                    .and_then(Int::to_u64)
                    .ok_or(Obstacle::Opaque)?;
                let offset = layout
                    .field_offset(module, ty, field as usize)
                    .ok_or(Obstacle::Opaque)?;
                terms.push(self.exprs.constant(Int::new(width, offset)));
                ty = module.member_type(ty, field).ok_or(Obstacle::Opaque)?;
                continue;
            }
            if position > 0 {
                // The lanes of a vector are packed, unlike the elements of an array.
                let is_array = module.scalar_type(ty) == ty;
                ty = module
                    .member_type(ty, 0)
                    .filter(|_| is_array)
                    .ok_or(Obstacle::Opaque)?;
            }
            let size = layout.of(module, ty).ok_or(Obstacle::Opaque)?.alloc_size();
            let count = match self.operand(index, phis)? {
                count if self.width(count) >= width => self.truncate(count, width),
                _ => self.extension(index, width, Signed, phis, EXTENSION_DEPTH)?,
            };
            terms.push(self.scale(count, Int::new(width, size)));
        }
        Ok(self.sum(&terms))
    }

    /// `a > b ? a + x : b + x` is a maximum, `a > b ? b + x : a + x` a minimum, and
    /// `a == 0 ? 1 + x : a + x` a maximum again.
    fn select(&mut self, operands: &[Value], phis: Phis) -> Translation {
        let function = self.function;
        let test = operands[0].as_inst().ok_or(Obstacle::Opaque)?;
        let (Detail::IntCompare(predicate), &[left, right]) =
            (function.inst(test).detail, function.operands(test))
        else {
            return Err(Obstacle::Opaque);
        };
        let ty = function.type_of(left);
        if ty != function.type_of(operands[1]) || function.module.is_pointer(ty) {
            return Err(Obstacle::Opaque);
        }
        let (mut left, mut right) = (self.operand(left, phis)?, self.operand(right, phis)?);
        let (mut taken, mut other) = (
            self.operand(operands[1], phis)?,
            self.operand(operands[2], phis)?,
        );
        match predicate {
            Predicate::Ne => (taken, other) = (other, taken),
            Predicate::Ult | Predicate::Ule | Predicate::Slt | Predicate::Sle => {
                (left, right) = (right, left)
            }
            _ => {}
        }
        // Only a constant is added back: anything else might be poison in the arm not taken.
        let same_offset = |solver: &mut Self, first, second| {
            let offset = solver.exprs.offset(taken, first)?;
            (solver.exprs.offset(other, second)? == offset).then(|| solver.exprs.constant(offset))
        };
        let (extremum, offset) = match predicate.signedness() {
            Some(signedness) => match same_offset(self, left, right) {
                Some(offset) => (self.max(&[left, right], signedness), offset),
                None => {
                    let offset = same_offset(self, right, left).ok_or(Obstacle::Opaque)?;
                    (self.min(&[left, right], signedness), offset)
                }
            },
            None if self.exprs.as_constant(right).is_some_and(Int::is_zero) => {
                let one = self.small_constant(self.width(left), 1);
                let offset = same_offset(self, one, left).ok_or(Obstacle::Opaque)?;
                (self.max(&[left, one], Unsigned), offset)
            }
            None => return Err(Obstacle::Opaque),
        };
        Ok(self.add(extremum, offset))
    }

    fn intrinsic(&mut self, inst: Inst, phis: Phis) -> Translation {
        let call = self.function.call(inst).ok_or(Obstacle::Opaque)?;
        let intrinsic = call.intrinsic().ok_or(Obstacle::Opaque)?;
        let pair = |solver: &mut Self| {
            Ok([
                solver.operand(call.arguments()[0], phis)?,
                solver.operand(call.arguments()[1], phis)?,
            ])
        };
        match intrinsic {
            Intrinsic::SMin => pair(self).map(|pair| self.min(&pair, Signed)),
            Intrinsic::UMin => pair(self).map(|pair| self.min(&pair, Unsigned)),
            Intrinsic::SMax => pair(self).map(|pair| self.max(&pair, Signed)),
            Intrinsic::UMax => pair(self).map(|pair| self.max(&pair, Unsigned)),
            Intrinsic::USubSat => {
                let [left, right] = pair(self)?;
                let taken = self.min(&[left, right], Unsigned);
                Ok(self.sub(left, taken))
            }
            Intrinsic::UAddSat => {
                let [left, right] = pair(self)?;
                let most = self.small_constant(self.width(left), -1);
                let room = self.sub(most, right);
                let clamped = self.min(&[left, room], Unsigned);
                Ok(self.add(clamped, right))
            }
            Intrinsic::Abs => {
                let value = self.operand(call.arguments()[0], phis)?;
                let negated = self.negate(value);
                Ok(self.max(&[value, negated], Signed))
            }
            _ => Err(Obstacle::Opaque),
        }
    }
}
