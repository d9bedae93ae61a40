//! The text that a pipeline was read from, and places in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A pipeline file, a shipped pipeline or a command-line argument.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// What messages call this text.
    pub name: String,
    /// The file that holds the text, if there is one.
    pub path: Option<PathBuf>,
    /// The text, without a byte-order mark and with `\n` for every line end.
    pub text: String,
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The text that the range is in.
    pub source: Arc<Source>,
    /// Offsets into [`Source::text`].
    pub range: Range<usize>,
}

/// A value, and the place where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Located<T> {
    /// What was written.
    pub value: T,
    /// Where it was written.
    pub location: Location,
}

impl Source {
    /// Text that is no file of the user's.
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Source> {
        Arc::new(Source {
            name: name.into(),
            path: None,
            text: clean(text),
        })
    }

    /// The text of the file at `path`.
    pub fn of_file(path: &Path, text: &str) -> Arc<Source> {
        let name = path.display().to_string();
        Arc::new(Source {
            name,
            path: Some(path.to_owned()),
            text: clean(text),
        })
    }

    /// The place of `range` in this text.
    pub fn at(self: &Arc<Self>, range: Range<usize>) -> Location {
        Location {
            source: Arc::clone(self),
            range,
        }
    }

    /// What a path written in this text refers to: it is relative to the file's own folder.
    pub fn resolve_path(&self, written: &str) -> PathBuf {
        match self.path.as_deref().and_then(Path::parent) {
            Some(folder) => folder.join(written),
            None => PathBuf::from(written),
        }
    }
}

impl Location {
    /// Pairs `value` with this place.
    pub fn holding<T>(self, value: T) -> Located<T> {
        Located {
            value,
            location: self,
        }
    }

    /// The line on which the range starts, counted from 1.
    pub fn line(&self) -> usize {
        let before = self.source.text.bytes().take(self.range.start);
        before.filter(|&byte| byte == b'\n').count() + 1
    }
}

fn clean(text: &str) -> String {
    text.strip_prefix('\u{feff}')
        .unwrap_or(text)
        .replace("\r\n", "\n")
}
