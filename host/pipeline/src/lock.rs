//! The lock file: the exact libraries that a pipeline ran with.
//!
//! Format 1 is frozen. It holds no paths, so it means the same on every machine.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use passloom_loader::Plugin;
use semver::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::load::read_source;
use crate::{Mistakes, Source};

const FORMAT: u32 = 1;

/// The contents of a lock file.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    format: u32,
    /// The libraries, by name and version.
    #[serde(default, rename = "plugin", skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<LockedPlugin>,
}

/// One library, exactly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct LockedPlugin {
    /// The name of the plugin.
    pub name: String,
    /// Its version.
    pub version: Version,
    /// The hash of the whole file, in lower-case hexadecimal.
    pub sha256: String,
}

/// Reads a TOML file whose key `format` must be `format`. `what` names such files.
pub fn read_versioned<T: DeserializeOwned>(
    path: &Path,
    what: &str,
    format: u32,
    mistakes: &mut Mistakes,
) -> Option<T> {
    #[derive(Deserialize)]
    struct Header {
        format: toml::Spanned<u32>,
    }
    let source = read_source(path, mistakes)
        .map_err(|error| {
            mistakes.add(
                None,
                format!("cannot read {what} `{}`: {error}", path.display()),
            );
        })
        .ok()??;
    let found = decode::<Header>(&source, what, mistakes)?.format;
    if *found.get_ref() != format {
        let message = format!(
            "this {what} has format {}, and this passloom reads format {format}",
            found.get_ref()
        );
        mistakes
            .add(&source.at(found.span()), message)
            .help("update passloom");
        return None;
    }
    decode(&source, what, mistakes)
}

fn decode<T: DeserializeOwned>(
    source: &Arc<Source>,
    what: &str,
    mistakes: &mut Mistakes,
) -> Option<T> {
    let report = |error: toml::de::Error| {
        mistakes.add(
            &source.at(error.span().unwrap_or(0..0)),
            format!("invalid {what}: {}", error.message()),
        );
    };
    toml::from_str(&source.text).map_err(report).ok()
}

impl Lock {
    /// The lock file of the pipeline `target`: `x.lock` for `x.toml` or the shipped pipeline `x`.
    pub fn path_for(target: &Path) -> PathBuf {
        if target
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            target.with_extension("lock")
        } else {
            target.with_added_extension("lock")
        }
    }

    /// The lock that allows `plugins` and nothing else.
    pub fn of(plugins: &[Arc<Plugin>]) -> io::Result<Self> {
        let mut plugins = plugins
            .iter()
            .map(|plugin| LockedPlugin::of(plugin))
            .collect::<io::Result<Vec<_>>>()?;
        plugins.sort();
        plugins.dedup();
        Ok(Self {
            format: FORMAT,
            plugins,
        })
    }

    /// Reads a lock file.
    pub fn read(path: &Path, mistakes: &mut Mistakes) -> Option<Self> {
        if !path.exists() {
            mistakes
                .add(None, format!("there is no lock file `{}`", path.display()))
                .help("`passloom pipeline lock` writes it");
            return None;
        }
        read_versioned(path, "lock file", FORMAT, mistakes)
    }

    /// The text of the file.
    pub fn to_toml(&self) -> String {
        let body = toml::to_string(self).expect("a lock is made of strings and numbers");
        format!(
            "# Written by `passloom pipeline lock`. `--locked` refuses any other library.\n{body}"
        )
    }

    /// Says why `plugin` may not be used, if it may not.
    pub(crate) fn check(&self, plugin: &Plugin) -> Result<(), String> {
        let (name, version) = (&plugin.manifest.name, &plugin.manifest.version);
        let same_name: Vec<_> = self
            .plugins
            .iter()
            .filter(|locked| locked.name == *name)
            .collect();
        let Some(same_version) = same_name.iter().find(|locked| locked.version == *version) else {
            let versions: Vec<_> = same_name
                .iter()
                .map(|locked| locked.version.to_string())
                .collect();
            return Err(match versions.is_empty() {
                true => format!("{plugin} is not in the lock file"),
                false => format!(
                    "{plugin} is not in the lock file, which has {}",
                    versions.join(" and ")
                ),
            });
        };
        let actual =
            LockedPlugin::of(plugin).map_err(|error| format!("cannot read {plugin}: {error}"))?;
        if same_name.contains(&&actual) {
            return Ok(());
        }
        Err(format!(
            "{plugin} is not the library that was locked\nits SHA-256 is {}\nthe lock's is  {}",
            actual.sha256, same_version.sha256
        ))
    }
}

impl LockedPlugin {
    /// What identifies the library of `plugin` as it is now.
    pub fn of(plugin: &Plugin) -> io::Result<Self> {
        let mut hash = Sha256::new();
        io::copy(&mut std::fs::File::open(&plugin.path)?, &mut hash)?;
        Ok(Self {
            name: plugin.manifest.name.clone(),
            version: plugin.manifest.version.clone(),
            sha256: format!("{:x}", hash.finalize()),
        })
    }
}
