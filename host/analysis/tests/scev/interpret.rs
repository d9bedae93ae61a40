//! An interpreter for generated functions and for expressions. It knows poison and undefined
//! behaviour, and shares no arithmetic with the analysis.

use std::collections::HashMap;

use passloom_analysis::scev::{Expr, Operator, ScalarEvolution};
use passloom_facts::Signedness::{self, Signed, Unsigned};
use passloom_facts::{Int, Predicate};
use passloom_ir::{Block, Detail, Flags, Function, Inst, Opcode, Value};

/// The bits of an integer or address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub width: u32,
    pub unsigned: i128,
}

/// The state of a run. A value that is `None` is poison.
pub struct Machine<'a> {
    pub function: Function<'a>,
    pub values: HashMap<Value, Option<Bits>>,
    /// By header: how many backedges its loop has taken since it was last entered.
    pub rounds: HashMap<Block, i128>,
}

/// What an instruction leads to.
pub enum Effect {
    Continue,
    Jump(Block),
    End,
    Undefined,
}

impl Bits {
    pub fn new(width: u32, value: i128) -> Self {
        Self {
            width,
            unsigned: value & ((1 << width) - 1),
        }
    }

    pub fn read(self, signedness: Signedness) -> i128 {
        let is_negative = signedness == Signed && self.unsigned >> (self.width - 1) == 1;
        self.unsigned - (i128::from(is_negative) << self.width)
    }

    pub fn to_int(self) -> Int {
        Int::from_i128(self.width, self.unsigned)
    }

    pub fn compare(self, predicate: Predicate, other: Self) -> bool {
        let signedness = predicate.signedness().unwrap_or(Unsigned);
        predicate.accepts(self.read(signedness).cmp(&other.read(signedness)))
    }
}

pub fn fits(exact: i128, width: u32, signedness: Signedness) -> bool {
    Bits::new(width, exact).read(signedness) == exact
}

impl Machine<'_> {
    pub fn get(&self, value: Value) -> Option<Bits> {
        match self.function.module.as_int(value) {
            Some(constant) => Some(Bits::new(constant.width(), constant.to_i128().unwrap())),
            None => self.values[&value],
        }
    }

    pub fn execute(&mut self, inst: Inst) -> Effect {
        let (function, opcode) = (self.function, self.function.opcode(inst));
        let operands = function.body.operands(inst);
        let jump = |target: Value| Effect::Jump(target.as_block().unwrap());
        match (opcode, operands) {
            (Opcode::Ret, _) => return Effect::End,
            (Opcode::Br, &[target]) => return jump(target),
            (Opcode::Br, &[test, yes, no]) => {
                return self.get(test).map_or(Effect::Undefined, |test| {
                    jump(if test.unsigned == 1 { yes } else { no })
                });
            }
            (Opcode::Switch, &[value, default, case, target]) => {
                return self.get(value).map_or(Effect::Undefined, |value| {
                    jump(if Some(value) == self.get(case) {
                        target
                    } else {
                        default
                    })
                });
            }
            (Opcode::Call, &[callee, test]) => {
                let is_assumption =
                    function.module.global_name(callee.as_global().unwrap()) == "llvm.assume";
                return match (is_assumption, self.get(test).map(|test| test.unsigned == 1)) {
                    (true, Some(true)) | (false, Some(false) | None) => Effect::Continue,
                    (true, _) => Effect::Undefined,
                    (false, _) => Effect::End,
                };
            }
            (Opcode::UDiv, _)
                if self
                    .get(operands[1])
                    .is_none_or(|divisor| divisor.unsigned == 0) =>
            {
                return Effect::Undefined;
            }
            _ => {}
        }
        let result = self.compute(inst);
        self.values.insert(inst.into(), result);
        Effect::Continue
    }

    fn compute(&self, inst: Inst) -> Option<Bits> {
        let (module, data, operands) = (
            self.function.module,
            self.function.inst(inst),
            self.function.operands(inst),
        );
        let (width, has) = (module.int_width(data.ty).unwrap_or(16), |flag| {
            data.flags.contains(flag)
        });
        let operand = |index: usize| self.get(operands[index]);
        let exact = |operation: &dyn Fn(Signedness) -> i128| {
            let keeps =
                |flag, signedness| !has(flag) || fits(operation(signedness), width, signedness);
            (keeps(Flags::NUW, Unsigned) && keeps(Flags::NSW, Signed)).then(|| operation(Unsigned))
        };
        let result = match (data.opcode, data.detail) {
            (Opcode::Select, _) => return operand(if operand(0)?.unsigned == 1 { 1 } else { 2 }),
            (Opcode::Freeze, _) => operand(0).map_or(5, |value| value.unsigned),
            (Opcode::ZExt, _) if has(Flags::NNEG) && operand(0)?.read(Signed) < 0 => return None,
            (Opcode::ZExt | Opcode::Trunc | Opcode::PtrToInt, _) => operand(0)?.unsigned,
            (Opcode::SExt, _) => operand(0)?.read(Signed),
            (Opcode::Call, _) => {
                let name = module.global_name(operands[0].as_global()?).to_string();
                let signedness = if name.starts_with("llvm.s") {
                    Signed
                } else {
                    Unsigned
                };
                let (left, right) = (operand(1)?.read(signedness), operand(2)?.read(signedness));
                match &name[6..9] {
                    "min" => left.min(right),
                    "max" => left.max(right),
                    "sub" => (left - right).max(0),
                    _ => (left + right).min((1 << width) - 1),
                }
            }
            (_, Detail::Gep(element)) => {
                let (base, size) = (
                    operand(0)?.unsigned,
                    i128::from(module.int_width(element)? / 8),
                );
                let index = Bits::new(16, operand(1)?.read(Signed));
                let stays = |signedness| fits(base + size * index.read(signedness), 16, Unsigned);
                ((!has(Flags::INBOUNDS) || stays(Signed)) && (!has(Flags::NUW) || stays(Unsigned)))
                    .then_some(base + size * index.unsigned)?
            }
            (opcode, detail) => {
                let (left, right) = (operand(0)?, operand(1)?);
                match (opcode, detail) {
                    (_, Detail::IntCompare(_))
                        if has(Flags::SAMESIGN)
                            && (left.read(Signed) < 0) != (right.read(Signed) < 0) =>
                    {
                        return None;
                    }
                    (_, Detail::IntCompare(predicate)) => left.compare(predicate, right).into(),
                    (Opcode::Add, _) => exact(&|reading| left.read(reading) + right.read(reading))?,
                    (Opcode::Sub, _) => exact(&|reading| left.read(reading) - right.read(reading))?,
                    (Opcode::Mul, _) => exact(&|reading| left.read(reading) * right.read(reading))?,
                    (Opcode::Shl, _) => exact(&|reading| left.read(reading) << right.unsigned)?,
                    (Opcode::LShr, _) => left.unsigned >> right.unsigned,
                    (Opcode::AShr, _) => left.read(Signed) >> right.unsigned,
                    (Opcode::UDiv, _) => left.unsigned / right.unsigned,
                    (Opcode::URem, _) => left.unsigned % right.unsigned,
                    (Opcode::SDiv, _) => left.read(Signed) / right.read(Signed),
                    (Opcode::SRem, _) => left.read(Signed) % right.read(Signed),
                    (Opcode::And, _) => left.unsigned & right.unsigned,
                    (Opcode::Or, _)
                        if has(Flags::DISJOINT) && left.unsigned & right.unsigned != 0 =>
                    {
                        return None;
                    }
                    (Opcode::Or, _) => left.unsigned | right.unsigned,
                    (Opcode::Xor, _) => left.unsigned ^ right.unsigned,
                    _ => panic!("{opcode:?} is not generated"),
                }
            }
        };
        Some(Bits::new(width, result))
    }

    /// What an expression comes to now.
    pub fn evaluate(&self, scev: &ScalarEvolution<'_>, expr: Expr) -> Option<Bits> {
        let data = scev.data(expr).unwrap();
        let mut operands = data
            .operands
            .iter()
            .map(|&operand| self.evaluate(scev, operand));
        let mut fold = |signedness, combine: fn(i128, i128) -> i128| {
            let first = operands.next()??.read(signedness);
            operands.try_fold(first, |total, next| {
                Some(combine(total, next?.read(signedness)))
            })
        };
        let result = match data.operator {
            Operator::Constant(ref value) => value.to_i128().unwrap(),
            Operator::Unknown(value) => return self.get(value),
            Operator::Truncate | Operator::PtrToInt | Operator::Add => {
                fold(Unsigned, i128::wrapping_add)?
            }
            Operator::Extend(signedness) => fold(signedness, i128::wrapping_add)?,
            Operator::Mul => fold(Unsigned, i128::wrapping_mul)?,
            Operator::UDiv => fold(Unsigned, |left, right| left / right.max(1))?,
            Operator::Min(signedness) => fold(signedness, i128::min)?,
            Operator::Max(signedness) => fold(signedness, i128::max)?,
            Operator::SequentialUMin => operands.try_fold(i128::MAX, |least, next| {
                Some(if least == 0 {
                    0
                } else {
                    least.min(next?.unsigned)
                })
            })?,
            // Newton's series: the n-th operand of the chain counts "round choose n" times.
            Operator::Recurrence(header) => {
                let (round, mut rest, mut total, mut choose) = (self.rounds[&header], expr, 0, 1);
                for n in 0..=round {
                    let link = scev.data(rest).unwrap();
                    if link.operator != data.operator {
                        total += choose * self.evaluate(scev, rest)?.unsigned;
                        break;
                    }
                    total += choose * self.evaluate(scev, link.operands[0])?.unsigned;
                    (rest, choose) = (link.operands[1], choose * (round - n) / (n + 1));
                }
                total
            }
        };
        Some(Bits::new(data.width, result))
    }
}
