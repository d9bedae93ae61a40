//! From an expression back to instructions.
//!
//! The analysis reads the function and the editor changes it, so a plan is made first. Nothing in
//! a plan can trap, and no instruction gets a flag: the result is poison only if an unknown is.

use passloom_facts::Signedness::{Signed, Unsigned};
use passloom_facts::{Int, Predicate};
use passloom_ir::{
    Block, Detail, Editor, Flags, Inst, InstData, MdNode, Opcode, Place, Type, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::expr::{Expr, Operator};
use super::solver::Solver;

/// The instructions that compute an expression at some place. It is good until the next edit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion {
    steps: Vec<Step>,
    /// The phis that are among the steps, with their first and next values.
    phis: Vec<NewPhi>,
    result: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Existing(Value),
    Step(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Step {
    place: Place,
    data: InstData,
    operands: SmallVec<[Source; 3]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct NewPhi {
    phi: Source,
    entries: Vec<(Source, Block)>,
}

struct Planner<'s, 'a> {
    solver: &'s mut Solver<'a>,
    steps: Vec<Step>,
    phis: Vec<NewPhi>,
    /// What has been planned, and before which instruction. A recurrence serves all places.
    planned: FxHashMap<(Expr, Option<Inst>), Source>,
}

impl Expansion {
    /// How many instructions it adds.
    pub fn instruction_count(&self) -> usize {
        self.steps.len()
    }

    /// The same, with another debug location for the instructions that go just before `before`.
    #[must_use]
    pub fn located(mut self, before: Inst, location: Option<MdNode>) -> Self {
        let own = self
            .steps
            .iter_mut()
            .filter(|step| step.place == Place::Before(before));
        own.for_each(|step| step.data.location = location);
        self
    }

    /// Adds the instructions, and returns the value of the expression.
    pub fn emit(&self, editor: &mut Editor<'_>) -> Value {
        let mut values = Vec::with_capacity(self.steps.len());
        let resolve = |values: &[Value], source| match source {
            Source::Existing(value) => value,
            Source::Step(index) => values[index],
        };
        for step in &self.steps {
            let operands: SmallVec<[Value; 3]> = step
                .operands
                .iter()
                .map(|&source| resolve(&values, source))
                .collect();
            values.push(editor.insert(step.place, step.data, &operands).into());
        }
        for NewPhi { phi, entries } in &self.phis {
            let entries: Vec<Value> = entries
                .iter()
                .flat_map(|&(source, from)| [resolve(&values, source), from.into()])
                .collect();
            editor.set_operands(
                resolve(&values, *phi)
                    .as_inst()
                    .expect("a new phi is a step"),
                &entries,
            );
        }
        resolve(&values, self.result)
    }
}

impl Solver<'_> {
    pub(super) fn plan_expansion(&mut self, expr: Expr, before: Inst) -> Option<Expansion> {
        let mut planner = Planner {
            solver: self,
            steps: Vec::new(),
            phis: Vec::new(),
            planned: FxHashMap::default(),
        };
        planner.has_room_before(before).then_some(())?;
        let result = planner.plan(expr, before)?;
        Some(Expansion {
            steps: planner.steps,
            phis: planner.phis,
            result,
        })
    }
}

impl Planner<'_, '_> {
    fn has_room_before(&self, inst: Inst) -> bool {
        let function = self.solver.function;
        let (opcode, previous) = (function.opcode(inst), function.previous_inst(inst));
        // Nothing may come between a `musttail` call and its return.
        let follows_tail_call =
            std::iter::successors(previous, |&inst| function.previous_inst(inst))
                .take(2)
                .any(|inst| function.inst(inst).flags.contains(Flags::MUSTTAIL));
        opcode != Opcode::Phi
            && !opcode.is_exception_pad()
            && !follows_tail_call
            && self.solver.dominators.is_reachable(function.block_of(inst))
    }

    fn plan(&mut self, expr: Expr, at: Inst) -> Option<Source> {
        let (function, dominators) = (self.solver.function, self.solver.dominators);
        let key = match self.solver.exprs.as_recurrence(expr) {
            Some((header, ..)) => dominators
                .dominates(header, function.block_of(at))
                .then_some((expr, None))?,
            None => (expr, Some(at)),
        };
        if let Some(&known) = self.planned.get(&key) {
            return Some(known);
        }
        let source = self.plan_afresh(expr, at)?;
        self.planned.insert(key, source);
        Some(source)
    }

    fn plan_afresh(&mut self, expr: Expr, at: Inst) -> Option<Source> {
        let (function, data) = (self.solver.function, self.solver.exprs[expr].clone());
        let ty = data
            .pointer
            .unwrap_or_else(|| function.module.int_type(data.width));
        let cast = |planner: &mut Self, opcode| {
            let operand = planner.plan(data.operands[0], at)?;
            Some(planner.add_step(at, InstData::new(opcode, ty), &[operand]))
        };
        match data.operator {
            Operator::Constant(ref value) => Some(self.constant(value.clone())),
            Operator::Unknown(value) => self
                .solver
                .dominators
                .is_available_at(function.body, value, at)
                .then_some(Source::Existing(value)),
            Operator::Truncate => cast(self, Opcode::Trunc),
            Operator::Extend(Unsigned) => cast(self, Opcode::ZExt),
            Operator::Extend(Signed) => cast(self, Opcode::SExt),
            Operator::PtrToInt => cast(self, Opcode::PtrToInt),
            Operator::Add => self.plan_sum(&data.operands, ty, at),
            Operator::UDiv => self.plan_quotient(data.operands[0], data.operands[1], ty, at),
            Operator::Recurrence(header) => self.plan_recurrence(expr, header, ty),
            Operator::Mul | Operator::Min(_) | Operator::Max(_) | Operator::SequentialUMin => {
                // A constant comes first in an expression, and last in an instruction.
                let mut operands = data.operands.clone();
                operands.rotate_left(usize::from(
                    self.solver.exprs.as_constant(data.operands[0]).is_some(),
                ));
                let first = self.plan(operands[0], at)?;
                operands[1..].iter().try_fold(first, |total, &operand| {
                    let next = self.plan(operand, at)?;
                    Some(match data.operator {
                        Operator::Min(signedness) => self.choose(
                            Predicate::Ult.with_signedness(signedness),
                            total,
                            next,
                            ty,
                            at,
                        ),
                        Operator::Max(signedness) => self.choose(
                            Predicate::Ugt.with_signedness(signedness),
                            total,
                            next,
                            ty,
                            at,
                        ),
                        Operator::SequentialUMin => {
                            let next =
                                self.add_step(at, InstData::new(Opcode::Freeze, ty), &[next]);
                            self.choose(Predicate::Ult, total, next, ty, at)
                        }
                        _ => self.add_step(at, InstData::new(Opcode::Mul, ty), &[total, next]),
                    })
                })
            }
        }
    }

    fn plan_sum(&mut self, terms: &[Expr], ty: Type, at: Inst) -> Option<Source> {
        let (bases, terms): (Vec<Expr>, Vec<Expr>) = terms
            .iter()
            .partition(|&&term| self.solver.exprs[term].pointer.is_some());
        if let [base] = bases[..] {
            let offset = self.solver.sum(&terms);
            let (base, offset) = (self.plan(base, at)?, self.plan(offset, at)?);
            return Some(self.advance(base, offset, ty, at));
        }
        let mut total = None;
        for &term in terms.iter().rev() {
            let (core, factor) = self.solver.split_factor(term);
            let (opcode, term) = if factor.is_all_ones() && total.is_some() {
                (Opcode::Sub, core)
            } else {
                (Opcode::Add, term)
            };
            let next = self.plan(term, at)?;
            total = Some(total.map_or(next, |total| {
                self.add_step(at, InstData::new(opcode, ty), &[total, next])
            }));
        }
        total
    }

    fn plan_quotient(
        &mut self,
        dividend: Expr,
        divisor: Expr,
        ty: Type,
        at: Inst,
    ) -> Option<Source> {
        let (dividend, width) = (self.plan(dividend, at)?, self.solver.width(divisor));
        let (opcode, divisor) = match self.solver.exprs.as_constant(divisor).cloned() {
            Some(power) if power.is_power_of_two() => (
                Opcode::LShr,
                self.constant(Int::new(width, power.trailing_zeros().into())),
            ),
            Some(value) if !value.is_zero() => (Opcode::UDiv, self.constant(value)),
            // The place may be one that the original division's guard does not cover.
            _ => {
                let divisor = self.plan(divisor, at)?;
                let (frozen, one) = (
                    self.add_step(at, InstData::new(Opcode::Freeze, ty), &[divisor]),
                    self.constant(Int::one(width)),
                );
                (
                    Opcode::UDiv,
                    self.choose(Predicate::Ugt, frozen, one, ty, at),
                )
            }
        };
        Some(self.add_step(at, InstData::new(opcode, ty), &[dividend, divisor]))
    }

    fn plan_recurrence(&mut self, expr: Expr, header: Block, ty: Type) -> Option<Source> {
        let (function, id) = (self.solver.function, self.solver.loop_with_header(header));
        if let Some(phi) = self.existing_counter(expr, header) {
            return Some(Source::Existing(phi.into()));
        }
        let (_, start, step) = self.solver.exprs.as_recurrence(expr)?;
        let outside = function
            .terminator(self.solver.dominators.idom(header)?)
            .filter(|&inst| self.has_room_before(inst))?;
        let inside = function
            .insts(header)
            .find(|&inst| self.has_room_before(inst))?;
        let start = self.plan(start, outside)?;
        let step = self.plan(
            step,
            if self.solver.precedes(step, header) {
                outside
            } else {
                inside
            },
        )?;
        self.steps.push(Step {
            place: Place::StartOf(header),
            data: InstData::new(Opcode::Phi, ty),
            operands: SmallVec::new(),
        });
        let phi = Source::Step(self.steps.len() - 1);
        let next = self.advance(phi, step, ty, inside);
        let entries = function.predecessors(header).map(|from| {
            (
                if self.solver.loops.contains(id, from) {
                    next
                } else {
                    start
                },
                from,
            )
        });
        self.phis.push(NewPhi {
            phi,
            entries: entries.collect(),
        });
        Some(phi)
    }

    /// A phi that counts like `expr` by constants and without flags, and so is never poison.
    fn existing_counter(&mut self, expr: Expr, header: Block) -> Option<Inst> {
        let function = self.solver.function;
        let is_constant = |value| function.module.as_int(value).is_some();
        function.body.phis(header).find(|&phi| {
            let is_plain = self
                .solver
                .start_and_next(phi)
                .is_some_and(|(start, next)| {
                    let increment = next.as_inst().filter(|&next| {
                        function.opcode(next) == Opcode::Add && function.inst(next).flags.is_empty()
                    });
                    is_constant(start)
                        && increment.is_some_and(|next| {
                            function.operands(next)[0] == phi.into()
                                && is_constant(function.operands(next)[1])
                        })
                });
            is_plain && self.solver.expression(phi.into()) == Some(expr)
        })
    }

    /// An integer plus another, or a pointer plus a number of bytes.
    fn advance(&mut self, base: Source, offset: Source, ty: Type, at: Inst) -> Source {
        let module = self.solver.function.module;
        let Some(space) = module.address_space(ty) else {
            return self.add_step(at, InstData::new(Opcode::Add, ty), &[base, offset]);
        };
        let byte = module.int_type(8);
        let bytes = module.pointer_to(byte, space);
        let convert = |planner: &mut Self, value, to| {
            if bytes == ty {
                value
            } else {
                planner.add_step(at, InstData::new(Opcode::BitCast, to), &[value])
            }
        };
        let base = convert(self, base, bytes);
        let moved = self.add_step(
            at,
            InstData::new(Opcode::GetElementPtr, bytes).with_detail(Detail::Gep(byte)),
            &[base, offset],
        );
        convert(self, moved, ty)
    }

    /// `first` if the comparison holds, else `second`.
    fn choose(
        &mut self,
        predicate: Predicate,
        first: Source,
        second: Source,
        ty: Type,
        at: Inst,
    ) -> Source {
        let comparison = InstData::new(Opcode::ICmp, self.solver.function.module.int_type(1))
            .with_detail(Detail::IntCompare(predicate));
        let holds = self.add_step(at, comparison, &[first, second]);
        self.add_step(
            at,
            InstData::new(Opcode::Select, ty),
            &[holds, first, second],
        )
    }

    fn constant(&self, value: Int) -> Source {
        Source::Existing(self.solver.function.module.const_int(value))
    }

    fn add_step(&mut self, at: Inst, data: InstData, operands: &[Source]) -> Source {
        let location = self.solver.function.inst(at).location;
        self.steps.push(Step {
            place: Place::Before(at),
            data: InstData { location, ..data },
            operands: operands.into(),
        });
        Source::Step(self.steps.len() - 1)
    }
}
