//! The subcommands. Each file holds the arguments of one, and what it does.

mod bisect;
mod diff;
mod fmt;
mod pipeline;
mod plugins;
mod print;
mod replay;
mod roundtrip;
mod run;
mod verify;

use clap::Subcommand;

use crate::error::Result;

/// What the user asked for.
#[derive(Subcommand)]
pub enum Command {
    /// Run a pipeline of passes on a module
    Run(run::Arguments),
    /// Print a module afresh, in the dialect that it was written in
    Fmt(fmt::Arguments),
    /// Check that a module is valid
    Verify(verify::Arguments),
    /// Show what an analysis finds
    Print(print::Arguments),
    /// List, inspect, install and remove plugins
    #[command(subcommand)]
    Plugins(plugins::Command),
    /// Check, show and lock pipelines
    #[command(subcommand)]
    Pipeline(pipeline::Command),
    /// Run two pipelines, or two versions of a pass, and show how their results differ
    Diff(diff::Arguments),
    /// Find the first pass and function that make a test fail
    Bisect(bisect::Arguments),
    /// Run a failed pass again, from the reproducer that it left
    Replay(replay::Arguments),
    /// Check against LLVM's opt that reading and printing keep the meaning of modules
    Roundtrip(roundtrip::Arguments),
}

impl Command {
    /// Does it.
    pub fn run(self) -> Result {
        match self {
            Self::Run(arguments) => arguments.run(),
            Self::Fmt(arguments) => arguments.run(),
            Self::Verify(arguments) => arguments.run(),
            Self::Print(arguments) => arguments.run(),
            Self::Plugins(command) => command.run(),
            Self::Pipeline(command) => command.run(),
            Self::Diff(arguments) => arguments.run(),
            Self::Bisect(arguments) => arguments.run(),
            Self::Replay(arguments) => arguments.run(),
            Self::Roundtrip(arguments) => arguments.run(),
        }
    }
}
