//! Takes values of an expected type out of a TOML document, and reports those of another.

use std::sync::Arc;

use semver::VersionReq;
use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeInteger, DeTable, DeValue};

use crate::mistake::{Mistake, Mistakes};
use crate::source::{Located, Location, Source};
use crate::version::parse_requirement;

pub(super) type Item<'text> = Spanned<DeValue<'text>>;

/// The file being read, and where its mistakes go.
pub(super) struct Reader<'a> {
    pub source: &'a Arc<Source>,
    pub mistakes: &'a mut Mistakes,
}

impl Reader<'_> {
    pub fn location<T>(&self, item: &Spanned<T>) -> Location {
        self.source.at(item.span())
    }

    pub fn mistake<T>(&mut self, item: &Spanned<T>, message: impl Into<String>) -> &mut Mistake {
        self.mistakes.add(&self.source.at(item.span()), message)
    }

    pub fn wrong_type(&mut self, item: &Item, key: &str, expected: &str) -> &mut Mistake {
        let found = match item.get_ref() {
            DeValue::String(_) => "a string",
            DeValue::Integer(_) => "an integer",
            DeValue::Float(_) => "a number with a fraction",
            DeValue::Boolean(_) => "a boolean",
            DeValue::Datetime(_) => "a date or time",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.mistake(
            item,
            format!("`{key}` must be {expected}, but this is {found}"),
        )
    }

    pub fn refuse_unknown_keys(&mut self, table: &DeTable, known: &[&str], owner: &str) {
        for key in table
            .keys()
            .filter(|key| !known.contains(&key.get_ref().as_ref()))
        {
            let name = key.get_ref();
            self.mistake(key, format!("unknown key `{name}` in {owner}"))
                .suggest(name, known, "keys");
        }
    }

    pub fn string(&mut self, item: &Item, key: &str) -> Option<Located<String>> {
        let Some(text) = item.get_ref().as_str() else {
            self.wrong_type(item, key, "a string");
            return None;
        };
        Some(self.location(item).holding(text.to_owned()))
    }

    pub fn non_empty_string(&mut self, item: &Item, key: &str) -> Option<Located<String>> {
        let text = self.string(item, key)?;
        if text.value.trim().is_empty() {
            self.mistake(item, format!("`{key}` is empty"));
            return None;
        }
        Some(text)
    }

    /// A list of strings; one string stands for the list that holds it.
    pub fn strings(&mut self, item: &Item, key: &str) -> Vec<Located<String>> {
        match item.get_ref() {
            DeValue::Array(items) => items
                .iter()
                .filter_map(|item| self.string(item, &format!("{key}[]")))
                .collect(),
            DeValue::String(_) => self.string(item, key).into_iter().collect(),
            _ => {
                self.wrong_type(item, key, "a list of strings");
                Vec::new()
            }
        }
    }

    pub fn boolean(&mut self, item: &Item, key: &str) -> Option<bool> {
        let value = item.get_ref().as_bool();
        if value.is_none() {
            self.wrong_type(item, key, "`true` or `false`");
        }
        value
    }

    pub fn positive_integer(&mut self, item: &Item, key: &str) -> Option<u32> {
        let Some(integer) = item.get_ref().as_integer() else {
            self.wrong_type(item, key, "an integer");
            return None;
        };
        let value = integer_value(integer).and_then(|value| u32::try_from(value).ok());
        let value = value.filter(|&value| value > 0);
        if value.is_none() {
            self.mistake(item, format!("`{key}` must be between 1 and {}", u32::MAX));
        }
        value
    }

    pub fn table<'item, 'text>(
        &mut self,
        item: &'item Item<'text>,
        key: &str,
    ) -> Option<&'item DeTable<'text>> {
        let table = item.get_ref().as_table();
        if table.is_none() {
            self.wrong_type(item, key, "a table");
        }
        table
    }

    pub fn version_requirement(&mut self, item: &Item) -> Option<Located<VersionReq>> {
        let text = self.string(item, "version")?;
        parse_requirement(&text.value, text.location, self.mistakes)
    }

    /// The value as plugins receive it. The TOML parser bounds the depth of this recursion.
    pub fn json(&mut self, item: &Item) -> Option<Json> {
        let number = match item.get_ref() {
            DeValue::String(text) => return Some(Json::from(text.as_ref())),
            DeValue::Boolean(value) => return Some(Json::from(*value)),
            DeValue::Datetime(value) => return Some(Json::from(value.to_string())),
            DeValue::Array(items) => return items.iter().map(|item| self.json(item)).collect(),
            DeValue::Table(table) => {
                let entries = table.iter();
                return entries
                    .map(|(key, item)| Some((key.get_ref().to_string(), self.json(item)?)))
                    .collect();
            }
            DeValue::Integer(value) => integer_value(value).and_then(serde_json::Number::from_i128),
            DeValue::Float(value) => value
                .as_str()
                .parse()
                .ok()
                .and_then(serde_json::Number::from_f64),
        };
        if number.is_none() {
            self.mistake(
                item,
                "this number is not finite, or does not fit in 64 bits",
            );
        }
        number.map(Json::Number)
    }
}

/// The entries of `table` in the order in which they were written.
pub(super) fn in_written_order<'table, 'text>(
    table: &'table DeTable<'text>,
) -> Vec<(
    &'table Spanned<toml::de::DeString<'text>>,
    &'table Item<'text>,
)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

fn integer_value(integer: &DeInteger) -> Option<i128> {
    i128::from_str_radix(integer.as_str(), integer.radix()).ok()
}
