//! `passloom run`

use std::path::PathBuf;

use crate::diagnostic::say;
use crate::emit::OutputOptions;
use crate::error::Result;
use crate::input::Input;
use crate::instrument::{DebugOptions, Instruments};
use crate::job::{Job, PipelineOptions, RunOptions, Transformed, stage_side_files};
use crate::output::Staged;

#[derive(clap::Args)]
pub struct Arguments {
    /// The module, as text or bitcode; `-` is standard input
    input: PathBuf,

    #[command(flatten)]
    output: OutputOptions,

    /// Where passes write their side files
    #[arg(long, value_name = "DIR", default_value = ".")]
    side_dir: PathBuf,

    /// Do not end with a summary
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    pipeline: PipelineOptions,

    #[command(flatten)]
    running: RunOptions,

    #[command(flatten)]
    debugging: DebugOptions,
}

impl Arguments {
    pub fn run(self) -> Result {
        let job = Job::prepare(&self.pipeline, &self.running)?;
        let mut instruments = Instruments::new(&self.debugging, &job)?;
        let input = Input::read(&self.input)?;
        let name = input.name.clone();
        let Transformed { module, report } =
            job.run(input, instruments.settings(), &mut instruments)?;
        // Freeing it takes time, and the process is about to end.
        let module = Box::leak(Box::new(module));

        // No file is replaced until all have been written.
        let mut files = stage_side_files(&report, &self.side_dir)?;
        files.extend(instruments.finish(&name, &report)?);
        files.push(self.output.stage(module, &self.running.llvm)?);
        files.into_iter().try_for_each(Staged::commit)?;
        if !self.quiet {
            job.summary(&report).into_iter().for_each(say);
        }
        Ok(())
    }
}
