//! Reads a module: from a file or standard input to verified IR, or to located errors.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use passloom_ir::Module;
use passloom_text::{Names, ParseOptions};
use passloom_verify::{Problem, Severity};

use crate::diagnostic::{Diagnostic, counted};
use crate::error::{Error, Result};
use crate::llvm::{LlvmOptions, bitcode};
use crate::platform;

/// The size of the largest input, in bytes.
const MAX_INPUT_SIZE: u64 = 2 << 30;
/// Copying a larger file takes a good part of the time that parsing it does.
const LEAST_MAPPED_SIZE: u64 = 1 << 20;
/// Finding a problem's place reads the text again, and the first few say what is wrong.
const MOST_PROBLEMS_SHOWN: usize = 10;

/// A module that has not been parsed.
#[derive(Clone)]
pub struct Input {
    /// What messages call it.
    pub name: String,
    /// Its text or bitcode.
    pub bytes: Bytes,
}

/// The contents of an input.
#[derive(Clone)]
pub enum Bytes {
    /// They have been read or made.
    Owned(Vec<u8>),
    /// They are still in their file.
    Mapped(Arc<memmap2::Mmap>),
}

/// A module that has been parsed and verified.
pub struct Loaded {
    /// The module.
    pub module: Module,
    /// What is wrong with its debug info. As in LLVM, that does not make it invalid.
    pub warnings: Vec<Diagnostic>,
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Owned(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        }
    }
}

impl Input {
    /// Reads the file at `path`, where `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = if path == "-" {
            ("<stdin>".to_owned(), read_bounded(io::stdin().lock(), 0))
        } else {
            let read = |file: File| read_bounded(&file, file.metadata()?.len());
            (path.display().to_string(), File::open(path).and_then(read))
        };
        let bytes = bytes.map_err(Error::cannot("read", Path::new(&name)))?;
        Ok(Self { name, bytes })
    }

    /// Like [`Input::read`], for a module that is loaded at once: a large file is not copied.
    pub fn open(path: &Path) -> Result<Self> {
        let is_large = |size: u64| (LEAST_MAPPED_SIZE..=MAX_INPUT_SIZE).contains(&size);
        if path != "-"
            && path
                .metadata()
                .is_ok_and(|file| file.is_file() && is_large(file.len()))
            && let Ok(bytes) = File::open(path).and_then(|file| platform::map_file(&file))
        {
            return Ok(Self {
                name: path.display().to_string(),
                bytes: Bytes::Mapped(Arc::new(bytes)),
            });
        }
        Self::read(path)
    }

    /// Parses and verifies the module. Its text is freed.
    pub fn load(mut self, options: &LlvmOptions) -> Result<Loaded> {
        let mut parsing = ParseOptions {
            llvm_version: options.llvm_version,
        };
        if bitcode::is_bitcode(&self.bytes) {
            let (text, release) = bitcode::disassemble(&self.name, &self.bytes, options)?;
            self = Self {
                name: format!("{} (as text)", self.name),
                bytes: Bytes::Owned(text),
            };
            parsing.llvm_version = Some(release);
        }
        tracing::info!("parsing {}, {} bytes", self.name, self.bytes.len());
        let module = passloom_text::parse(&self.bytes, &parsing).map_err(|error| {
            Diagnostic::error(error.message).at(&self.name, &self.bytes, error.span)
        })?;
        tracing::info!("verifying, as LLVM {}", module.dialect().version);
        let (errors, warnings): (Vec<_>, Vec<_>) = passloom_verify::verify_module(&module)
            .into_iter()
            .partition(|problem| problem.severity == Severity::Error);
        if !errors.is_empty() {
            return Err(self
                .describe(&module, &parsing, &errors, MOST_PROBLEMS_SHOWN)
                .into());
        }
        let warnings = self.describe(&module, &parsing, &warnings, 1);
        Ok(Loaded { module, warnings })
    }

    fn describe(
        &self,
        module: &Module,
        parsing: &ParseOptions,
        problems: &[Problem],
        most: usize,
    ) -> Vec<Diagnostic> {
        let shown = problems.iter().take(most);
        let mut shown: Vec<_> = shown
            .map(|problem| self.describe_one(module, parsing, problem))
            .collect();
        if problems.len() > most
            && let Some(last) = shown.pop()
        {
            shown.push(last.note(format!(
                "and {}",
                counted(problems.len() - most, "more problem")
            )));
        }
        shown
    }

    fn describe_one(
        &self,
        module: &Module,
        parsing: &ParseOptions,
        problem: &Problem,
    ) -> Diagnostic {
        let function = problem.global.and_then(|global| module.function(global));
        let mut message = problem.message.clone();
        if let Some(function) = function.filter(|function| !function.name().is_empty()) {
            message = format!("in function `{}`: {message}", function.name());
        }
        let new = |message: String| match problem.severity {
            Severity::Error => Diagnostic::error(message),
            Severity::DebugInfo => Diagnostic::warning(format!("broken debug info: {message}")),
        };
        let locate = |global| passloom_text::locate(&self.bytes, parsing, global, problem.inst);
        match (problem.global.and_then(locate), function.zip(problem.inst)) {
            (Some(span), _) => new(message).at(&self.name, &self.bytes, span),
            (None, Some((function, inst))) => new(format!(
                "{}: {message}\n{}",
                self.name,
                Names::new(function).instruction(inst)
            )),
            (None, None) => new(format!("{}: {message}", self.name)),
        }
    }
}

/// Reads, parses and verifies the module at `path`, and shows its warnings.
///
/// The module is never freed: that takes time, and the process is about to end.
pub fn load_for_good(path: &Path, options: &LlvmOptions) -> Result<&'static Module> {
    let loaded = Input::open(path)?.load(options)?;
    loaded.warnings.iter().for_each(Diagnostic::show);
    Ok(Box::leak(Box::new(loaded.module)))
}

fn read_bounded(reader: impl Read, expected_size: u64) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    if expected_size <= MAX_INPUT_SIZE {
        bytes.try_reserve_exact(expected_size as usize)?;
        reader.take(MAX_INPUT_SIZE + 1).read_to_end(&mut bytes)?;
    }
    if expected_size.max(bytes.len() as u64) > MAX_INPUT_SIZE {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} GiB",
            MAX_INPUT_SIZE >> 30
        )));
    }
    Ok(Bytes::Owned(bytes))
}

/// `path` if it is a file; or else the files with these extensions in and under it, in order.
pub fn files_under(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let (mut folders, mut files): (Vec<_>, Vec<_>) = [path.to_owned()]
        .into_iter()
        .partition(|path| path.is_dir());
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().map_err(Error::cannot("read", &folder))? {
            let entry = entry.map_err(Error::cannot("read", &folder))?;
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            } else if extensions
                .iter()
                .any(|wanted| entry.path().extension() == Some(wanted.as_ref()))
            {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}
