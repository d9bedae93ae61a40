//! The two shapes of cache: one result for a whole function, and a table of answers.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use passloom_ir::{Function, Revision};
use rustc_hash::FxHashMap;

use super::{Analyses, Kind};

/// Which edits make a result out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// Those of the set of blocks, their order, or the edges between them.
    ControlFlow,
    /// Those that can matter to what the function computes, also outside its body.
    Values,
    /// All, also of names and debug info.
    Anything,
}

/// The state of a body and its module, as far as one [`Dependence`] can tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp(Revision, Revision);

/// One result for a whole function.
pub(crate) struct Whole<T>(RefCell<Option<WholeEntry<T>>>);

struct WholeEntry<T> {
    computed_at: Stamp,
    /// The exact state in which the result was last compared with a fresh one.
    checked_at: Option<Stamp>,
    result: Arc<T>,
}

/// Answers that are dropped together when a value may have changed.
pub(crate) struct Memo<K, V>(RefCell<(Stamp, FxHashMap<K, V>)>);

impl Dependence {
    #[inline]
    pub(crate) fn stamp(self, function: Function<'_>) -> Stamp {
        let revisions = function.revisions();
        match self {
            Self::ControlFlow => Stamp(revisions.control_flow, Revision::default()),
            Self::Values => Stamp(revisions.values, function.module.revision()),
            Self::Anything => Stamp(revisions.any, function.module.revision()),
        }
    }
}

impl<T> Default for Whole<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl Analyses<'_> {
    /// The result in `cell`, from `compute` if that is out of date.
    #[inline]
    pub(crate) fn whole<T: PartialEq>(
        self,
        kind: Kind,
        cell: &Whole<T>,
        depends_on: Dependence,
        compute: impl FnOnce() -> T,
    ) -> Arc<T> {
        let (ledger, computed_at) = (self.ledger(), depends_on.stamp(self.function));
        let mut slot = cell.0.borrow_mut();
        if let Some(entry) = slot
            .as_mut()
            .filter(|entry| entry.computed_at == computed_at)
        {
            ledger.hit(kind);
            let result = Arc::clone(&entry.result);
            if ledger.verifies() {
                // Once for each state of the function: more often would take quadratic time.
                let state = Some(Dependence::Anything.stamp(self.function));
                if std::mem::replace(&mut entry.checked_at, state) != state {
                    drop(slot);
                    ledger.check(kind.name(), || compute() == *result);
                }
            }
            return result;
        }
        drop(slot);
        let result = Arc::new(ledger.miss(kind, compute));
        let entry = WholeEntry {
            computed_at,
            checked_at: None,
            result: Arc::clone(&result),
        };
        cell.0.replace(Some(entry));
        result
    }

    /// The answer for `key` in `memo`, from `compute` if there is none. That may ask for other keys,
    /// and must depend on nothing but the function and the key.
    #[inline]
    pub(crate) fn memoized<K: Hash + Eq, V: Clone + PartialEq>(
        self,
        kind: Kind,
        memo: &Memo<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        let ledger = self.ledger();
        if let Some(answer) = memo.get(self.function, &key) {
            ledger.hit(kind);
            if ledger.verifies() {
                ledger.check(kind.name(), || compute() == answer);
            }
            return answer;
        }
        let answer = ledger.miss(kind, compute);
        memo.0.borrow_mut().1.insert(key, answer.clone());
        answer
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// Like [`Analyses::memoized`] for a step inside a query: not counted, timed or checked.
    #[inline]
    pub(crate) fn get_or_compute(
        &self,
        function: Function<'_>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        self.get(function, &key).unwrap_or_else(|| {
            let answer = compute();
            self.0.borrow_mut().1.insert(key, answer.clone());
            answer
        })
    }

    #[inline]
    fn get(&self, function: Function<'_>, key: &K) -> Option<V> {
        let stamp = Dependence::Values.stamp(function);
        let mut state = self.0.borrow_mut();
        if state.0 != stamp {
            // Clearing in place would cost the table's whole capacity after every edit.
            *state = (stamp, FxHashMap::default());
        }
        state.1.get(key).cloned()
    }
}
