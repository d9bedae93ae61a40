//! Finds, checks and loads plugins, and serves their calls.

mod api;
mod finding;
mod instance;
mod layout;
mod library;

pub use finding::*;
pub use instance::{AnalysisSource, FoundAnalysis, OptionDeclaration};
pub use library::Library;
