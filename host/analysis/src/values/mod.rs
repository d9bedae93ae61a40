//! Facts about integers and pointers: known bits, sign bits, ranges, demanded bits and poison.
//!
//! A fact holds unless the value is poison, and for a vector it holds of every lane. A question
//! takes an optional point `at`, which means just before that instruction, and then also draws on
//! the branches, switches and assumptions that dominate it. Without one, or if the value does not
//! exist there, the point is the value's definition, so the answer holds wherever the value is used
//! for as long as it is not moved.

mod arithmetic;
mod conditions;
mod demanded;
mod evaluate;
mod facts;
mod induction;
mod learn;
mod poison;
mod stated;

use std::sync::Arc;

use passloom_facts::{Int, KnownBits, Predicate, Range, Signedness};
use passloom_ir::{Block, ConstKind, Inst, Module, Value};

pub(crate) use conditions::Point;
pub(crate) use evaluate::width_of;
use evaluate::{Fuel, Scope};
pub(crate) use facts::Facts;
pub(crate) use stated::{attached_number, attributes_of};

use crate::{Analyses, Kind, Memo};

#[derive(Default)]
pub(crate) struct Cache {
    answers: Memo<(Value, Option<Inst>), Facts>,
    comparisons: Memo<(Predicate, Value, Value, Point), Option<bool>>,
    /// By phi, and by how many more phis its evaluation could pass.
    phis: Memo<(Inst, u8), Facts>,
    /// The calls of `llvm.assume` in each block, in order.
    assumptions: Memo<Block, Arc<[Inst]>>,
    switches: Memo<Inst, Arc<learn::Cases>>,
    poison: Memo<(poison::Hazard, Value, Option<Inst>), bool>,
    demanded: demanded::Cache,
}

impl Analyses<'_> {
    /// The bits of `value` that are known at `at`; `None` unless it is an integer, a pointer or a
    /// vector of them.
    pub fn known_bits(self, value: Value, at: Option<Inst>) -> Option<KnownBits> {
        Some(self.facts(Kind::KnownBits, value, at)?.bits)
    }

    /// How many high bits of `value` certainly equal its sign bit at `at`, that one included.
    pub fn sign_bits(self, value: Value, at: Option<Inst>) -> Option<u32> {
        Some(self.facts(Kind::SignBits, value, at)?.sign_bits())
    }

    /// A range that holds `value` at `at`, chosen to have tight bounds in this signedness. It is
    /// empty if the value is poison or the point is never reached.
    pub fn range(self, value: Value, signedness: Signedness, at: Option<Inst>) -> Option<Range> {
        Some(
            self.facts(Kind::Ranges, value, at)?
                .range(signedness)
                .clone(),
        )
    }

    /// Whether an integer is certainly not zero at `at`, or a pointer not null.
    pub fn is_non_zero(self, value: Value, at: Option<Inst>) -> bool {
        self.facts(Kind::Ranges, value, at)
            .is_some_and(|facts| facts.is_non_zero())
    }

    /// The outcome of `icmp predicate left, right` at `at`, if it is certain.
    pub fn decide(
        self,
        predicate: Predicate,
        left: Value,
        right: Value,
        at: Option<Inst>,
    ) -> Option<bool> {
        let dominators = self.dominators();
        let points = [left, right].map(|value| self.point_for(&dominators, value, at));
        if let Some(point) = at.map(Point::Before).filter(|&point| points == [point; 2]) {
            return self.decide_at(predicate, left, right, point);
        }
        let [left, right] = [left, right].map(|value| self.facts(Kind::Ranges, value, at));
        let (left, right) = (left?, right?);
        (left.width() == right.width()).then(|| left.decide(predicate, &right))?
    }

    /// Like [`Analyses::decide`], at a point where both values exist.
    pub(crate) fn decide_at(
        self,
        predicate: Predicate,
        left: Value,
        right: Value,
        point: Point,
    ) -> Option<bool> {
        let key = (predicate, left, right, point);
        self.memoized(Kind::Ranges, &self.cache.values.comparisons, key, || {
            Scope::new(self, &self.dominators(), None, point).decide(
                predicate,
                left,
                right,
                Fuel::FULL,
            )
        })
    }

    /// The facts about `value`, with the query counted under `kind`.
    pub(crate) fn facts(self, kind: Kind, value: Value, at: Option<Inst>) -> Option<Facts> {
        if let Some(int) = self.function.module.as_int(value) {
            return Some(Facts::constant(int.clone()));
        }
        let width = width_of(self.function, value)?;
        Some(
            self.memoized(kind, &self.cache.values.answers, (value, at), || {
                let dominators = self.dominators();
                let point = if value.is_local() {
                    self.point_for(&dominators, value, at)
                } else {
                    Point::Anywhere
                };
                let facts = Scope::new(self, &dominators, None, point).facts(value, Fuel::FULL);
                facts.unwrap_or_else(|| Facts::unknown(width))
            }),
        )
    }
}

/// The integer that a constant is, or that all its lanes are.
pub(crate) fn splat(module: &Module, value: Value) -> Option<&Int> {
    match module.const_kind(value)? {
        ConstKind::Int(int) => Some(int),
        ConstKind::Splat(lane) => module.as_int(*lane),
        ConstKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
            module.as_int(*lanes.first()?)
        }
        _ => None,
    }
}
