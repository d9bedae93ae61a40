//! A job: a pipeline that is resolved once, and can then be run on any number of modules.
//!
//! Every command that runs passes goes through here. [`Job::prepare`] checks the whole pipeline
//! before any IR is read. [`Job::run`] takes an [`Input`] to a module, which
//! [`Form::encode`](crate::emit::Form::encode) turns into bytes again.

mod build;
mod notices;
mod options;
pub mod reproducer;
mod summary;

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use passloom_engine::{Failure, Observer, Pass, PassStep, Report, Settings};
use passloom_ir::Module;
use passloom_loader::Catalogue;
use passloom_pipeline::{Environment, Mistakes, Resolved, ResolvedAction, resolve};

use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::llvm::StockPasses;
use crate::output::{self, Staged};
use crate::rescue;
pub use build::BuildOptions;
use notices::Notices;
pub use options::{Adjustments, PipelineOptions, PluginOptions, RunOptions, parse_seconds};

/// For the rescue thread, which knows only the step that crashed.
static JOBS: Mutex<Vec<Weak<Job>>> = Mutex::new(Vec::new());

/// A pipeline with its plugins loaded.
pub struct Job {
    /// What the pipeline says it is for.
    pub description: Option<String>,
    /// The plan, and what it was made from.
    pub resolved: Resolved,
    /// How it is run.
    pub options: RunOptions,
    catalogue: Arc<Catalogue>,
}

/// What came of a run.
pub struct Transformed {
    /// The module after the passes.
    pub module: Module,
    /// What they did.
    pub report: Report,
}

impl Job {
    /// Reads and resolves a pipeline. An error holds every mistake in it.
    pub fn prepare(pipeline: &PipelineOptions, options: &RunOptions) -> Result<Arc<Self>> {
        Self::resolve(pipeline, options, |_| Ok(()))
    }

    /// As [`Job::prepare`], and also asks `opt` about each `llvm` step, which takes a while.
    pub fn check(pipeline: &PipelineOptions, options: &RunOptions) -> Result<Arc<Self>> {
        Self::resolve(pipeline, options, StockPasses::check)
    }

    /// The job that `step` belongs to.
    pub fn running(step: &PassStep) -> Option<Arc<Self>> {
        let jobs = JOBS.lock().unwrap_or_else(PoisonError::into_inner);
        let owns = |job: &Arc<Self>| {
            job.resolved
                .plan
                .passes()
                .iter()
                .any(|own| Arc::ptr_eq(&own.pass, &step.pass))
        };
        jobs.iter().filter_map(Weak::upgrade).find(owns)
    }

    /// Runs the pipeline on one module, and shows warnings as they come.
    ///
    /// `settings` are [`RunOptions::settings`], perhaps with more set.
    pub fn run(
        &self,
        input: Input,
        mut settings: Settings,
        observer: &mut dyn Observer,
    ) -> Result<Transformed> {
        let loaded = input.load(&self.options.llvm)?;
        loaded.warnings.iter().for_each(Diagnostic::show);
        settings.debug_info_is_broken = !loaded.warnings.is_empty();
        tracing::info!("running passes");
        let mut notices = Notices::new(self, observer);
        let result =
            passloom_engine::run(loaded.module, &self.resolved.plan, &settings, &mut notices);
        notices.finish();
        match result {
            Ok((module, report)) => Ok(Transformed { module, report }),
            Err(failure) => Err(self
                .follow_up(&failure)
                .into_iter()
                .fold(Diagnostic::error(failure.to_string()), Diagnostic::note)
                .into()),
        }
    }

    /// Writes a reproducer, and returns what there is to say after the failure's own message.
    pub fn follow_up(&self, failure: &Failure) -> Vec<String> {
        let mut lines = Vec::new();
        if let ResolvedAction::Pass { plugin, .. } = &self.resolved.steps[failure.step.index].action
        {
            lines.push(format!("the pass is from {plugin}"));
        }
        if !self.options.without_reproducer {
            lines.push(match reproducer::write(self, failure) {
                Ok(command) => format!("to replay it: {command}"),
                Err(reason) => format!("no reproducer could be written: {reason}"),
            });
        }
        lines
    }

    fn resolve(
        pipeline: &PipelineOptions,
        options: &RunOptions,
        check: fn(&StockPasses) -> std::result::Result<(), String>,
    ) -> Result<Arc<Self>> {
        rescue::expect_plugins()?;
        if let Some(limit) = options.timeout {
            rescue::limit_time(limit);
        }
        let mut mistakes = Mistakes::default();
        let written = pipeline.read(&mut mistakes);
        let environment = Environment {
            catalogue: Arc::new(options.plugins.catalogue()),
            lock: pipeline.lock(&mut mistakes),
            overrides: &pipeline.adjustments.overrides(&mut mistakes),
            stock_passes: &|passes| {
                let pass = StockPasses::new(passes, &options.llvm);
                check(&pass).map(|()| Arc::new(pass) as Arc<dyn Pass>)
            },
        };
        // Without its lock, a locked pipeline must not run any library's code.
        let resolved = match pipeline.adjustments.locked && environment.lock.is_none() {
            true => Resolved::default(),
            false => resolve(&written, &environment, &mut mistakes),
        };
        let job = Self {
            description: written.description,
            resolved,
            options: options.clone(),
            catalogue: environment.catalogue,
        };
        let job = Arc::new(mistakes.into_result(job)?);
        job.warn_of_passed_over_files();
        let mut jobs = JOBS.lock().unwrap_or_else(PoisonError::into_inner);
        jobs.retain(|job| job.strong_count() > 0);
        jobs.push(Arc::downgrade(&job));
        Ok(job)
    }

    /// An author who names a fresh build must not be left testing an old one.
    fn warn_of_passed_over_files(&self) {
        let used = &self.resolved.plugins;
        let named = self
            .catalogue
            .plugins
            .iter()
            .filter(|plugin| plugin.origin.is_named_outright());
        for plugin in named.filter(|plugin| used.iter().all(|other| other.path != plugin.path)) {
            let is_rival = |other: &&Arc<passloom_loader::Plugin>| {
                other.manifest.name == plugin.manifest.name && other.origin != plugin.origin
            };
            if let Some(other) = used.iter().find(is_rival) {
                Diagnostic::warning(format!(
                    "{plugin} is not used: it does not meet the pipeline's requirements"
                ))
                .note(format!("the pipeline uses {other}"))
                .show();
            }
        }
    }
}

/// Writes the side files of `report` under `folder`, but does not yet replace the old ones.
pub fn stage_side_files(report: &Report, folder: &Path) -> Result<Vec<Staged>> {
    let stage = |(name, bytes): (&String, &Vec<u8>)| {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        std::fs::create_dir_all(parent).map_err(Error::cannot("create", parent))?;
        output::stage(&path, |sink| sink.write_all(bytes))
    };
    report.side_files.iter().map(stage).collect()
}
