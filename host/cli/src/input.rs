//! Gets the bytes of a module from a file or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use passloom_driver::internal::{MAX_INPUT_SIZE, Verified, is_bitcode, read_module};
use passloom_ir::Module;

use crate::diagnostic::{Diagnostic, Show};
use crate::error::{Error, Result};
use crate::llvm::Llvm;
use crate::platform;

/// Copying a larger file in the plain way takes a good part of the time that parsing it does.
const LEAST_LARGE_SIZE: u64 = 1 << 20;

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
    /// They are the first so many of some pages of their own.
    Pages(Arc<memmap2::Mmap>, usize),
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Owned(bytes) => bytes,
            Self::Pages(pages, size) => &pages[..*size],
        }
    }
}

impl Input {
    /// Reads the file at `path`, where `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = if path == "-" {
            ("<stdin>".to_owned(), read_bounded(io::stdin().lock(), 0))
        } else {
            let file = File::open(platform::first_folder().join(path));
            (path.display().to_string(), file.and_then(read_file))
        };
        let bytes = bytes.map_err(Error::cannot("read", Path::new(&name)))?;
        Ok(Self { name, bytes })
    }

    /// Parses and verifies the module. Its text is freed.
    pub fn load(self, llvm: &Llvm) -> Result<Verified> {
        Ok(read_module(&self.name, self.bytes, llvm)?)
    }
}

/// Reads, parses and verifies the module at `path`, and shows its warnings.
///
/// The module is never freed: that takes time, and the process is about to end.
pub fn load_for_good(path: &Path, llvm: &Llvm) -> Result<&'static Module> {
    let loaded = Input::read(path)?.load(llvm)?;
    loaded.warnings.iter().for_each(Diagnostic::show);
    Ok(Box::leak(Box::new(loaded.module)))
}

/// A build may rewrite a file at any time. What is read must be all of one version.
fn read_file(file: File) -> io::Result<Bytes> {
    let before = file.metadata()?;
    let bytes = if before.is_file() && (LEAST_LARGE_SIZE..=MAX_INPUT_SIZE).contains(&before.len()) {
        let size = before.len() as usize;
        platform::read_large_file(&file, size).map(|pages| {
            // About how many times its file's size a module and its edited copies take.
            platform::expect_allocations(if is_bitcode(&pages) { 12 } else { 4 } * size);
            Bytes::Pages(Arc::new(pages), size)
        })
    } else {
        read_bounded(&file, before.len())
    };
    if before.is_file() && platform::version_of(&before) != platform::version_of(&file.metadata()?)
    {
        return Err(io::Error::other("it was rewritten while it was being read"));
    }
    bytes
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
