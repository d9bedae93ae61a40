//! Running `passloom test` from `cargo test`.

use std::path::Path;
use std::process::Command;

/// Runs `passloom test` on a plugin's folder, and panics with its report if a test fails. The
/// program is the one that the variable `PASSLOOM` names, or else the one on `PATH`.
///
/// ```no_run
/// // In a `#[test]` function:
/// passloom_sdk::run_file_tests(env!("CARGO_MANIFEST_DIR"));
/// ```
#[track_caller]
pub fn run_file_tests(folder: impl AsRef<Path>) {
    let program = std::env::var_os("PASSLOOM").unwrap_or_else(|| "passloom".into());
    match Command::new(&program)
        .arg("test")
        .arg(folder.as_ref())
        .output()
    {
        Ok(finished) => assert!(
            finished.status.success(),
            "\n{}",
            String::from_utf8_lossy(&finished.stderr)
        ),
        Err(error) => panic!(
            "cannot run `{}`: {error}; put passloom on PATH, or name it in PASSLOOM",
            program.display()
        ),
    }
}
