//! `passloom test`: runs `.ll` files that say what to run on them and what must come of it.

mod case;
mod file_check;
mod pattern;

use std::env::consts::DLL_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;

use self::case::{Case, Verdict};
use super::plugins::build;
use crate::diagnostic::{Diagnostic, say};
use crate::error::{Error, Result};
use crate::input::files_under;
use crate::job::PluginOptions;

#[derive(clap::Args)]
pub struct Arguments {
    /// Test files, folders of them, or the folder of a plugin [default: .]
    #[arg(value_name = "DIR|FILE")]
    paths: Vec<PathBuf>,

    /// Write the output of each test that has no CHECK lines to its `.snap` file
    #[arg(long)]
    bless: bool,

    /// Do not build the plugin whose folder the tests are in
    #[arg(long)]
    no_build: bool,

    #[command(flatten)]
    plugins: PluginOptions,
}

impl Arguments {
    pub fn run(mut self) -> Result {
        if self.paths.is_empty() {
            self.paths.push(".".into());
        }
        let mut files = Vec::new();
        for path in &self.paths {
            let own_tests =
                Some(path.join("tests")).filter(|tests| tests.is_dir() && is_plugin_folder(path));
            files.extend(files_under(own_tests.as_ref().unwrap_or(path), &["ll"])?);
        }
        if files.is_empty() {
            return Err(Diagnostic::error("there are no tests")
                .help("a test is a `.ll` file with a line such as `; PASSES: my-pass`")
                .into());
        }
        let options = self.plugin_arguments()?;
        let verdicts: Vec<_> = files
            .par_iter()
            .map(|file| Case::read(file)?.run(&options, self.bless))
            .collect();

        let mut failed = 0;
        for (file, verdict) in files.iter().zip(verdicts) {
            let word = match verdict {
                Ok(Verdict::Passed) => "ok",
                Ok(Verdict::Blessed) => "blessed",
                Err(_) => "FAILED",
            };
            say(format!(
                "{word:8}{}",
                file.strip_prefix(".").unwrap_or(file).display()
            ));
            if let Err(error) = verdict {
                error.report();
                failed += 1;
            }
        }
        say(format!("{} passed, {failed} failed", files.len() - failed));
        if failed == 0 {
            Ok(())
        } else {
            Err(Error::silent())
        }
    }

    /// The arguments that make `run` find the plugins under test.
    fn plugin_arguments(&self) -> Result<Vec<OsString>> {
        let mut plugins = self.plugins.clone();
        if !self.no_build && plugins.files.is_empty() {
            let around = |path: &PathBuf| {
                Some(
                    path.canonicalize()
                        .ok()?
                        .ancestors()
                        .find(|folder| is_plugin_folder(folder))?
                        .to_owned(),
                )
            };
            let mut folders: Vec<PathBuf> = self.paths.iter().filter_map(around).collect();
            folders.sort();
            folders.dedup();
            for folder in folders {
                plugins
                    .files
                    .extend(if folder.join("Cargo.toml").is_file() {
                        build::libraries_of(&folder, &[])?
                    } else {
                        make(&folder)?
                    });
            }
        }
        let files = plugins.files.into_iter().map(|file| ("--plugin", file));
        let all = files.chain(
            plugins
                .folders
                .into_iter()
                .map(|folder| ("--plugin-dir", folder)),
        );
        Ok(all
            .flat_map(|(option, path)| {
                [
                    option.into(),
                    std::path::absolute(&path).unwrap_or(path).into(),
                ]
            })
            .collect())
    }
}

/// Whether a folder holds the source of a plugin, in Rust or in C.
fn is_plugin_folder(folder: &Path) -> bool {
    let mentions = |file: &str, word: &str| {
        std::fs::read_to_string(folder.join(file)).is_ok_and(|text| text.contains(word))
    };
    (mentions("Cargo.toml", "cdylib") && mentions("Cargo.toml", "passloom"))
        || mentions("Makefile", "passloom.h")
}

/// Builds a plugin in C, and returns the libraries in its folder.
fn make(folder: &Path) -> Result<Vec<PathBuf>> {
    let status = Command::new("make")
        .arg("--silent")
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(std::io::stderr())
        .status();
    if !status
        .map_err(Error::cannot("run", Path::new("make")))?
        .success()
    {
        return Err(Error::new("`make` failed"));
    }
    let entries = folder.read_dir().map_err(Error::cannot("read", folder))?;
    let mut libraries: Vec<PathBuf> = entries
        .filter_map(|entry| Some(entry.ok()?.path()))
        .collect();
    libraries.retain(|path| path.to_string_lossy().ends_with(DLL_SUFFIX));
    libraries.sort();
    Ok(libraries)
}
