//! The difference between two texts, line by line.

mod numbers;

use std::fmt::Write;
use std::time::Duration;

use similar::{Algorithm, TextDiff};

use crate::diagnostic::printable;
pub use numbers::numbered_like;

/// After this, the rest of a difference is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// The edits that turn `old` into `new`.
pub fn compare<'a>(old: &'a str, new: &'a str) -> TextDiff<'a, 'a, 'a, str> {
    TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .timeout(PATIENCE)
        .diff_lines(old, new)
}

/// The hunks of a unified diff of two pieces of IR, each line with its line end.
pub fn unified(old: &str, new: &str, is_coloured: bool) -> String {
    let new = numbered_like(old, new);
    let diff = compare(old, &new);
    let plain = diff.unified_diff().missing_newline_hint(false).to_string();
    let mut text = String::with_capacity(plain.len());
    for line in plain.lines().map(printable) {
        let colour = match line.as_bytes().first() {
            Some(b'-') => Some(31),
            Some(b'+') => Some(32),
            Some(b'@') => Some(36),
            _ => None,
        };
        let _ = match colour.filter(|_| is_coloured) {
            Some(colour) => writeln!(text, "\x1b[{colour}m{line}\x1b[0m"),
            None => writeln!(text, "{line}"),
        };
    }
    text
}
