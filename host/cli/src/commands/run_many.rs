//! `passloom run` on several modules: all cores, one result for each, and no stop at a bad one.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use passloom_engine::Report;
use rayon::prelude::*;

use crate::diagnostic::{Diagnostic, counted, say};
use crate::emit::OutputOptions;
use crate::error::{Error, Result};
use crate::input::files_under;
use crate::output;

/// One module, and where its result goes.
pub(super) struct Task {
    pub input: PathBuf,
    pub output: OutputOptions,
}

/// A file keeps its name in the output folder, and the files of a folder their paths within it.
pub(super) fn plan(inputs: &[PathBuf], options: &OutputOptions) -> Result<Vec<Task>> {
    let usage = |message: String, help: &str| Error::usage(Diagnostic::error(message).help(help));
    let folder = &options.output;
    if output::is_standard_output(folder)
        || folder.is_file()
        || inputs.iter().any(|input| input == Path::new("-"))
    {
        return Err(usage(
            "several modules need an output folder, and none can be standard input".into(),
            "name the folder with `-o`",
        ));
    }
    let (mut tasks, mut taken) = (Vec::new(), HashMap::new());
    let results = folder.canonicalize().ok();
    for named in inputs {
        // Results of an earlier run may lie in a folder inside the input.
        let is_nested = |results: &&PathBuf| {
            named
                .canonicalize()
                .is_ok_and(|named| !named.starts_with(results))
        };
        let is_result = |file: &PathBuf| {
            named.is_dir()
                && results.iter().filter(is_nested).any(|results| {
                    file.canonicalize()
                        .is_ok_and(|file| file.starts_with(results))
                })
        };
        for input in files_under(named, &["ll", "bc"])?
            .into_iter()
            .filter(|file| !is_result(file))
        {
            let within = input.strip_prefix(named).ok().filter(|_| named.is_dir());
            let mut output =
                folder.join(within.unwrap_or(input.file_name().unwrap_or_default().as_ref()));
            if let Some(form) = options.emit {
                output.set_extension(form.extension());
            }
            if let Some(other) = taken.insert(output.clone(), input.clone()) {
                let message = format!(
                    "`{}` and `{}` would both be written to `{}`",
                    other.display(),
                    input.display(),
                    output.display()
                );
                return Err(usage(message, "name the folder that holds both"));
            }
            tasks.push(Task {
                input,
                output: OutputOptions {
                    output,
                    emit: options.emit,
                },
            });
        }
    }
    if tasks.is_empty() {
        Err(Error::new("there is no `.ll` or `.bc` file to run on"))
    } else {
        Ok(tasks)
    }
}

/// Returns the totals of the tasks that succeeded, and how many failed. Those have been reported.
pub(super) fn run_all(
    tasks: &[Task],
    shows_progress: bool,
    run: impl Fn(&Task) -> Result<Report> + Sync,
) -> (Report, usize) {
    let (done, shows_progress) = (
        AtomicUsize::new(0),
        shows_progress && std::io::stderr().is_terminal(),
    );
    let run_one = |task: &Task| {
        let folder = task.output.output.parent().unwrap_or(Path::new("."));
        let outcome = std::fs::create_dir_all(folder)
            .map_err(Error::cannot("create", folder))
            .and_then(|()| run(task));
        if shows_progress {
            // The cursor goes back, so that the next message of any kind overwrites the line.
            eprint!(
                "\x1b[K{} of {}\r",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                counted(tasks.len(), "module")
            );
        }
        outcome
    };
    let outcomes: Vec<Result<Report>> = tasks.par_iter().with_max_len(1).map(run_one).collect();
    if shows_progress {
        eprint!("\x1b[K");
    }
    let (mut total, mut failed) = (Report::default(), 0);
    for (task, outcome) in tasks.iter().zip(outcomes) {
        match outcome {
            Ok(report) => total.merge(report),
            Err(error) => {
                error.report();
                say(format!(
                    "`{}` was not written",
                    task.output.output.display()
                ));
                failed += 1;
            }
        }
    }
    (total, failed)
}
