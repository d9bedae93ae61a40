//! Reads a module: from a file or standard input to verified IR, or to located errors.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use clap::Args;
use passloom_ir::{Dialect, Module};
use passloom_text::ParseOptions;

use crate::diagnostic::{Diagnostic, counted};
use crate::error::{Error, Result};

/// The size of the largest input, in bytes.
const MAX_INPUT_SIZE: u64 = 2 << 30;
/// Finding a problem's place reads the text again, and the first few say what is wrong.
const MOST_PROBLEMS_SHOWN: usize = 10;

/// How modules are read.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "LLVM")]
pub struct LlvmOptions {
    /// The LLVM release that the module is for, 14 to 22 [default: detected]
    #[arg(long, value_name = "N", value_parser = parse_release)]
    pub llvm_version: Option<u32>,
}

/// A module that has not been parsed.
#[derive(Clone)]
pub struct Input {
    /// What messages call it.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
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

    /// Parses and verifies the module. Its text is freed.
    pub fn load(self, options: &LlvmOptions) -> Result<Module> {
        let parsing = ParseOptions {
            llvm_version: options.llvm_version,
        };
        tracing::info!("parsing {}, {} bytes", self.name, self.bytes.len());
        let module = passloom_text::parse(&self.bytes, &parsing).map_err(|error| {
            Diagnostic::error(error.message).at(&self.name, &self.bytes, error.span)
        })?;
        Ok(module)
    }
}

/// Reads, parses and verifies the module at `path`, and shows its warnings.
///
/// The module is never freed: that takes time, and the process is about to end.
pub fn load_for_good(path: &Path, options: &LlvmOptions) -> Result<&'static Module> {
    let loaded = Input::read(path)?.load(options)?;
    Ok(Box::leak(Box::new(loaded)))
}

fn read_bounded(reader: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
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
    Ok(bytes)
}

fn parse_release(text: &str) -> std::result::Result<u32, String> {
    let known = Dialect::VERSIONS;
    let release = text.parse().ok().filter(|release| known.contains(release));
    release.ok_or_else(|| {
        format!(
            "expected a release from {} to {}",
            known.start(),
            known.end()
        )
    })
}
