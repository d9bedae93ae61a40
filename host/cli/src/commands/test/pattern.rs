//! The text of one `CHECK` line: literal, but for `{{regex}}`, `[[NAME:regex]]` and `[[NAME]]`.
//! Any run of blanks matches any other.

use std::collections::HashMap;
use std::ops::Range;

use regex_lite::{RegexBuilder, escape};

/// What each variable has matched.
pub(super) type Variables = HashMap<String, String>;

#[derive(Clone)]
pub(super) struct Pattern(Vec<Part>);

#[derive(Clone)]
enum Part {
    Regex(String),
    Define(String, String),
    Use(String),
}

impl Pattern {
    pub(super) fn parse(mut text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("this line has nothing to look for".into());
        }
        let mut parts = Vec::new();
        while let Some(start) = (0..text.len()).find(|&at| opens_part(&text.as_bytes()[at..])) {
            parts.push(literal(&text[..start]));
            let close = if text[start..].starts_with('{') {
                "}}"
            } else {
                "]]"
            };
            let rest = &text[start + 2..];
            let length = closing(rest, close).ok_or_else(|| format!("`{close}` is missing"))?;
            let part = match (close, rest[..length].split_once(':')) {
                ("}}", _) => Part::Regex(format!("(?:{})", checked(&rest[..length])?)),
                (_, Some((name, regex))) => {
                    Part::Define(name.to_owned(), checked(regex)?.to_owned())
                }
                (_, None) => Part::Use(rest[..length].to_owned()),
            };
            parts.push(part);
            text = &rest[length + 2..];
        }
        parts.push(literal(text));
        Ok(Self(parts))
    }

    /// The first match within a range, whose variables are then set.
    pub(super) fn find(
        &self,
        text: &str,
        within: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        // A variable that this same line defines is matched again, and the two are compared.
        let (mut source, mut groups) = (String::new(), Vec::<(&String, &String)>::new());
        for part in &self.0 {
            let (name, regex) = match part {
                Part::Regex(regex) => {
                    source += regex;
                    continue;
                }
                Part::Define(name, regex) => (name, regex),
                Part::Use(name) => match groups.iter().find(|(other, _)| *other == name) {
                    Some(&earlier) => earlier,
                    None => {
                        source += &escape(
                            variables
                                .get(name)
                                .ok_or_else(|| format!("no earlier line defines `{name}`"))?,
                        );
                        continue;
                    }
                },
            };
            source += &format!("(?<v{}>{regex})", groups.len());
            groups.push((name, regex));
        }
        let regex = RegexBuilder::new(&source)
            .multi_line(true)
            .build()
            .map_err(|error| error.to_string())?;
        let mut start = within.start;
        while let Some(found) = regex.captures_at(&text[..within.end], start) {
            let whole = found.get(0).expect("a match has a range").range();
            let mut set = Variables::new();
            let values = groups
                .iter()
                .enumerate()
                .map(|(index, (name, _))| (*name, &found[&*format!("v{index}")]));
            if values.into_iter().all(|(name, value)| {
                set.entry(name.clone()).or_insert_with(|| value.to_owned()) == value
            }) {
                variables.extend(set);
                return Ok(Some(whole));
            }
            let Some(next) = text[whole.start..within.end].chars().next() else {
                break;
            };
            start = whole.start + next.len_utf8();
        }
        Ok(None)
    }
}

/// `[[` opens a variable only before a name, since `[[2 x i8], ...` is IR.
fn opens_part(text: &[u8]) -> bool {
    matches!(text, [b'{', b'{', ..] | [b'[', b'[', b'A'..=b'Z' | b'a'..=b'z' | b'_', ..])
}

/// Where `close` is, past the brackets that the regex itself opens.
fn closing(text: &str, close: &str) -> Option<usize> {
    let (open, shut) = if close == "}}" {
        ('{', '}')
    } else {
        ('[', ']')
    };
    let (mut depth, mut characters) = (0usize, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match character {
            _ if depth == 0 && text[at..].starts_with(close) => return Some(at),
            '\\' => _ = characters.next(),
            _ if character == open => depth += 1,
            _ if character == shut => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

fn checked(regex: &str) -> Result<&str, String> {
    RegexBuilder::new(regex)
        .build()
        .map(|_| regex)
        .map_err(|error| format!("`{regex}` is no regular expression: {error}"))
}

fn literal(text: &str) -> Part {
    let mut regex = String::new();
    for (index, word) in text.split([' ', '\t']).enumerate() {
        if index > 0 && !regex.ends_with("]+") {
            regex += "[ \t]+";
        }
        regex += &escape(word);
    }
    Part::Regex(regex)
}
