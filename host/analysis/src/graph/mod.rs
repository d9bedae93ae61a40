//! Analyses of control flow alone. They survive every edit that leaves blocks and edges as they are.
//!
//! All of them accept a body in mid-edit: a block without a terminator has no successors. A block
//! that is newer than a result counts as unreachable in it.

mod cfg;
mod dominators;
mod frontiers;
mod lengauer_tarjan;
mod lists;
mod loops;
mod post_dominators;
mod tree;

use std::sync::Arc;

pub use cfg::Cfg;
pub use dominators::DominatorTree;
pub use frontiers::Frontiers;
pub(crate) use lists::Lists;
pub use loops::{Loop, LoopForest};
pub use post_dominators::PostDominatorTree;

use crate::Dependence::ControlFlow;
use crate::{Analyses, Kind, Whole};

#[derive(Default)]
pub(crate) struct Cache {
    cfg: Whole<Cfg>,
    dominators: Whole<DominatorTree>,
    post_dominators: Whole<PostDominatorTree>,
    frontiers: Whole<Frontiers>,
    loops: Whole<LoopForest>,
}

impl Analyses<'_> {
    /// The edges between blocks, and an order to visit them in.
    pub fn cfg(self) -> Arc<Cfg> {
        self.whole(Kind::Cfg, &self.cache.graph.cfg, ControlFlow, || {
            Cfg::new(self.function.body)
        })
    }

    /// The dominator tree.
    pub fn dominators(self) -> Arc<DominatorTree> {
        self.whole(
            Kind::Dominators,
            &self.cache.graph.dominators,
            ControlFlow,
            || DominatorTree::new(self.cfg()),
        )
    }

    /// The post-dominator forest.
    pub fn post_dominators(self) -> Arc<PostDominatorTree> {
        self.whole(
            Kind::PostDominators,
            &self.cache.graph.post_dominators,
            ControlFlow,
            || PostDominatorTree::new(&self.cfg()),
        )
    }

    /// The dominance frontiers.
    pub fn frontiers(self) -> Arc<Frontiers> {
        self.whole(
            Kind::Frontiers,
            &self.cache.graph.frontiers,
            ControlFlow,
            || Frontiers::new(&self.dominators()),
        )
    }

    /// The natural loops.
    pub fn loops(self) -> Arc<LoopForest> {
        self.whole(Kind::Loops, &self.cache.graph.loops, ControlFlow, || {
            LoopForest::new(self.function.body, &self.dominators())
        })
    }
}
