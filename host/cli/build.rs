//! Lists the SDK's sources for `include_bytes!`, so that `passloom new` works wherever the binary is.

use std::fmt::Write;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?)
        .join("../..")
        .canonicalize()?;
    let mut pending: Vec<PathBuf> = [
        "Cargo.toml",
        "Cargo.lock",
        "LICENSE-MIT",
        "LICENSE-APACHE",
        "plugin-api",
    ]
    .map(|name| root.join(name))
    .into();
    let mut files = Vec::new();
    println!(
        "cargo::rerun-if-changed={}",
        root.join("plugin-api").display()
    );
    while let Some(path) = pending.pop() {
        if path.is_file() {
            files.push(path);
        } else if !path.ends_with("target") {
            pending.extend(
                path.read_dir()?
                    .filter_map(|entry| Some(entry.ok()?.path())),
            );
        }
    }
    files.sort();
    let mut list = String::from("&[\n");
    for path in files {
        writeln!(
            list,
            "({:?}, include_bytes!({path:?})),",
            path.strip_prefix(&root)?
        )?;
    }
    Ok(std::fs::write(
        Path::new(&std::env::var("OUT_DIR")?).join("sdk_files.rs"),
        list + "]",
    )?)
}
