//! The cache of answers about a whole module.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use passloom_ir::{Module, Revision};

use super::{AnalysisStats, Dependence, ExternalName, ExternalResults, Kind, Ledger, Stamp};
use crate::CallGraph;

/// The cached answers about a module. A query checks the revisions of all its bodies, so keep a
/// result while it is in use, rather than ask again.
#[derive(Default)]
pub struct ModuleAnalyses {
    ledger: Ledger,
    external: ExternalResults<ModuleStamp>,
    call_graph: RefCell<Option<(ModuleStamp, Arc<CallGraph>)>>,
}

#[derive(PartialEq)]
struct ModuleStamp(Revision, Vec<Stamp>);

impl ModuleAnalyses {
    /// An empty cache. With `verify`, each cached answer is recomputed and compared when it is used.
    pub fn new(verify: bool) -> Self {
        Self {
            ledger: Ledger::new(verify),
            ..Self::default()
        }
    }

    /// The call graph of `module`.
    pub fn call_graph(&self, module: &Module) -> Arc<CallGraph> {
        let stamp = ModuleStamp::new(module, Dependence::Values);
        let mut slot = self.call_graph.borrow_mut();
        if let Some((_, graph)) = slot.as_ref().filter(|entry| entry.0 == stamp) {
            self.ledger.hit(Kind::CallGraph);
            if self.ledger.verifies() {
                self.ledger
                    .check(Kind::CallGraph.name(), || CallGraph::new(module) == **graph);
            }
            return Arc::clone(graph);
        }
        let graph = Arc::new(self.ledger.miss(Kind::CallGraph, || CallGraph::new(module)));
        *slot = Some((stamp, Arc::clone(&graph)));
        graph
    }

    /// Like [`Analyses::external`](crate::Analyses::external), for a result about the whole module.
    pub fn external(&self, module: &Module, name: ExternalName<'_>) -> Option<Arc<[u8]>> {
        self.external.get(&self.ledger, name, |depends_on| {
            ModuleStamp::new(module, depends_on)
        })
    }

    /// Keeps a plugin's result, until an edit of that kind in any body, or any edit outside them.
    pub fn store_external(
        &self,
        module: &Module,
        name: ExternalName<'_>,
        depends_on: Dependence,
        result: Arc<[u8]>,
        elapsed: Duration,
    ) {
        let validity = (depends_on, ModuleStamp::new(module, depends_on));
        self.external
            .store(&self.ledger, name, validity, result, elapsed);
    }

    /// The counts since they were last taken.
    pub fn take_stats(&self) -> AnalysisStats {
        self.ledger.take_stats()
    }

    /// A sentence about the first cached answer that a verifying cache found wrong.
    pub fn take_mismatch(&self) -> Option<String> {
        self.ledger.take_mismatch()
    }
}

impl ModuleStamp {
    fn new(module: &Module, depends_on: Dependence) -> Self {
        Self(
            module.revision(),
            module
                .functions()
                .map(|function| depends_on.stamp(function))
                .collect(),
        )
    }
}
