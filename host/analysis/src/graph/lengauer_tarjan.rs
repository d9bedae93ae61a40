//! Immediate dominators in any graph, in O(m log n) time.
//!
//! This is the simple version in Lengauer and Tarjan, "A fast algorithm for finding dominators in a
//! flowgraph" (1979), with loops in place of recursion.

const NONE: u32 = u32::MAX;

/// The immediate dominator of each node; the root, node 0, gets itself.
///
/// Nodes are numbered in the preorder of a depth-first search, whose tree is `parents`.
pub(super) fn immediate_dominators<I: Iterator<Item = u32>>(
    parents: impl ExactSizeIterator<Item = u32>,
    predecessors: impl Fn(u32) -> I,
) -> Vec<u32> {
    let mut dominators = vec![0; parents.len()];
    let nodes = parents.zip(0..).map(|(parent, node)| Node {
        ancestor: parent,
        semidominator: node,
        best: node,
        first_waiting: NONE,
        next_waiting: NONE,
    });
    let mut forest = Forest {
        nodes: nodes.collect(),
        path: Vec::new(),
    };
    for node in (1..dominators.len() as u32).rev() {
        let parent = forest.node(node).ancestor;
        let mut semidominator = parent;
        for predecessor in predecessors(node) {
            let best = forest.evaluate(predecessor, node + 1);
            semidominator = semidominator.min(forest.node(best).semidominator);
        }
        forest.node(node).semidominator = semidominator;
        forest.node(node).next_waiting =
            std::mem::replace(&mut forest.node(semidominator).first_waiting, node);

        let mut waiting = std::mem::replace(&mut forest.node(parent).first_waiting, NONE);
        while waiting != NONE {
            let best = forest.evaluate(waiting, node);
            let is_bypassed = forest.node(best).semidominator < parent;
            dominators[waiting as usize] = if is_bypassed { best } else { parent };
            waiting = forest.node(waiting).next_waiting;
        }
    }
    for node in 1..dominators.len() {
        if dominators[node] != forest.nodes[node].semidominator {
            dominators[node] = dominators[dominators[node] as usize];
        }
    }
    dominators
}

struct Forest {
    nodes: Vec<Node>,
    path: Vec<u32>,
}

struct Node {
    /// At first the parent; path compression moves it up.
    ancestor: u32,
    semidominator: u32,
    /// The node with the least semidominator from here up to, but not including, `ancestor`.
    best: u32,
    /// The list of nodes whose semidominator this is.
    first_waiting: u32,
    next_waiting: u32,
}

impl Forest {
    fn node(&mut self, node: u32) -> &mut Node {
        &mut self.nodes[node as usize]
    }

    /// The node with the least semidominator among `start` and its ancestors from `first_linked` on.
    fn evaluate(&mut self, start: u32, first_linked: u32) -> u32 {
        let mut top = start;
        while self.node(top).ancestor >= first_linked {
            self.path.push(top);
            top = self.node(top).ancestor;
        }
        while let Some(below) = self.path.pop() {
            let (above_best, below_best) = (self.node(top).best, self.node(below).best);
            if self.node(above_best).semidominator < self.node(below_best).semidominator {
                self.node(below).best = above_best;
            }
            self.node(below).ancestor = self.node(top).ancestor;
            top = below;
        }
        self.node(start).best
    }
}
