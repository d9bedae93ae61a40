//! Reads the `[plugins]` table, which is written like Cargo's `[dependencies]`.

use toml::de::DeValue;

use super::values::{Item, Reader, in_written_order};
use crate::model::PluginRequirement;
use crate::source::Located;

const KEYS: &[&str] = &["version", "path"];

impl Reader<'_> {
    pub(super) fn plugins(&mut self, item: &Item) -> Vec<PluginRequirement> {
        let Some(table) = self.table(item, "plugins") else {
            return Vec::new();
        };
        in_written_order(table)
            .into_iter()
            .map(|(key, item)| {
                let name = self.location(key).holding(key.get_ref().to_string());
                self.plugin(name, item)
            })
            .collect()
    }

    fn plugin(&mut self, name: Located<String>, item: &Item) -> PluginRequirement {
        let mut plugin = PluginRequirement {
            name,
            version: None,
            path: None,
        };
        match item.get_ref() {
            DeValue::String(_) => plugin.version = self.version_requirement(item),
            DeValue::Table(table) => {
                self.refuse_unknown_keys(table, KEYS, "a plugin's entry");
                plugin.version = table
                    .get("version")
                    .and_then(|item| self.version_requirement(item));
                let path = table
                    .get("path")
                    .and_then(|item| self.non_empty_string(item, "path"));
                plugin.path =
                    path.map(|path| path.location.holding(self.source.resolve_path(&path.value)));
            }
            _ => {
                self.wrong_type(item, &plugin.name.value, "a version requirement or a table")
                    .help("write `\"1.0\"` or `{ path = \"...\" }`");
            }
        }
        plugin
    }
}
