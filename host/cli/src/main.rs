//! The `passloom` command.

mod commands;
mod diagnostic;
mod difference;
mod emit;
mod error;
mod input;
mod instrument;
mod job;
mod llvm;
mod logging;
mod output;
mod platform;
mod rescue;
mod sdk;
mod temporary;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgAction, Parser};

use crate::error::{Error, Result};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Plugins may recurse over large functions. Pages that are never touched cost nothing.
const STACK_SIZE: usize = 64 << 20;

/// Runs out-of-tree compiler passes on LLVM IR.
#[derive(Parser)]
#[command(name = "passloom", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,

    /// How many threads to use [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", help_heading = "General")]
    jobs: Option<NonZeroUsize>,

    /// Log what is going on; repeat for more. PASSLOOM_LOG takes a filter such as `plugin=debug`
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "General")]
    verbose: u8,
}

fn main() {
    // These commands pass on most of their arguments, `-v` and `--version` among them.
    let mut words = std::env::args_os();
    let (program, rest) = (
        PathBuf::from(words.next().unwrap_or_default()),
        Vec::from_iter(words),
    );
    let outcome = commands::cargo::run_as(&program, &rest).unwrap_or_else(|| {
        match rest.first().and_then(|word| word.to_str()) {
            Some(name @ ("cc" | "c++")) => commands::cc::run(name == "c++", rest[1..].to_vec()),
            Some("cargo") => commands::cargo::run(rest[1..].to_vec()),
            _ => {
                let arguments = Arguments::parse();
                logging::start(arguments.verbose);
                on_worker_threads(arguments.jobs, || arguments.command.run())
            }
        }
    });
    platform::exit(outcome.map_or_else(Error::report, |()| 0))
}

/// Runs `work` on a thread of the pool, which then ends the process. It returns only an error.
fn on_worker_threads(jobs: Option<NonZeroUsize>, work: impl FnOnce() -> Result + Send) -> Result {
    /// More threads than this only use up address space.
    const MOST_THREADS: usize = 256;
    let threads = jobs.or_else(|| std::thread::available_parallelism().ok());
    // Under a limit on address space, the stacks take no more than an eighth of it.
    let most = (platform::address_space_limit() / 8 / STACK_SIZE).clamp(1, MOST_THREADS);
    let cannot_start = |error: &dyn std::error::Error| Error::new(format!("cannot start: {error}"));
    rescue::start().map_err(|error| cannot_start(&error))?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(1, NonZeroUsize::get).min(most))
        .stack_size(STACK_SIZE)
        .thread_name(|index| format!("worker-{index}"))
        .start_handler(|_| platform::prepare_thread(STACK_SIZE))
        .build_global()
        .map_err(|error| cannot_start(&error))?;
    rayon::scope(|_| platform::exit(work().map_or_else(Error::report, |()| 0)))
}
