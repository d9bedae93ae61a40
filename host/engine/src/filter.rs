//! Choosing functions by name: the `only` and `skip` of a step.

use globset::{Candidate, GlobBuilder, GlobSet, GlobSetBuilder};

use crate::demangle::demangled_forms;

/// Takes or leaves functions by their plain or demangled names.
#[derive(Clone, Debug)]
pub struct Filter {
    only: Option<GlobSet>,
    skip: GlobSet,
}

/// A pattern is no glob.
#[derive(Debug, thiserror::Error)]
#[error("invalid glob: {reason}")]
pub struct FilterError {
    /// The pattern.
    pub pattern: String,
    /// What is wrong with it.
    pub reason: String,
}

impl Filter {
    /// Takes the names that match one of `only`, if that is given, and none of `skip`.
    pub fn new(only: Option<&[String]>, skip: &[String]) -> Result<Self, FilterError> {
        Ok(Self {
            only: only.map(compile).transpose()?,
            skip: compile(skip)?,
        })
    }

    /// Whether the function called `name` is taken.
    pub fn accepts(&self, name: &[u8]) -> bool {
        let mut forms = demangled_forms(name);
        forms.push(String::from_utf8_lossy(name).into_owned());
        let matches = |globs: &GlobSet| {
            forms
                .iter()
                .any(|form| globs.is_match_candidate(&Candidate::from_bytes(form)))
        };
        self.only.as_ref().is_none_or(matches) && !matches(&self.skip)
    }
}

/// The glob that matches `name` and nothing else.
pub fn escape_glob(name: &str) -> String {
    let mut glob = String::new();
    for character in name.chars() {
        if "\\*?[]{}".contains(character) {
            glob.push('\\');
        }
        glob.push(character);
    }
    glob
}

fn compile(patterns: &[String]) -> Result<GlobSet, FilterError> {
    let error = |pattern: &str, error: globset::Error| FilterError {
        pattern: pattern.to_owned(),
        reason: error.kind().to_string(),
    };
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern).backslash_escape(true).build();
        set.add(glob.map_err(|reason| error(pattern, reason))?);
    }
    set.build()
        .map_err(|reason| error(&patterns.concat(), reason))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(pattern: &str) -> Filter {
        Filter::new(Some(&[pattern.to_owned()]), &[]).unwrap()
    }

    #[test]
    fn plain_and_demangled_names_match() {
        assert!(only("hot_*").accepts(b"hot_loop"));
        assert!(!only("hot_*").accepts(b"not_hot_loop"));
        assert!(only("mesh::build").accepts(b"_ZN4mesh5buildEi"));
        assert!(only("mesh::build(int)").accepts(b"_ZN4mesh5buildEi"));
        assert!(only("app::main").accepts(b"_ZN3app4main17h0123456789abcdefE"));
    }

    #[test]
    fn skip_wins_over_only() {
        let filter = Filter::new(Some(&["f*".into()]), &["fo?".into()]).unwrap();
        assert!(filter.accepts(b"f"));
        assert!(!filter.accepts(b"foo"));
    }

    #[test]
    fn an_escaped_name_matches_only_itself() {
        let name = r"a*[b]{c,d}?\e";
        assert!(only(&escape_glob(name)).accepts(name.as_bytes()));
        assert!(!only(&escape_glob("a*")).accepts(b"ab"));
    }
}
