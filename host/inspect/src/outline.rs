//! The text form of a description: its JSON value as an indented outline.

use std::fmt::Write;

use serde_json::Value as Json;

/// Deeper levels are indented no further, or a long chain of blocks would take quadratic space.
const MAX_INDENT: usize = 40;

/// The lines for an object, indented by one level.
pub(crate) fn of(description: &Json) -> String {
    let mut text = String::new();
    write_entries(&mut text, description, 1);
    text
}

/// Adds one line, indented to `level`.
pub(crate) fn line(text: &mut String, level: usize, content: std::fmt::Arguments<'_>) {
    writeln!(
        text,
        "{:width$}{content}",
        "",
        width = 2 * level.min(MAX_INDENT)
    )
    .expect("a string takes any text");
}

/// A scalar, or a list of them, on one line.
pub(crate) fn inline(value: &Json) -> String {
    match value {
        Json::Null => "none".to_owned(),
        Json::String(text) => text.clone(),
        Json::Array(items) if items.is_empty() => "none".to_owned(),
        Json::Array(items) => items.iter().map(inline).collect::<Vec<_>>().join(", "),
        Json::Object(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| format!("{} {}", key.replace('_', " "), inline(value)));
            entries.collect::<Vec<_>>().join(", ")
        }
        _ => value.to_string(),
    }
}

fn write_entries(text: &mut String, object: &Json, level: usize) {
    for (key, value) in object.as_object().into_iter().flatten() {
        let key = if key.starts_with(['%', '@']) {
            key.clone()
        } else {
            key.replace('_', " ")
        };
        let has_spaces =
            |item: &Json| item.is_object() || item.as_str().is_some_and(|text| text.contains(' '));
        match value {
            Json::Object(entries)
                if entries.iter().any(|(key, value)| {
                    key.starts_with('%') || value.is_array() || value.is_object()
                }) =>
            {
                line(text, level, format_args!("{key}:"));
                write_entries(text, value, level + 1);
            }
            Json::Array(items) if items.iter().any(has_spaces) => {
                line(text, level, format_args!("{key}:"));
                items
                    .iter()
                    .for_each(|item| line(text, level + 1, format_args!("{}", inline(item))));
            }
            _ => line(text, level, format_args!("{key}: {}", inline(value))),
        }
    }
}
