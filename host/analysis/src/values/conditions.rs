//! What is known to hold at a point: the tests of the branches and switches that dominate it, and
//! what `llvm.assume` has promised on the way.

use passloom_facts::Predicate;
use passloom_ir::{Block, Detail, Function, Inst, Intrinsic, Opcode, Value};
use smallvec::SmallVec;

use crate::{Analyses, DominatorTree};

/// How many dominators are searched.
const MAX_BLOCKS: usize = 256;
/// The search stops once it has this many conditions.
const MAX_CONDITIONS: usize = 64;
/// How many parts of one test, joined by `and`, `or` and `not`, are looked at.
const MAX_PARTS: usize = 16;
/// How far after a point an assumption may stand.
const MAX_LOOKAHEAD: usize = 32;

/// Where a question is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Point {
    /// Just before an instruction.
    Before(Inst),
    /// On the way from one block to another.
    Edge(Block, Block),
    /// Where no conditions are known.
    Anywhere,
}

/// Something that holds. The values that it tests are not poison, or the test would have been
/// undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    /// An `i1` has this value.
    Is(Value, bool),
    /// `left predicate right`
    Compare {
        predicate: Predicate,
        left: Value,
        right: Value,
    },
    /// A `switch` on `value` went to `target`.
    Switched {
        value: Value,
        switch: Inst,
        target: Block,
    },
    /// An `align` bundle: the pointer is a multiple of this power of two.
    Aligned(Value, u64),
    /// A `nonnull` bundle.
    NonNull(Value),
}

pub(crate) type Conditions = Vec<Condition>;

impl Condition {
    /// Whether the condition may tell something about `value`.
    #[inline]
    pub(super) fn concerns(self, function: Function<'_>, value: Value) -> bool {
        let concerns = |tested| is_or_follows_from(function, tested, value);
        match self {
            // What a comparison tells about its operands is a condition of its own.
            Self::Is(tested, _)
                if tested
                    .as_inst()
                    .is_some_and(|inst| function.opcode(inst) == Opcode::ICmp) =>
            {
                tested == value
            }
            Self::Is(tested, _) | Self::Switched { value: tested, .. } => concerns(tested),
            Self::Compare { left, right, .. } => concerns(left) || concerns(right),
            Self::Aligned(pointer, _) | Self::NonNull(pointer) => pointer == value,
        }
    }
}

/// Whether `tested` is `value`, or one step from it that can be undone.
#[inline]
pub(super) fn is_or_follows_from(function: Function<'_>, tested: Value, value: Value) -> bool {
    use Opcode::{Add, And, Or, SExt, Sub, Trunc, Xor, ZExt};
    tested == value
        || tested.as_inst().is_some_and(|inst| {
            matches!(
                function.opcode(inst),
                Add | Sub | And | Or | Xor | ZExt | SExt | Trunc
            ) && function.operands(inst)[0] == value
        })
}

impl Analyses<'_> {
    /// The point for a question about `value`: `at` if the value exists there, or else its definition.
    pub(crate) fn point_for(
        self,
        dominators: &DominatorTree,
        value: Value,
        at: Option<Inst>,
    ) -> Point {
        let function = self.function;
        let at = at.filter(|&at| {
            dominators.is_reachable(function.block_of(at))
                && dominators.is_available_at(function.body, value, at)
        });
        let entry = || function.insts(function.blocks().next()?).next();
        at.or(value.as_inst())
            .or_else(entry)
            .map_or(Point::Anywhere, Point::Before)
    }

    /// The conditions at `point`, nearest first.
    pub(crate) fn conditions(self, dominators: &DominatorTree, point: Point) -> Conditions {
        let function = self.function;
        let mut conditions = Conditions::new();
        let (mut block, mut limit) = match point {
            Point::Before(inst) => (function.block_of(inst), Some(inst)),
            Point::Edge(from, to) => {
                add_edge(function, from, to, &mut conditions);
                (from, None)
            }
            Point::Anywhere => return conditions,
        };
        let assume = function.module.find_global("llvm.assume");
        for _ in 0..MAX_BLOCKS {
            if let Some(assume) = assume {
                self.add_assumptions(assume.into(), block, limit.take(), &mut conditions);
            }
            let Some(above) = dominators
                .idom(block)
                .filter(|_| conditions.len() < MAX_CONDITIONS)
            else {
                break;
            };
            // Several cases of a switch may share their target.
            let is_entered_only_from_above = match dominators.sole_entry(block) {
                Some(_) => true,
                None => dominators
                    .cfg()
                    .predecessors(block)
                    .iter()
                    .take(MAX_BLOCKS + 1)
                    .enumerate()
                    .all(|(count, &from)| from == above && count < MAX_BLOCKS),
            };
            if is_entered_only_from_above {
                add_edge(function, above, block, &mut conditions);
            }
            block = above;
        }
        conditions
    }

    /// Adds the assumptions of `block`. With a `limit`, only those before it or certain to follow it.
    fn add_assumptions(
        self,
        assume: Value,
        block: Block,
        limit: Option<Inst>,
        conditions: &mut Conditions,
    ) {
        let function = self.function;
        let calls = self
            .cache
            .values
            .assumptions
            .get_or_compute(function, block, || {
                let calls = function.insts(block).filter_map(|inst| function.call(inst));
                let calls = calls.filter(|call| {
                    call.callee() == assume && call.intrinsic() == Some(Intrinsic::Assume)
                });
                calls.map(|call| call.inst).collect()
            });
        if calls.is_empty() {
            return;
        }
        let barrier = limit.and_then(|limit| {
            let following = std::iter::successors(Some(limit), |&inst| function.next_inst(inst));
            let mut following = following.enumerate();
            following
                .find(|&(count, inst)| count == MAX_LOOKAHEAD || !function.always_continues(inst))
        });
        let end = calls.partition_point(|&call| {
            barrier.is_none_or(|(_, stop)| function.comes_before(call, stop))
        });
        for call in calls[..end]
            .iter()
            .rev()
            .take(MAX_CONDITIONS)
            .filter_map(|&call| function.call(call))
        {
            add_test(function, call.arguments()[0], true, conditions);
            conditions.extend(call.bundles().filter_map(|(tag, operands)| {
                match (&**function.module.text(tag), operands) {
                    (b"nonnull", &[pointer]) => Some(Condition::NonNull(pointer)),
                    (b"align", &[pointer, bytes]) => {
                        let bytes = function.module.as_int(bytes)?.to_u64()?;
                        bytes
                            .is_power_of_two()
                            .then_some(Condition::Aligned(pointer, bytes))
                    }
                    _ => None,
                }
            }));
        }
    }
}

fn add_edge(function: Function<'_>, from: Block, to: Block, conditions: &mut Conditions) {
    let Some(terminator) = function.terminator(from) else {
        return;
    };
    match (function.opcode(terminator), function.operands(terminator)) {
        (Opcode::Br, &[test, if_true, if_false]) if if_true != if_false => {
            add_test(function, test, if_true == to.into(), conditions);
        }
        (Opcode::Switch, &[value, ..]) => {
            conditions.push(Condition::Switched {
                value,
                switch: terminator,
                target: to,
            });
        }
        _ => {}
    }
}

/// Adds what follows from the `i1` value `test` being `outcome`.
pub(super) fn add_test(
    function: Function<'_>,
    test: Value,
    outcome: bool,
    conditions: &mut Conditions,
) {
    let is = |value, truth: bool| {
        function
            .module
            .as_int(value)
            .is_some_and(|int| int.is_zero() != truth)
    };
    let mut pending = SmallVec::<[(Value, bool); 4]>::from_slice(&[(test, outcome)]);
    for _ in 0..MAX_PARTS {
        let Some((test, outcome)) = pending.pop() else {
            return;
        };
        conditions.push(Condition::Is(test, outcome));
        let Some(inst) = test
            .as_inst()
            .filter(|&inst| function.inst(inst).unknown_flags.is_none())
        else {
            continue;
        };
        let data = function.inst(inst);
        match (data.opcode, function.operands(inst), data.detail) {
            (_, &[left, right], Detail::IntCompare(predicate)) => {
                let predicate = if outcome {
                    predicate
                } else {
                    predicate.inverse()
                };
                conditions.push(Condition::Compare {
                    predicate,
                    left,
                    right,
                });
                if let Some(signedness) = predicate.signedness()
                    && data.flags.contains(passloom_ir::Flags::SAMESIGN)
                {
                    let predicate = predicate.with_signedness(signedness.opposite());
                    conditions.push(Condition::Compare {
                        predicate,
                        left,
                        right,
                    });
                }
            }
            (Opcode::And, &[left, right], _) if outcome => {
                pending.extend([(left, true), (right, true)])
            }
            (Opcode::Or, &[left, right], _) if !outcome => {
                pending.extend([(left, false), (right, false)])
            }
            (Opcode::Xor, &[left, right], _) if is(right, true) => pending.push((left, !outcome)),
            (Opcode::Select, &[choice, taken, other], _) if is(other, !outcome) => {
                pending.extend([(choice, true), (taken, outcome)]);
            }
            (Opcode::Select, &[choice, other, taken], _) if is(other, !outcome) => {
                pending.extend([(choice, false), (taken, outcome)]);
            }
            (Opcode::Call, &[_, expected, _], _)
                if function.call(inst).and_then(|call| call.intrinsic())
                    == Some(Intrinsic::Expect) =>
            {
                pending.push((expected, outcome));
            }
            _ => {}
        }
    }
}
