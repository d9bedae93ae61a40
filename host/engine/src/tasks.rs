//! The parts of a module pass that run on several threads.
//!
//! What they report, and what they change, is taken in their order. So is the first error.

use std::sync::{Mutex, PoisonError};

use passloom_ir::parallel::{batches, for_each_in_order};
use passloom_ir::{Changes, Global, Module};
use rustc_hash::FxHashMap;

use crate::checking::check_mergeable;
use crate::{
    Findings, FunctionCaches, Invocation, Legacy, ModuleCaches, SccScope, Scope, activity,
};

/// How many tasks that read, or instructions to edit, a thread takes at a time.
const READINGS_PER_BATCH: usize = 32;
const INSTRUCTIONS_PER_BATCH: usize = 1000;
/// How many batches may wait for an earlier one. Those that edit hold their use lists meanwhile.
const MOST_WAITING: usize = 32;

/// What a batch of tasks leaves.
#[derive(Default)]
struct Results {
    findings: Findings,
    caches: Vec<FunctionCaches>,
    changes: Vec<Changes>,
}

type Verdict<T = ()> = Result<T, String>;

impl Invocation<'_> {
    /// Runs `task` for each index below `count`. It may change nothing.
    pub fn read_in_parallel(
        &mut self,
        count: usize,
        task: impl Fn(&mut Invocation<'_>, usize) -> Verdict + Sync,
    ) -> Verdict {
        let (module, running) = (self.scope.module(), activity::current());
        let (step, settings, module_caches) = (self.step, self.settings, self.module_caches);
        let run_batch = |_: &mut _, batch: usize| {
            let mut results = Results::default();
            let mut caches = FunctionCaches::new(settings.verify_analyses);
            for index in (batch * READINGS_PER_BATCH..count).take(READINGS_PER_BATCH) {
                let function = None;
                let mut invocation = Invocation {
                    step,
                    settings,
                    scope: Scope::Reading { module, function },
                    function_caches: &mut caches,
                    module_caches,
                    findings: &mut results.findings,
                };
                task(&mut invocation, index)?;
            }
            results.caches.push(caches.into_counts()?);
            Ok(results)
        };
        for_each_in_order(
            count.div_ceil(READINGS_PER_BATCH),
            usize::MAX,
            || activity::join(running.clone()),
            run_batch,
            |results: Verdict<Results>| {
                results?.hand_over(self.findings, self.function_caches);
                Ok(())
            },
        )
    }

    /// Runs `task` for each of `functions`, as an SCC of its own in the module as it is now.
    ///
    /// # Panics
    /// Unless this is a module pass.
    pub fn edit_in_parallel(
        &mut self,
        functions: &[Global],
        task: impl Fn(&mut Invocation<'_>, usize) -> Verdict + Sync,
    ) -> Verdict {
        let Scope::Module(module) = &mut self.scope else {
            panic!("only a module pass may edit in parallel");
        };
        let (start, running) = (Module::clone(module), activity::current());
        let (step, settings, earlier) = (self.step, self.settings, &Legacy::default());
        let size = |&id: &Global| start.body(id).map_or(0, |body| body.inst_id_bound());
        let batches = batches(functions.iter().map(size), INSTRUCTIONS_PER_BATCH);
        let own_caches = |&id: &Global| Mutex::new(self.function_caches.split_off(id));
        let own_caches = Vec::from_iter(functions.iter().map(own_caches));
        let run_batch = |(replica, module_caches, _): &mut (Module, _, _), batch: usize| {
            let mut results = Results::default();
            for index in batches[batch].clone() {
                let (functions, caches) = (&functions[index..=index], own_caches[index].lock());
                let mut caches =
                    std::mem::take(&mut *caches.unwrap_or_else(PoisonError::into_inner));
                let outcome = replica.with_own_body(functions[0], |module| {
                    let mut invocation = Invocation {
                        step,
                        settings,
                        scope: Scope::Scc(SccScope {
                            module,
                            functions,
                            is_recursive: false,
                            legacy: &mut Legacy::default(),
                            members: functions.iter().copied().collect(),
                            first_added: start.global_id_bound(),
                            earlier,
                        }),
                        function_caches: &mut caches,
                        module_caches,
                        findings: &mut results.findings,
                    };
                    task(&mut invocation, index)
                });
                let changed = replica.changed_since(&start, functions);
                let outcome = outcome.and_then(|()| check_mergeable(&start, replica, &changed));
                if let Err(reason) = outcome {
                    *replica = start.clone();
                    return Err(reason);
                }
                results.changes.push(replica.take_changes(&start, &changed));
                results.caches.push(caches.into_counts()?);
            }
            Ok(results)
        };
        let mut suffixes = FxHashMap::default();
        for_each_in_order(
            batches.len(),
            MOST_WAITING,
            || {
                let caches = ModuleCaches::new(settings.verify_analyses);
                (start.clone(), caches, activity::join(running.clone()))
            },
            run_batch,
            |results: Verdict<Results>| {
                for changes in results?.hand_over(self.findings, self.function_caches) {
                    let merged = module
                        .merge_changes(changes, &mut suffixes)
                        .map_err(|taken| {
                            let name = module.global_name(taken.0);
                            format!("two tasks added `{name}` as globals that cannot become one")
                        })?;
                    merged.touched.iter().for_each(|&id| module.forget_uses(id));
                }
                Ok(())
            },
        )
    }
}

impl Results {
    /// Adds the reports to those of the pass, and returns the changes.
    fn hand_over(self, findings: &mut Findings, caches: &mut FunctionCaches) -> Vec<Changes> {
        findings.append(self.findings);
        self.caches.into_iter().for_each(|it| caches.add_counts(it));
        self.changes
    }
}
