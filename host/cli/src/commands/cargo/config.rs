//! The one question about Cargo's configuration that stable Cargo has no command to answer.

use std::path::{Path, PathBuf};

/// Whether `build.target` is set for a build that is started in `folder`.
pub(super) fn names_a_target(folder: &Path) -> bool {
    let home = std::env::var_os("CARGO_HOME")
        .filter(|home| !home.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let mut places = folder
        .ancestors()
        .map(|folder| folder.join(".cargo"))
        .chain(home);
    std::env::var_os("CARGO_BUILD_TARGET").is_some()
        || places.any(|place| target_in(&place).is_some())
}

/// Of the two names, Cargo prefers the older. A file that is malformed is for Cargo to report.
fn target_in(place: &Path) -> Option<toml::Value> {
    let text = ["config", "config.toml"]
        .into_iter()
        .find_map(|name| std::fs::read_to_string(place.join(name)).ok())?;
    let settings: toml::Table = toml::from_str(&text).ok()?;
    settings.get("build")?.get("target").cloned()
}
