//! The names of the plugins that come with passloom.
//!
//! The host treats them like any others. It knows them only to say how to get one that is missing.

/// A plugin of the `plugins/` folder.
#[derive(Debug)]
pub struct StandardPlugin {
    /// The name of the plugin and of its crate.
    pub name: &'static str,
    /// Its passes.
    pub passes: &'static [&'static str],
}

/// Every standard plugin, by name.
pub const STANDARD_PLUGINS: &[StandardPlugin] = &[
    StandardPlugin {
        name: "attribute-stripper",
        passes: &["attribute-stripper", "strip-attributes"],
    },
    StandardPlugin {
        name: "canonicalize",
        passes: &["dce", "lcssa", "loop-simplify", "mem2reg"],
    },
    StandardPlugin {
        name: "code-extractor",
        passes: &["code-extractor", "partial-inline"],
    },
    StandardPlugin {
        name: "infer-captures",
        passes: &["infer-captures"],
    },
    StandardPlugin {
        name: "infer-flags",
        passes: &["infer-flags"],
    },
    StandardPlugin {
        name: "reduction-shrink",
        passes: &["reduction-shrink"],
    },
];
