//! Checks the options of a step against the schema that its plugin declares.
//!
//! Only `type`, `enum`, `minimum`, `maximum` and `items` are understood. The plugin has the last word.

use passloom_loader::{Library, Plugin};
use serde_json::{Map, Value};

use crate::mistake::quoted_list;
use crate::model::{OptionSetting, OptionValue};
use crate::{Mistakes, nearest};

/// One option of a pass.
#[derive(Clone, Debug)]
pub struct OptionSpec {
    /// Its name.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its values.
    pub schema: Value,
    /// Its value when it is not given; null if it then has none.
    pub default: Value,
}

/// The options of `pass`. This opens the library, and so runs its code.
pub fn options_of(plugin: &Plugin, pass: &str) -> Result<Vec<OptionSpec>, String> {
    let library = Library::open(&plugin.path)?;
    let json = |text: &str| serde_json::from_str(text).unwrap_or_default();
    let specs = library
        .options(pass)?
        .into_iter()
        .map(|declared| OptionSpec {
            schema: json(&declared.schema),
            default: json(&declared.default_value),
            description: declared
                .description
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            name: declared.name,
        });
    Ok(specs.collect())
}

/// The values of `settings`, then of `overrides`, which win.
pub(crate) fn check_options(
    pass: &str,
    specs: &[OptionSpec],
    settings: &[OptionSetting],
    overrides: &[&OptionSetting],
    mistakes: &mut Mistakes,
) -> Map<String, Value> {
    let mut values = Map::new();
    for (position, setting) in settings.iter().chain(overrides.iter().copied()).enumerate() {
        if let Some((name, value)) = check_setting(pass, specs, setting, mistakes)
            && values.insert(name.to_owned(), value).is_some()
            && position < settings.len()
        {
            mistakes.add(
                &setting.name.location,
                format!("option `{name}` is given twice"),
            );
        }
    }
    values
}

fn check_setting<'a>(
    pass: &str,
    specs: &'a [OptionSpec],
    setting: &OptionSetting,
    mistakes: &mut Mistakes,
) -> Option<(&'a str, Value)> {
    let written = &setting.name.value;
    let find = |name: &str| specs.iter().find(|spec| spec.name == name);
    let negated = || {
        find(
            written
                .strip_prefix("no-")
                .filter(|_| setting.value.value == OptionValue::Switch)?,
        )
    };
    let Some(spec) = find(written).or_else(negated) else {
        let names: Vec<_> = specs.iter().map(|spec| &*spec.name).collect();
        let mistake = mistakes.add(
            &setting.name.location,
            format!("pass `{pass}` has no option `{written}`"),
        );
        mistake
            .help("it takes no options")
            .suggest(written, &names, "options");
        return None;
    };
    let schema = Schema(&spec.schema);
    let value = match &setting.value.value {
        OptionValue::Typed(value) => value.clone(),
        OptionValue::Text(text) if schema.is("array") => text
            .split(',')
            .map(|item| schema.items().read(item.trim()))
            .collect(),
        OptionValue::Text(text) => schema.read(text),
        OptionValue::TextList(items) => {
            items.iter().map(|item| schema.items().read(item)).collect()
        }
        OptionValue::Switch => Value::Bool(spec.name == *written),
    };
    if schema.accepts(&value) {
        return Some((&spec.name, value));
    }
    let found = match setting.value.value {
        OptionValue::Switch => "no value is given".to_owned(),
        _ => format!("this is {value}"),
    };
    let message = format!(
        "option `{}` of `{pass}` must be {}, but {found}",
        spec.name,
        schema.describe()
    );
    let mistake = mistakes.add(&setting.value.location, message);
    if let Some(meant) = value
        .as_str()
        .and_then(|text| nearest(text, schema.choices()))
    {
        mistake.help(format!("did you mean `{meant}`?"));
    }
    None
}

impl OptionSpec {
    /// The values that it takes, in words.
    pub fn describe_values(&self) -> String {
        Schema(&self.schema).describe()
    }

    /// Its schema, with its description and default.
    pub fn documented_schema(&self) -> Value {
        let mut schema = self.schema.as_object().cloned().unwrap_or_default();
        schema.insert("description".into(), self.description.clone().into());
        if !self.default.is_null() {
            schema.insert("default".into(), self.default.clone());
        }
        schema.into()
    }
}

/// Recursion follows `items`, whose depth the JSON parser bounds.
#[derive(Clone, Copy)]
struct Schema<'a>(&'a Value);

impl<'a> Schema<'a> {
    fn types(self) -> impl Iterator<Item = &'a str> {
        let written = &self.0["type"];
        written
            .as_array()
            .map_or(std::slice::from_ref(written), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
    }

    fn is(self, name: &str) -> bool {
        self.types().any(|other| other == name)
    }

    fn items(self) -> Self {
        Self(&self.0["items"])
    }

    fn choices(self) -> Vec<&'a str> {
        self.0["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect()
    }

    /// What text from a command line stands for.
    fn read(self, text: &str) -> Value {
        let parsed = serde_json::from_str(text)
            .ok()
            .filter(|_| !self.is("string"));
        parsed.unwrap_or_else(|| text.into())
    }

    fn accepts(self, value: &Value) -> bool {
        let has_type = match value {
            Value::Null => self.is("null"),
            Value::Bool(_) => self.is("boolean"),
            Value::Number(number) => self.is("number") || (self.is("integer") && !number.is_f64()),
            Value::String(_) => self.is("string"),
            Value::Array(items) => {
                self.is("array") && items.iter().all(|item| self.items().accepts(item))
            }
            Value::Object(_) => self.is("object"),
        };
        (has_type || self.types().next().is_none())
            && self.0["enum"]
                .as_array()
                .is_none_or(|choices| choices.contains(value))
            && !is_less(value, &self.0["minimum"])
            && !is_less(&self.0["maximum"], value)
    }

    fn describe(self) -> String {
        let choices = self.choices();
        if !choices.is_empty() {
            return format!("one of {}", quoted_list(&choices));
        }
        let range = match (self.0.get("minimum"), self.0.get("maximum")) {
            (Some(least), Some(most)) => format!(" from {least} to {most}"),
            (Some(least), None) => format!(" from {least}"),
            (None, Some(most)) => format!(" up to {most}"),
            (None, None) => String::new(),
        };
        match self.types().find(|&name| name != "null") {
            Some("boolean") => "`true` or `false`".into(),
            Some("integer") => format!("an integer{range}"),
            Some("number") => format!("a number{range}"),
            Some("string") => "a string".into(),
            Some("array") => format!("a list, each item {}", self.items().describe()),
            Some("object") => "a table".into(),
            _ => "any value".into(),
        }
    }
}

/// Integers are compared exactly: near 2^64 a float cannot tell them apart.
fn is_less(left: &Value, right: &Value) -> bool {
    let (Value::Number(left), Value::Number(right)) = (left, right) else {
        return false;
    };
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left < right,
        _ => left.as_f64() < right.as_f64(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::Action;
    use crate::{Source, parse_pass_list};

    fn checked(options: &str) -> Result<Value, String> {
        let specs = [
            ("fast", json!({ "type": "boolean" })),
            (
                "size",
                json!({ "type": ["integer", "null"], "minimum": 1, "maximum": 9 }),
            ),
            (
                "mode",
                json!({ "type": "string", "enum": ["loops", "cold"] }),
            ),
            ("label", json!({ "type": "string" })),
            (
                "widths",
                json!({ "type": "array", "items": { "type": "integer" } }),
            ),
        ]
        .map(|(name, schema)| OptionSpec {
            name: name.into(),
            description: String::new(),
            schema,
            default: Value::Null,
        });
        let mut mistakes = Mistakes::default();
        let pipeline = parse_pass_list(
            &Source::new("test", &format!("p<{options}>")),
            &mut mistakes,
        );
        let Action::Pass(request) = &pipeline.steps[0].action else {
            unreachable!()
        };
        let values = check_options("p", &specs, &request.options, &[], &mut mistakes);
        mistakes.into_result(values.into()).map_err(|all| {
            format!(
                "{}; {}",
                all[0].message,
                all[0].help.as_deref().unwrap_or("")
            )
        })
    }

    #[test]
    fn the_schema_says_how_text_is_read() {
        assert_eq!(
            checked("no-fast;size=9;label=12;widths=[8,16]"),
            Ok(json!({ "fast": false, "size": 9, "label": "12", "widths": [8, 16] }))
        );
        assert_eq!(
            checked("fast;widths=8"),
            Ok(json!({ "fast": true, "widths": [8] }))
        );
    }

    #[test]
    fn wrong_options_are_explained() {
        for (options, expected) in [
            ("fsat", "no option `fsat`; did you mean `fast`?"),
            ("fast=yes", "must be `true` or `false`, but this is \"yes\""),
            ("size=10", "an integer from 1 to 9, but this is 10"),
            ("size=1.5", "but this is 1.5"),
            ("size", "but no value is given"),
            ("mode=loop", "did you mean `loops`?"),
            ("widths=[8,x]", "a list, each item an integer"),
            ("fast;no-fast", "given twice"),
        ] {
            let message = checked(options).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }
}
