//! Options: their description as JSON Schema, and reading them back.

use std::path::PathBuf;

use passloom_abi::slots::basics::OptionDeclaration;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::context::host;

/// The options of a pass. Only [`macro@crate::options`] may implement it.
#[diagnostic::on_unimplemented(note = "put `#[options]` on the struct")]
pub trait PassOptions: DeserializeOwned + Send + Sync + 'static {
    /// Tells the host of each option.
    #[doc(hidden)]
    fn declare();

    /// Reads the options from a JSON object.
    #[doc(hidden)]
    fn from_json(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }
}

/// A type that an option can have: a boolean, a number, a string, a path, an enum marked
/// [`macro@crate::options`], or an `Option` or `Vec` of one of those. Nothing else may implement it.
#[diagnostic::on_unimplemented(
    note = "an option is a boolean, number, string, path or `#[options]` enum, or an `Option` or `Vec` of one"
)]
pub trait OptionValue: Serialize + DeserializeOwned {
    /// The JSON Schema of its values.
    #[doc(hidden)]
    fn schema() -> Json;
}

/// Tells the host of one option.
pub fn declare_option<T: OptionValue>(name: &str, description: &str, default: &T) {
    host().declare_option(OptionDeclaration {
        name: name.to_owned(),
        description: description.to_owned(),
        schema: T::schema().to_string(),
        default_value: json!(default).to_string(),
    });
}

/// The schema of a string that names one of `choices`.
pub fn schema_of_choices<T: Serialize>(choices: &[T]) -> Json {
    json!({ "type": "string", "enum": choices })
}

impl PassOptions for () {
    fn declare() {}

    fn from_json(_: &str) -> serde_json::Result<Self> {
        Ok(())
    }
}

macro_rules! schemas {
    ($($($ty:ty),+ => $schema:tt;)*) => {$($(
        impl OptionValue for $ty {
            fn schema() -> Json {
                json!($schema)
            }
        }
    )+)*};
}

schemas! {
    bool => { "type": "boolean" };
    u8, u16, u32, i8, i16, i32 => { "type": "integer", "minimum": Self::MIN, "maximum": Self::MAX };
    u64, usize => { "type": "integer", "minimum": 0 };
    i64, isize => { "type": "integer" };
    f32, f64 => { "type": "number" };
    String, PathBuf => { "type": "string" };
}

impl<T: OptionValue> OptionValue for Vec<T> {
    fn schema() -> Json {
        json!({ "type": "array", "items": T::schema() })
    }
}

impl<T: OptionValue> OptionValue for Option<T> {
    fn schema() -> Json {
        let mut schema = T::schema();
        schema["type"] = json!([schema["type"], "null"]);
        schema
    }
}
