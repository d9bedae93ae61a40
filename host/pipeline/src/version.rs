//! Version requirements.

use semver::VersionReq;

use crate::mistake::Mistakes;
use crate::source::{Located, Location};

/// Reads a requirement as Cargo does.
pub(crate) fn parse_requirement(
    text: &str,
    location: Location,
    mistakes: &mut Mistakes,
) -> Option<Located<VersionReq>> {
    match VersionReq::parse(text) {
        Ok(requirement) => Some(location.holding(requirement)),
        Err(reason) => {
            mistakes
                .add(&location, format!("invalid version requirement: {reason}"))
                .help("requirements look like `1.2`, `=1.0.0` or `>=1.1`");
            None
        }
    }
}
