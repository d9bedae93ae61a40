//! `passloom new`

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::diagnostic::{Diagnostic, say};
use crate::error::{Error, Result};
use crate::temporary::Temporary;
use crate::{platform, sdk};

#[derive(clap::Args)]
pub struct Arguments {
    /// The name of the plugin and of its pass, or a path that ends in that name
    name: PathBuf,

    /// What the pass is handed
    #[arg(long, value_enum, default_value_t = Kind::Function)]
    kind: Kind,

    /// The language of the plugin
    #[arg(long, value_enum, default_value_t = Language::Rust)]
    lang: Language,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// One function at a time
    Function,
    /// Each loop, innermost first
    Loop,
    /// The whole module
    Module,
    /// An analysis for other plugins, and a pass that reports it
    Analysis,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    Rust,
    C,
}

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../templates/", $name))
    };
}

impl Arguments {
    pub fn run(self) -> Result {
        let name = self.checked_name()?;
        if self.name.read_dir().map_or_else(
            |_| self.name.exists(),
            |mut entries| entries.next().is_some(),
        ) {
            return Err(Error::new(format!(
                "`{}` exists already",
                self.name.display()
            )));
        }
        let sdk = sdk::folder()?.join("plugin-api/sdk");
        let library = format!("{DLL_PREFIX}{}{DLL_SUFFIX}", name.replace('-', "_"));
        let (built, build) = match self.lang {
            Language::Rust => (format!("target/release/{library}"), "cargo build --release"),
            Language::C => (library, "make"),
        };
        let header = sdk.with_file_name("abi").join("include/passloom.h");
        let fill = |template: &str| {
            let text = template
                .replace("@NAME@", name)
                .replace("@LIBRARY@", &built)
                .replace("@BUILD@", build);
            text.replace(
                "@SDK@",
                &toml::Value::from(sdk.to_string_lossy().as_ref()).to_string(),
            )
            .into_bytes()
        };
        let mut files: Vec<(String, Vec<u8>)> = self
            .templates()
            .into_iter()
            .map(|(path, text)| (path.replace("@NAME@", name), fill(text)))
            .collect();
        files.push(match self.lang {
            Language::Rust => ("Cargo.lock".into(), sdk::lock_file().to_vec()),
            Language::C => (
                "passloom.h".into(),
                fs::read(&header).map_err(Error::cannot("read", &header))?,
            ),
        });
        write_folder(&self.name, &files).map_err(Error::cannot("create", &self.name))?;
        say(format!(
            "Made the plugin `{name}`. Next: cd {} && {build} && passloom test",
            platform::shell_word(&self.name)
        ));
        Ok(())
    }

    fn checked_name(&self) -> Result<&str> {
        /// Cargo or rustc refuses a library with one of these names, or it would hide a dependency.
        const RESERVED: [&str; 10] = [
            "alloc",
            "core",
            "crate",
            "passloom-sdk",
            "proc-macro",
            "self",
            "std",
            "super",
            "test",
            "llvm",
        ];
        let name = self
            .name
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or_default();
        let is_word = |word: &str| {
            !word.is_empty()
                && word
                    .bytes()
                    .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        };
        if name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.split(['-', '_']).all(is_word)
            && !RESERVED.contains(&name)
        {
            return Ok(name);
        }
        let help = "a name is lower-case words joined by `-`, such as `my-pass`, and is not reserved by Rust";
        Err(Error::usage(
            Diagnostic::error(format!("`{name}` cannot be the name of a plugin")).help(help),
        ))
    }

    fn templates(&self) -> Vec<(&'static str, &'static str)> {
        let (rust, c, test) = match self.kind {
            Kind::Function => (
                template!("function.rs"),
                template!("function.c"),
                template!("function.ll"),
            ),
            Kind::Loop => (
                template!("loop.rs"),
                template!("loop.c"),
                template!("loop.ll"),
            ),
            Kind::Module => (
                template!("module.rs"),
                template!("module.c"),
                template!("module.ll"),
            ),
            Kind::Analysis => (
                template!("analysis.rs"),
                template!("analysis.c"),
                template!("analysis.ll"),
            ),
        };
        let shared = [
            ("pipeline.toml", template!("pipeline.toml")),
            ("tests/basic.ll", test),
            ("README.md", template!("README.md")),
        ];
        let own = match self.lang {
            Language::Rust => vec![
                ("Cargo.toml", template!("manifest.toml")),
                ("src/lib.rs", rust),
                ("tests/files.rs", template!("files.rs")),
                (".gitignore", "/target\n"),
            ],
            Language::C => vec![
                ("Makefile", template!("Makefile")),
                ("@NAME@.c", c),
                (".gitignore", "/@LIBRARY@\n"),
            ],
        };
        shared.into_iter().chain(own).collect()
    }
}

/// The folder appears whole or not at all.
fn write_folder(folder: &Path, files: &[(String, Vec<u8>)]) -> std::io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let parent = folder.parent().unwrap_or(&folder);
    fs::create_dir_all(parent)?;
    let staging = Temporary::folder_in(parent)?;
    for (name, contents) in files {
        let path = staging.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(parent))?;
        fs::write(path, contents)?;
    }
    staging.rename(&folder)
}
