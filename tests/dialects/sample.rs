use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering};

static CALLS: AtomicUsize = AtomicUsize::new(0);

#[derive(Debug)]
pub enum Tree {
    Leaf(u128),
    Fork(Box<Tree>, Box<Tree>),
}

pub fn weight(tree: &Tree) -> Option<u128> {
    CALLS.fetch_add(1, Ordering::Relaxed);
    match tree {
        Tree::Leaf(weight) => Some(*weight),
        Tree::Fork(left, right) => weight(left)?.checked_add(weight(right)?),
    }
}

pub fn describe(tree: Tree, other: &dyn Debug, numbers: &[f32]) -> String {
    format!("{tree:?} {other:?} é {}", numbers[1].max(0.1) as i8)
}
