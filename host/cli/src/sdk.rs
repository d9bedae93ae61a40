//! The SDK's sources and the C header, which the binary carries and unpacks on demand.
//!
//! So a plugin builds against exactly this host's ABI, however the host was installed.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::temporary::Temporary;

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sdk_files.rs"));

/// The folder that holds `plugin-api`: that of a release archive, or else one in the user's data.
pub fn folder() -> Result<PathBuf> {
    let shipped = std::env::current_exe()
        .ok()
        .and_then(|program| Some(program.parent()?.parent()?.join("share/passloom/sdk")));
    if let Some(shipped) = shipped.filter(|folder| folder.join("plugin-api").is_dir()) {
        return Ok(shipped);
    }
    let Some(plugins) = passloom_loader::install_folder() else {
        return Err(Diagnostic::error("there is no folder for the SDK")
            .help("set HOME or XDG_DATA_HOME")
            .into());
    };
    // Crates that were made earlier keep the copy that they name.
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(FILES) as u32;
    let folder = plugins
        .with_file_name("sdk")
        .join(format!("{}-{digest:08x}", env!("CARGO_PKG_VERSION")));
    if !folder.is_dir() {
        unpack(&folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?;
    }
    Ok(folder)
}

/// Writes the SDK as a workspace of its own to `folder`, which must not exist or be empty.
pub fn unpack(folder: &Path) -> Result {
    let write = || {
        let folder = std::path::absolute(folder)?;
        let parent = folder.parent().unwrap_or(&folder);
        fs::create_dir_all(parent)?;
        let staging = Temporary::folder_in(parent)?;
        for &(name, contents) in FILES {
            let path = staging.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(staging.path()))?;
            if name == "Cargo.toml" {
                fs::write(path, workspace_manifest(contents))
            } else {
                fs::write(path, contents)
            }?;
        }
        staging.rename(&folder)
    };
    write().map_err(Error::cannot("write the SDK to", folder))
}

/// The versions that the host was built and tested with, as a start for a new crate's own lock file.
pub fn lock_file() -> &'static [u8] {
    FILES
        .iter()
        .find(|(name, _)| *name == "Cargo.lock")
        .map_or(&[], |(_, contents)| contents)
}

fn workspace_manifest(whole: &[u8]) -> String {
    let mut manifest: toml::Table = toml::from_slice(whole).expect("Cargo has read this manifest");
    let workspace = manifest["workspace"]
        .as_table_mut()
        .expect("it is that of a workspace");
    workspace.insert("members".into(), vec!["plugin-api/*"].into());
    workspace.retain(|key, _| !matches!(key, "exclude" | "default-members"));
    let dependencies = workspace["dependencies"]
        .as_table_mut()
        .expect("it has dependencies");
    dependencies.retain(|_, entry| {
        entry
            .get("path")
            .and_then(toml::Value::as_str)
            .is_none_or(|path| path.starts_with("plugin-api"))
    });
    manifest.to_string()
}
