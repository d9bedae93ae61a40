//! Which function calls which.

use crate::Value;

records! {
    /// One function of the call graph.
    pub struct CallGraphNode {
        /// The function.
        pub function: Value,
        /// The functions that it calls by name and through their own type, each once, in the order
        /// of the first calls.
        pub callees: Vec<Value>,
        /// Whether it makes any other call.
        pub calls_indirectly: bool,
        /// Whether the module mentions it other than in such calls and in metadata.
        pub is_address_taken: bool,
    }

    /// The call graph at one moment.
    pub struct CallGraph {
        /// Every function, defined or not, in the module's order.
        pub nodes: Vec<CallGraphNode>,
        /// The defined functions, in groups that can all reach each other. A group comes after
        /// those that it calls.
        pub groups: Vec<Vec<Value>>,
    }
}

slots! {
    /// The call graph. A function pass gets that of the module as it was when its stage began.
    fn call_graph() -> CallGraph;
    /// Whether a function has a body that shows all that a call does: the linker cannot replace it,
    /// and it is neither `naked` nor an unsplit coroutine.
    fn has_exact_definition(function: Value) -> bool;
}
