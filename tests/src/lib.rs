//! What the end-to-end tests are made of: the built binary and plugins, a folder to run them in,
//! and LLVM's tools as the oracle. The tests themselves are in `suite/`, one file per topic.

mod artifacts;
pub mod llvm;
mod process;
mod sandbox;
mod trial;

pub use artifacts::{binary, fixture, project_path, standard_plugin};
pub use libtest_mimic::Trial;
pub use process::{Finished, Process};
pub use sandbox::Sandbox;
pub use trial::{Outcome, Skipped, TestResult, trial};
