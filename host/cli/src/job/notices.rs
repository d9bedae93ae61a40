//! What every run shows, whoever else is watching: the warnings of passes, and skipped failures.

use passloom_engine::{Application, Interest, Observer, PassStep, RemarkKind};

use super::Job;
use crate::diagnostic::{Diagnostic, counted};
use crate::instrument::describe_remark;

/// A pass that is wrong about one function is often wrong about thousands.
const MOST_FOR_A_STEP: usize = 20;

/// Shows the notices, and passes everything on.
pub(super) struct Notices<'a> {
    job: &'a Job,
    inner: &'a mut dyn Observer,
    /// The number of notices of each step, shown or not.
    counts: Vec<usize>,
    has_reproducer: Vec<bool>,
}

impl<'a> Notices<'a> {
    pub fn new(job: &'a Job, inner: &'a mut dyn Observer) -> Self {
        let steps = job.resolved.steps.len();
        Self {
            job,
            inner,
            counts: vec![0; steps],
            has_reproducer: vec![false; steps],
        }
    }

    /// Says how many were left out.
    pub fn finish(self) {
        for (step, count) in self.job.resolved.plan.passes().into_iter().zip(self.counts) {
            if count > MOST_FOR_A_STEP {
                let more = counted(count - MOST_FOR_A_STEP, "more warning");
                Diagnostic::warning(format!("{more} of `{}` not shown", step.info().name)).show();
            }
        }
    }

    fn has_room(&mut self, step: &PassStep) -> bool {
        self.counts[step.index] += 1;
        self.counts[step.index] <= MOST_FOR_A_STEP
    }
}

impl Observer for Notices<'_> {
    fn interest(&self, step: &PassStep) -> Interest {
        self.inner.interest(step)
    }

    fn applied(&mut self, application: &Application) {
        let step = &application.step;
        for remark in &application.remarks {
            if remark.kind == RemarkKind::Warning && self.has_room(step) {
                Diagnostic::warning(describe_remark(application, remark)).show();
            }
        }
        if let Some(failure) = &application.skipped
            && self.has_room(step)
        {
            let mut warning = Diagnostic::warning(failure.to_string());
            if !std::mem::replace(&mut self.has_reproducer[step.index], true) {
                warning = warning.note("its changes were rolled back, and the run goes on");
                warning = self
                    .job
                    .follow_up(failure)
                    .into_iter()
                    .fold(warning, Diagnostic::note);
            }
            warning.show();
        }
        self.inner.applied(application);
    }
}
