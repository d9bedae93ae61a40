//! Writing graphs for Graphviz. Every name goes through [`quoted`], so it stays text.

use passloom_ir::Block;

use crate::Subject;

/// The statements for one function.
#[derive(Default)]
pub(crate) struct Graph {
    text: String,
    open_clusters: usize,
}

/// What comes before the first function's statements.
pub(crate) fn opening(title: &str) -> String {
    format!(
        "digraph {} {{\n  node [shape=box, fontname=\"monospace\"];\n",
        quoted(title)
    )
}

impl Graph {
    /// Starts a box around the nodes that follow.
    pub(crate) fn open_cluster(&mut self, id: &str, label: &str) {
        self.text += &format!(
            "  subgraph {} {{\n  label={};\n",
            quoted(&format!("cluster {id}")),
            quoted(label)
        );
        self.open_clusters += 1;
    }

    pub(crate) fn close_cluster(&mut self) {
        self.text += "  }\n";
        self.open_clusters -= 1;
    }

    pub(crate) fn node(&mut self, id: &str, label: &str) {
        self.text += &format!("  {} [label={}];\n", quoted(id), quoted(label));
    }

    pub(crate) fn edge(&mut self, from: &str, to: &str) {
        self.text += &format!("  {} -> {};\n", quoted(from), quoted(to));
    }

    /// Starts the box of the subject's function.
    pub(crate) fn open_function(&mut self, subject: &Subject<'_>) {
        let name = subject.name(subject.function.id);
        self.open_cluster(&name, &name);
    }

    pub(crate) fn block(&mut self, subject: &Subject<'_>, block: Block) {
        self.node(&block_id(subject, block), &subject.name(block));
    }

    pub(crate) fn block_edge(&mut self, subject: &Subject<'_>, from: Block, to: Block) {
        self.edge(&block_id(subject, from), &block_id(subject, to));
    }

    pub(crate) fn finish(mut self) -> String {
        (0..self.open_clusters).for_each(|_| self.close_cluster());
        self.text
    }
}

/// A name for a block that no other function's has.
pub(crate) fn block_id(subject: &Subject<'_>, block: Block) -> String {
    format!(
        "{} {}",
        subject.name(subject.function.id),
        subject.name(block)
    )
}

/// `text` as a string of DOT, in whose labels `\` starts an escape and `&` an HTML entity.
fn quoted(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace('\n', "\\n");
    format!("\"{escaped}\"")
}
