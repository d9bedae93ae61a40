//! Temporary files and folders, which are removed even if the process is interrupted or crashes.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file or folder that is removed with the value.
#[derive(Debug)]
pub struct Temporary(PathBuf);

/// Removes every temporary, and makes threads that want another wait for ever: the process is ending.
pub fn remove_all() {
    let live = live();
    live.iter().for_each(|path| remove(path));
    std::mem::forget(live);
}

impl Temporary {
    /// A new hidden file in `folder`, with the permissions that any new file gets.
    pub fn file_in(folder: &Path) -> io::Result<(Self, File)> {
        let mut live = live();
        let (file, path) = tempfile::Builder::new()
            .prefix(".passloom-")
            .suffix(".tmp")
            .make_in(folder, |path| File::create_new(path))?
            .keep()?;
        live.push(path.clone());
        Ok((Self(path), file))
    }

    /// A new hidden folder in `parent`, by its absolute path.
    pub fn folder_in(parent: &Path) -> io::Result<Self> {
        let mut live = live();
        let path = tempfile::Builder::new()
            .prefix(".passloom-")
            .tempdir_in(parent)?
            .keep();
        live.push(path.clone());
        Ok(Self(path))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Gives it a lasting name, in one step that replaces any file of that name.
    pub fn rename(self, path: &Path) -> io::Result<()> {
        std::fs::rename(&self.0, path)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut live = live();
        remove(&self.0);
        live.retain(|path| *path != self.0);
    }
}

fn remove(path: &Path) {
    let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
}

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}
