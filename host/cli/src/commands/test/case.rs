//! One test file. It runs in a process of its own, so a plugin that crashes fails only that test.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::file_check::{Checks, Mismatch, directives};
use crate::diagnostic::{Diagnostic, uses_colour};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::temporary::Temporary;
use crate::{difference, output};

/// How long one call of a pass may take, unless the test's `FLAGS` say otherwise.
const SECONDS: &str = "60";

pub(super) struct Case {
    path: PathBuf,
    source: String,
}

pub(super) enum Verdict {
    Passed,
    Blessed,
}

impl Case {
    pub(super) fn read(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            source: String::from_utf8_lossy(&Input::read(path)?.bytes).into_owned(),
        })
    }

    pub(super) fn run(&self, plugins: &[OsString], bless: bool) -> Result<Verdict> {
        let read = |prefix| {
            Checks::read(&self.source, prefix).map_err(|mismatch| self.explain(mismatch, None))
        };
        let (checks, remarks, errors) = (read("CHECK")?, read("REMARK")?, read("ERROR")?);
        let finished = self.execute(plugins, !remarks.is_empty())?;
        let (printed, said) = (
            String::from_utf8_lossy(&finished.stdout),
            String::from_utf8_lossy(&finished.stderr),
        );
        if finished.status.success() != errors.is_empty() {
            let message = if errors.is_empty() {
                "the run failed"
            } else {
                "the run succeeded, but the test expects an error"
            };
            return Err(Diagnostic::error(message).note(said.trim_end()).into());
        }
        for (expected, text, what) in [
            (&errors, &said, "messages"),
            (&remarks, &said, "remarks"),
            (&checks, &printed, "output"),
        ] {
            expected
                .verify(text)
                .map_err(|mismatch| self.explain(mismatch, Some((what, text))))?;
        }
        let snapshot = self.path.with_extension("snap");
        let has_expectations = [checks, remarks, errors]
            .iter()
            .any(|expected| !expected.is_empty());
        if has_expectations && !snapshot.exists() {
            Ok(Verdict::Passed)
        } else {
            compare(&snapshot, &printed, bless)
        }
    }

    fn execute(&self, plugins: &[OsString], wants_remarks: bool) -> Result<Output> {
        let lines = |name| {
            directives(&self.source, name)
                .filter(|line| line.suffix.is_empty())
                .map(|line| line.text.trim())
        };
        let passes = lines("PASSES").map(|list| format!("--passes={list}"));
        let mut arguments: Vec<String> = passes
            .chain(lines("PIPELINE").map(|name| format!("--pipeline={name}")))
            .collect();
        if arguments.len() != 1 {
            let message = format!(
                "`{}` must have exactly one `; PASSES: LIST` or `; PIPELINE: NAME` line",
                self.path.display()
            );
            return Err(Error::new(message));
        }
        arguments.extend(
            lines("FLAGS")
                .flat_map(str::split_whitespace)
                .map(String::from),
        );
        let scratch = Temporary::folder_in(&std::env::temp_dir())
            .map_err(Error::cannot("write to", &std::env::temp_dir()))?;
        let defaults = [
            ("--timeout", Some(SECONDS.as_ref())),
            ("--side-dir", Some(scratch.path())),
            ("--reproducer-dir", Some(scratch.path())),
        ];
        let defaults = defaults
            .into_iter()
            .chain([("--quiet", None), ("--verify-each", None)])
            .chain(wants_remarks.then_some(("--remarks", None)));

        let program =
            std::env::current_exe().map_err(Error::cannot("find", Path::new("passloom")))?;
        let mut command = Command::new(&program);
        command.arg("run").args(plugins).args(&arguments);
        for (option, value) in
            defaults.filter(|(option, _)| !arguments.iter().any(|given| given.starts_with(option)))
        {
            command.arg(option).args(value);
        }
        // Paths in a test are relative to it.
        let folder = self
            .path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        command
            .arg("--")
            .args(self.path.file_name())
            .current_dir(folder)
            .stdin(Stdio::null());
        command
            .env_remove("CLICOLOR_FORCE")
            .output()
            .map_err(Error::cannot("run", &program))
    }

    fn explain(&self, mismatch: Mismatch, subject: Option<(&str, &str)>) -> Error {
        /// How much of the text is shown, from where the search began.
        const LINES_SHOWN: usize = 25;
        let diagnostic = Diagnostic::error(mismatch.message).at(
            &self.path.to_string_lossy(),
            self.source.as_bytes(),
            mismatch.span,
        );
        let Some((what, text)) = subject else {
            return diagnostic.into();
        };
        let first = text[..mismatch.position].matches('\n').count();
        let lines = text.lines().zip(1..).skip(first).take(LINES_SHOWN);
        diagnostic
            .note(lines.fold(
                format!("the {what}, from there on:"),
                |shown, (line, number)| format!("{shown}\n{number:5} {line}"),
            ))
            .into()
    }
}

fn compare(snapshot: &Path, printed: &str, bless: bool) -> Result<Verdict> {
    let tidy = |text: &str| {
        text.trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .trim_end()
            .to_owned()
            + "\n"
    };
    let expected = std::fs::read(snapshot)
        .ok()
        .map(|bytes| tidy(&String::from_utf8_lossy(&bytes)));
    let diagnostic = match expected {
        Some(expected) if expected == tidy(printed) => return Ok(Verdict::Passed),
        _ if bless => {
            return output::write(snapshot, printed.as_bytes()).map(|()| Verdict::Blessed);
        }
        Some(expected) => {
            Diagnostic::error(format!("the output differs from `{}`", snapshot.display()))
                .note(difference::unified(&expected, printed, uses_colour()))
        }
        None => Diagnostic::error(format!(
            "the test has no CHECK lines, and there is no `{}`",
            snapshot.display()
        )),
    };
    Err(diagnostic
        .help("`passloom test --bless` accepts the output as it is now")
        .into())
}
