//! The interface of loading, until it is implemented: every library is refused.

#![allow(missing_docs)]

use std::path::Path;
use std::sync::Arc;

use passloom_engine::{Pass, PassInfo};
use serde_json::{Map, Value};

pub enum Library {}

pub struct OptionDeclaration {
    pub name: String,
    pub description: String,
    pub schema: String,
    pub default_value: String,
}

pub struct FoundAnalysis {
    pub library: Arc<Library>,
    pub kind: passloom_abi::PassKind,
}

pub trait AnalysisSource: Send + Sync {
    fn find(&self, name: &str) -> Result<FoundAnalysis, String>;
}

impl Library {
    pub fn open(_: &Path) -> Result<Arc<Self>, String> {
        Err("this build cannot load plugins".into())
    }
    pub fn options(&self, _: &str) -> Result<Vec<OptionDeclaration>, String> {
        match *self {}
    }
    pub fn instantiate(
        self: &Arc<Self>,
        _: PassInfo,
        _: Map<String, Value>,
        _: Arc<dyn AnalysisSource>,
    ) -> Result<Arc<dyn Pass>, String> {
        match **self {}
    }
}
