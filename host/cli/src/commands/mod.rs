//! The subcommands. Each file holds the arguments of one, and what it does.

mod fmt;

use clap::Subcommand;

use crate::error::Result;

/// What the user asked for.
#[derive(Subcommand)]
pub enum Command {
    /// Print a module afresh, in the dialect that it was written in
    Fmt(fmt::Arguments),
}

impl Command {
    /// Does it.
    pub fn run(self) -> Result {
        match self {
            Self::Fmt(arguments) => arguments.run(),
        }
    }
}
