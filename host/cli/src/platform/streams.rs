//! Standard output, and the paths that stand for open files.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::OnceLock;

/// What standard output was when the process began.
pub fn standard_output() -> io::Result<&'static File> {
    static ORIGINAL: OnceLock<File> = OnceLock::new();
    if let Some(file) = ORIGINAL.get() {
        return Ok(file);
    }
    let duplicate = io::stdout().as_fd().try_clone_to_owned()?;
    Ok(ORIGINAL.get_or_init(|| duplicate.into()))
}

/// Whether `path` is a name of descriptor 1.
pub fn names_standard_output(path: &Path) -> bool {
    ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"]
        .iter()
        .any(|name| path == *name)
}

/// Whether `path` is a name of a descriptor. Its owner would not see a file put in its place.
pub fn names_open_file(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}
