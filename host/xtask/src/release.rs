//! Building the release binary, and running programs whose failure ends the chore.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::{Result, project_path};

/// Builds the host and the plugins, and returns the path of the binary.
pub fn build_release() -> Result<PathBuf> {
    output_of(cargo().args(["build", "--release"]))?;
    Ok(target_folder()?.join("release/passloom"))
}

pub fn target_folder() -> Result<PathBuf> {
    let metadata: serde_json::Value = serde_json::from_slice(&output_of(cargo().args([
        "metadata",
        "--no-deps",
        "--format-version=1",
    ]))?)?;
    Ok(metadata["target_directory"]
        .as_str()
        .ok_or("Cargo names no target folder")?
        .into())
}

/// Cargo, at the top level of the project.
pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(project_path(""));
    command
}

/// The standard output of a program that must succeed.
pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let finished = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if finished.status.success() {
        Ok(finished.stdout)
    } else {
        Err(format!("{command:?} failed ({})", finished.status).into())
    }
}
