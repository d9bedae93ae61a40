//! A module pass: it runs alone on a copy that shares all that it does not change.

use std::collections::BTreeMap;
use std::sync::Arc;

use passloom_ir::{Context, Global, Module};
use rayon::prelude::*;

use crate::checking::{check_changes, check_module};
use crate::failure::Before;
use crate::runner::{Outcome, Runner};
use crate::{Failure, FunctionText, Interest, Invocation, OnError, PassStep, Scope, activity};

impl Runner<'_> {
    pub(crate) fn run_module_step(&mut self, step: &Arc<PassStep>) -> Result<bool, Box<Failure>> {
        self.report.applications += 1;
        if !self.settings.allows(self.report.applications) {
            return Ok(false);
        }
        let interest = self.observer.interest(step);
        let mut outcome = Outcome::begin(self.report.applications, None);
        outcome.visited = self.count_selected(step);
        let before = Before {
            module: Arc::clone(&self.module),
            function: None,
        };
        let mut module = Module::clone(&self.module);

        let entered = activity::enter_pass(step, before.clone());
        let result = step.pass.run(&mut Invocation {
            step,
            settings: self.settings,
            scope: Scope::Module(&mut module),
            function_caches: &mut self.function_caches,
            module_caches: &self.module_caches,
            findings: &mut outcome.findings,
        });
        drop(entered);
        outcome.elapsed = outcome.started.elapsed();

        let mismatch = self
            .function_caches
            .take_mismatch()
            .or_else(|| self.module_caches.analyses().take_mismatch());
        let result = result.and_then(|()| mismatch.map_or(Ok(()), Err));
        match result.and_then(|()| self.examine(&module, interest, &mut outcome)) {
            Ok(()) => self.module = Arc::new(module),
            Err(reason) => {
                let failure = Failure::new(step, before, reason);
                if step.on_error == OnError::Stop {
                    return Err(failure);
                }
                // The ids of the globals that it added will be given out again.
                self.drop_caches();
                outcome.fail(failure);
            }
        }
        let changed = outcome.changed > 0;
        self.record(step, interest, outcome);
        Ok(changed)
    }

    fn count_selected(&mut self, step: &PassStep) -> usize {
        let mut selected = 0;
        for function in self
            .module
            .functions()
            .filter(|&function| step.filters_accept(function))
        {
            if step.is_forbidden(function, self.settings) {
                self.optnone.insert(function.id);
            } else {
                selected += 1;
            }
        }
        selected
    }

    /// Finds out what the pass changed, and verifies that.
    fn examine(
        &mut self,
        after: &Module,
        interest: Interest,
        outcome: &mut Outcome,
    ) -> Result<(), String> {
        let before = Arc::clone(&self.module);
        if !std::ptr::eq::<Context>(&**before, &**after) {
            // The pass made the module anew, so only names and text connect the two.
            check_module(after, self.settings)?;
            self.drop_caches();
            self.optnone.clear();
            outcome.texts = texts(
                &before,
                before.globals().collect(),
                after,
                after.globals().collect(),
            );
            outcome.changed = outcome
                .texts
                .iter()
                .filter(|text| differs_apart_from_numbers(text))
                .count();
            outcome
                .texts
                .retain(|text| interest.wants_text(differs_apart_from_numbers(text)));
            return Ok(());
        }
        let touched = touched_globals(&before, after);
        outcome.changed = touched
            .len()
            .max(usize::from(before.revision() != after.revision()));
        if self.settings.verify_each {
            check_module(after, self.settings)?;
        } else if outcome.changed > 0 {
            check_changes(&before, after, &touched, self.settings)?;
        }
        outcome.verifying = outcome.started.elapsed() - outcome.elapsed;
        let shown = |module: &Module| match interest {
            Interest::AllText => module.globals().collect(),
            _ => touched
                .iter()
                .copied()
                .filter(|&global| module.is_live(global))
                .collect(),
        };
        if interest >= Interest::ChangedText {
            outcome.texts = texts(&before, shown(&before), after, shown(after));
        }
        Ok(())
    }
}

/// The globals that were added, erased or changed.
fn touched_globals(before: &Module, after: &Module) -> Vec<Global> {
    let revisions = |module: &Module, global| module.body(global).map(|body| body.revisions());
    let is_touched = |&global: &Global| {
        !before.is_live(global)
            || !(std::ptr::eq(before.global(global), after.global(global))
                || before.global(global) == after.global(global))
            || revisions(before, global) != revisions(after, global)
    };
    let erased = before.globals().filter(|&global| !after.is_live(global));
    after.globals().filter(is_touched).chain(erased).collect()
}

/// Pairs the globals of two modules by name.
fn texts(before: &Module, old: Vec<Global>, after: &Module, new: Vec<Global>) -> Vec<FunctionText> {
    let print = |module: &Module, globals: Vec<Global>| -> Vec<(String, String)> {
        let one = |global| {
            let text =
                String::from_utf8_lossy(&passloom_text::print_global(module, global)).into_owned();
            (module.global_name(global).to_string(), text)
        };
        globals.into_par_iter().map(one).collect()
    };
    let mut texts: Vec<FunctionText> = Vec::new();
    let mut positions = BTreeMap::new();
    for (is_old, printed) in [(true, print(before, old)), (false, print(after, new))] {
        for (name, text) in printed {
            let position = *positions.entry(name.clone()).or_insert(texts.len());
            if position == texts.len() {
                texts.push(FunctionText {
                    name,
                    before: String::new(),
                    after: String::new(),
                });
            }
            let entry = &mut texts[position];
            *if is_old {
                &mut entry.before
            } else {
                &mut entry.after
            } += &text;
        }
    }
    texts
}

/// LLVM renumbers metadata and attribute groups whenever it prints, which is no change.
fn differs_apart_from_numbers(text: &FunctionText) -> bool {
    fn without_numbers(text: &str) -> impl Iterator<Item = u8> {
        let mut in_number = false;
        text.bytes().filter(move |byte| {
            in_number = matches!(byte, b'!' | b'#') || (in_number && byte.is_ascii_digit());
            !in_number
        })
    }
    !without_numbers(&text.before).eq(without_numbers(&text.after))
}
