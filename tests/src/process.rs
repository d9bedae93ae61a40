//! Runs a program to its end, and asserts things about how it ended.

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Stdio};

/// A program that is about to be run.
#[derive(Debug)]
pub struct Process {
    command: Command,
    input: Vec<u8>,
}

/// What a program left behind.
#[derive(Debug)]
pub struct Finished {
    /// The exit status; none if a signal ended the program.
    pub status: Option<i32>,
    /// Standard output.
    pub stdout: Vec<u8>,
    /// Standard error.
    pub stderr: String,
    command_line: String,
}

impl Process {
    /// Runs `command`, with empty standard input unless [`Process::input`] gives one.
    pub fn new(command: Command) -> Process {
        Process {
            command,
            input: Vec::new(),
        }
    }

    /// Adds an argument.
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Process {
        self.command.arg(argument);
        self
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Process {
        self.command.args(arguments);
        self
    }

    /// Sets a variable of the environment.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Process {
        self.command.env(name, value);
        self
    }

    /// Lets the program run Cargo, which finds its toolchain and its cache through the real home folder.
    pub fn with_cargo(mut self) -> Process {
        for (name, folder) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            let usual = || Some(std::env::home_dir()?.join(folder).into_os_string());
            self.command.envs(
                std::env::var_os(name)
                    .or_else(usual)
                    .map(|value| (name, value)),
            );
        }
        self.command
            .env_remove("CARGO_TARGET_DIR")
            .env_remove("CARGO_MAKEFLAGS");
        self
    }

    /// Sets what the program reads from standard input.
    pub fn input(mut self, input: impl AsRef<[u8]>) -> Process {
        self.input = input.as_ref().to_vec();
        self
    }

    /// The command, for a test that handles the streams itself.
    pub fn into_command(self) -> Command {
        self.command
    }

    /// Runs the program, however it ends.
    pub fn finish(mut self) -> Finished {
        let command_line = format!("{:?}", self.command);
        let command = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .unwrap_or_else(|error| panic!("{command_line}: {error}"));
        let mut pipe = child.stdin.take().expect("standard input was piped");
        let output = std::thread::scope(|scope| {
            // The program is free to end without reading its input.
            scope.spawn(move || pipe.write_all(&self.input));
            child
                .wait_with_output()
                .expect("the child can be waited for")
        });
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Finished {
            status: output.status.code(),
            stdout: output.stdout,
            stderr,
            command_line,
        }
    }

    /// Runs the program, and asserts that it ends with `status`.
    #[track_caller]
    pub fn exits_with(self, status: i32) -> Finished {
        let finished = self.finish();
        assert_eq!(
            finished.status,
            Some(status),
            "{}\n{}",
            finished.command_line,
            finished.stderr
        );
        finished
    }

    /// Runs the program, and asserts that it ends with status 0.
    #[track_caller]
    pub fn succeeds(self) -> Finished {
        self.exits_with(0)
    }

    /// Runs the program, and asserts that it ends with status 1 and an empty standard output.
    #[track_caller]
    pub fn fails(self) -> Finished {
        let finished = self.exits_with(1);
        assert_eq!(finished.text(), "", "{}", finished.command_line);
        finished
    }
}

impl Finished {
    /// Standard output as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).expect("the output is JSON")
    }

    /// Asserts that standard error holds `expected`.
    #[track_caller]
    pub fn says(&self, expected: &str) -> &Finished {
        assert!(
            self.stderr.contains(expected),
            "`{expected}` is missing from:\n{}",
            self.stderr
        );
        self
    }

    /// Asserts that standard error is empty.
    #[track_caller]
    pub fn silently(self) -> Finished {
        assert_eq!(self.stderr, "", "{}", self.command_line);
        self
    }
}
