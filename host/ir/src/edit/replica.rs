//! Changing different functions of one module on several threads, each on a clone of its own.
//!
//! A thread changes some functions of its replica and adds globals. [`Module::take_changes`] takes
//! that out again, so the next piece of work finds the replica as it was, whichever thread gets it.
//! The leading module [merges](Module::merge_changes) the changes in a fixed order, and the replicas
//! [follow](Module::follow) it.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::{Body, Global, GlobalData, GlobalReplacer, Module, NameTaken, Symbol};

/// What was done to a replica. Other replicas give the ids of its new globals to other globals.
#[derive(Default)]
pub struct Changes {
    changed: Vec<State>,
    added: Vec<State>,
}

/// What [`Module::merge_changes`] did.
pub struct MergedChanges {
    /// The globals that were changed or added, for [`Module::follow`].
    pub touched: Vec<Global>,
    /// Gives each constant of the replica as the leader has it.
    pub replacer: GlobalReplacer,
}

struct State {
    id: Global,
    data: GlobalData,
    body: Option<Arc<Body>>,
}

impl Module {
    /// Lets `work` use a copy of the body of `function`, which is dropped unless it has been edited.
    /// Use lists that `work` asks for thus never stay on a snapshot.
    pub fn with_own_body<R>(&mut self, function: Global, work: impl FnOnce(&mut Self) -> R) -> R {
        let held = &mut self.slots[function.index()].body;
        let copy = held.as_deref().map(|it| Arc::new(it.clone_with_room()));
        let shared = std::mem::replace(held, copy);
        let result = work(self);
        let held = &mut self.slots[function.index()].body;
        if held.as_deref().map(Body::revisions) == shared.as_deref().map(Body::revisions) {
            *held = shared;
        }
        result
    }

    /// Those of `members` that differ from `leader`'s, and then the globals that `leader` lacks.
    pub fn changed_since(&self, leader: &Module, members: &[Global]) -> Vec<Global> {
        let revisions = |module: &Module, id| module.body(id).map(|body| body.revisions());
        let differs = |&id: &Global| {
            self.global(id) != leader.global(id) || revisions(self, id) != revisions(leader, id)
        };
        let added = (leader.slots.len()..self.slots.len()).map(Global::new);
        members
            .iter()
            .copied()
            .filter(differs)
            .chain(added.filter(|&id| self.is_live(id)))
            .collect()
    }

    /// Makes a replica like `leader` again, given all that has [changed](Self::changed_since).
    pub fn take_changes(&mut self, leader: &Module, changed: &[Global]) -> Changes {
        let (bound, mut changes) = (leader.slots.len(), Changes::default());
        for &id in changed {
            let state = State {
                id,
                data: self.global(id).clone(),
                body: self.body(id).cloned(),
            };
            if id.index() < bound {
                changes.changed.push(state);
            } else {
                changes.added.push(state);
                self.erase_global(id);
            }
        }
        self.order
            .truncate(self.order.len() - (self.slots.len() - bound));
        self.slots.truncate(bound);
        for state in &changes.changed {
            self.follow(leader, &[state.id]);
        }
        changes
    }

    /// Takes in what was done to a replica. A new local global gets a suffix if its name is taken by
    /// now, and any other becomes the one that has the name. `suffixes` has the last one of each name.
    ///
    /// The error is a global that has the name of a new one, and is in another address space.
    pub fn merge_changes(
        &mut self,
        changes: Changes,
        suffixes: &mut FxHashMap<Symbol, u32>,
    ) -> Result<MergedChanges, NameTaken> {
        let (mut touched, mut moves) = (Vec::new(), Vec::new());
        for State { id, mut data, body } in changes.added {
            if let Some(name) = data
                .name
                .filter(|name| data.linkage.is_local() && self.by_name.contains_key(name))
            {
                let base = self.intern(without_suffix(self.text(name)));
                data.name =
                    Some(self.unused_global_name_from(
                        self.text(base),
                        suffixes.entry(base).or_default(),
                    ));
            }
            let pointer_type = data.pointer_type;
            let new = match self.add_global(data) {
                Ok(new) => {
                    self.set_body(new, body);
                    touched.push(new);
                    new.into()
                }
                Err(NameTaken(holder))
                    if !self.global(holder).linkage.is_local()
                        && self.address_space(self.global(holder).pointer_type)
                            == self.address_space(pointer_type) =>
                {
                    self.global_as(holder, pointer_type)
                }
                Err(taken) => return Err(taken),
            };
            moves.extend((new != id.into()).then_some((id, new)));
        }
        for State { id, data, body } in changes.changed {
            self.update_global(id, |old| *old = data)?;
            self.set_body(id, body);
            touched.push(id);
        }
        let has_moves = !moves.is_empty();
        let mut replacer = GlobalReplacer::new(moves);
        for &id in touched.iter().filter(|_| has_moves) {
            self.rewrite_global(id, &mut replacer);
        }
        Ok(MergedChanges { touched, replacer })
    }

    /// Makes these globals of a replica like `leader`'s. New ones must come in the order of their ids.
    pub fn follow(&mut self, leader: &Module, touched: &[Global]) {
        for &id in touched {
            let data = leader.global(id).clone();
            let named = match id.index() < self.slots.len() {
                true => self.update_global(id, |old| *old = data),
                false => self.add_global(data).map(|new| assert_eq!(new, id)),
            };
            named.expect("a replica has no name that its leader lacks");
            self.set_body(id, leader.body(id).cloned());
        }
    }
}

/// `name` without a last part such as `.2`.
fn without_suffix(name: &[u8]) -> &[u8] {
    let digits = name
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let base = name[..name.len() - digits].strip_suffix(b".");
    base.filter(|base| digits > 0 && !base.is_empty())
        .unwrap_or(name)
}
