//! Who uses each global, and each constant that holds one.
//!
//! Use lists are local to a body, so this keeps a reference set for each global and a map from
//! what is referred to back to those sets. A set is read again only when its revision has changed.

use std::sync::PoisonError;

use passloom_ir::{ConstKind, Function, Global, GlobalData, Inst, Module, Revision, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Invocation;

/// One use of a global or constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalUse {
    /// What has the operand.
    pub user: GlobalUser,
    /// The position among its operands.
    pub index: usize,
}

/// What can use a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GlobalUser {
    /// An instruction of this function.
    Inst(Global, Inst),
    /// A constant that is itself in use, or a global: by its initializer, aliasee or personality.
    Constant(Value),
}

#[derive(Default)]
pub(crate) struct GlobalUses {
    /// The state of the module when the sets were last brought up to date.
    revisions: [Revision; 2],
    /// The reference set of each global, by id.
    sets: Vec<References>,
    /// The globals whose sets hold, or once held, each value.
    referrers: FxHashMap<Value, SmallVec<[Global; 2]>>,
}

#[derive(Default)]
struct References {
    /// What the set was read from: the global's operands, and the revision of its body.
    source: (SmallVec<[Value; 1]>, Option<Revision>),
    uses: FxHashMap<Value, SmallVec<[GlobalUse; 1]>>,
}

impl Invocation<'_> {
    /// The uses of a global, or of a constant with operands, in the order of the globals that have
    /// them. Other constants are not tracked.
    pub fn global_uses(&self, value: Value) -> Vec<GlobalUse> {
        let module = self.scope.module();
        let mut index = self
            .module_caches
            .uses
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        index.refresh(module);
        let newer = self.scope.current_function();
        let mut referrers = index.referrers.get(&value).cloned().unwrap_or_default();
        referrers.extend(newer.map(|function| function.id));
        referrers.sort_unstable_by_key(|global| global.as_u32());
        referrers.dedup();

        let mut uses = Vec::new();
        for global in referrers
            .into_iter()
            .filter(|&global| module.is_live(global))
        {
            let mut add =
                |set: &References| uses.extend(set.uses.get(&value).into_iter().flatten());
            match newer.filter(|function| function.id == global) {
                Some(function) => add(&References::read(module, global, Some(function))),
                None => add(&index.sets[global.as_u32() as usize]),
            }
        }
        // A constant that several globals hold is in each of their sets.
        let mut seen = FxHashSet::default();
        uses.retain(|used: &GlobalUse| {
            matches!(used.user, GlobalUser::Inst(..)) || seen.insert(*used)
        });
        uses
    }
}

impl GlobalUses {
    fn refresh(&mut self, module: &Module) {
        let revisions = [module.revision(), module.bodies_revision()];
        if std::mem::replace(&mut self.revisions, revisions) == revisions {
            return;
        }
        self.sets
            .resize_with(module.global_id_bound(), References::default);
        for global in module.globals() {
            let function = module.function(global);
            let set = &mut self.sets[global.as_u32() as usize];
            if set.source == source_of(module.global(global), function) {
                continue;
            }
            let fresh = References::read(module, global, function);
            for value in fresh
                .uses
                .keys()
                .filter(|value| !set.uses.contains_key(value))
            {
                self.referrers.entry(*value).or_default().push(global);
            }
            *set = fresh;
        }
    }
}

impl References {
    fn read(module: &Module, global: Global, function: Option<Function<'_>>) -> Self {
        let data = module.global(global);
        let mut set = Self {
            source: source_of(data, function),
            uses: FxHashMap::default(),
        };
        for (index, operand) in data.operands().enumerate() {
            set.add(module, operand, GlobalUser::Constant(global.into()), index);
        }
        if let Some(function) = function {
            for inst in function.all_insts() {
                for (index, &operand) in function.operands(inst).iter().enumerate() {
                    if operand.is_constant() {
                        set.add(module, operand, GlobalUser::Inst(global, inst), index);
                    }
                }
            }
        }
        set
    }

    fn add(&mut self, module: &Module, value: Value, user: GlobalUser, index: usize) {
        let mut pending = SmallVec::<[_; 4]>::from_slice(&[(value, GlobalUse { user, index })]);
        while let Some((value, used)) = pending.pop() {
            let addressed;
            let operands = match module.const_kind(value) {
                Some(ConstKind::BlockAddress { function, .. }) => {
                    addressed = [Value::from(*function)];
                    &addressed
                }
                Some(kind) if kind.operands().is_empty() => continue,
                Some(kind) => kind.operands(),
                None => &[],
            };
            let uses = self.uses.entry(value).or_default();
            if uses.is_empty() {
                let user = GlobalUser::Constant(value);
                pending.extend(
                    operands
                        .iter()
                        .enumerate()
                        .rev()
                        .map(|(index, &inner)| (inner, GlobalUse { user, index })),
                );
            }
            uses.push(used);
        }
    }
}

fn source_of(
    data: &GlobalData,
    function: Option<Function<'_>>,
) -> (SmallVec<[Value; 1]>, Option<Revision>) {
    (
        data.operands().collect(),
        function.map(|function| function.revisions().values),
    )
}
