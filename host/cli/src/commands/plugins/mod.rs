//! `passloom plugins list | info | install | remove`

pub(super) mod build;
mod install;
mod listing;

use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every plugin on the search path, and every broken file. No plugin is run
    List(listing::List),
    /// Show the versions, passes and options of one plugin
    Info(listing::Info),
    /// Install a library, a crate, a git repository, or else the standard plugins
    Install(install::Install),
    /// Remove an installed plugin
    Remove(install::Remove),
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Self::List(arguments) => arguments.run(),
            Self::Info(arguments) => arguments.run(),
            Self::Install(arguments) => arguments.run(),
            Self::Remove(arguments) => arguments.run(),
        }
    }
}

/// Splits `NAME[@VERSION]`, where `@1.2` stands for any 1.2.x.
fn parse_name(
    text: &str,
) -> std::result::Result<(String, Option<semver::VersionReq>), semver::Error> {
    let Some((name, version)) = text.split_once('@') else {
        return Ok((text.to_owned(), None));
    };
    let is_bare =
        version.starts_with(|first: char| first.is_ascii_digit()) && !version.contains('*');
    Ok((
        name.to_owned(),
        Some(format!("{}{version}", if is_bare { "=" } else { "" }).parse()?),
    ))
}
