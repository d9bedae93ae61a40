//! The printouts of the call graph.

use passloom_ir::Global;
use serde_json::{Value as Json, json};

use crate::{Graph, Subject};

pub(crate) fn call_graph(subject: &Subject<'_>) -> Json {
    let (graph, id) = ((subject.call_graph)(), subject.function.id);
    let titles = |functions: &[Global]| {
        functions
            .iter()
            .map(|&function| subject.title_of(function))
            .collect::<Json>()
    };
    let mut callers: Vec<Global> = graph.call_sites(id).iter().map(|site| site.0).collect();
    callers.dedup();
    json!({
        "callees": titles(graph.callees(id)),
        "callers": titles(&callers),
        // Named by its first member: listing a group for each member would take quadratic space.
        "recursive_group": graph.is_recursive(id).then(|| subject.title_of(graph.group_of(id)[0])),
        "calls_indirectly": graph.calls_indirectly(id),
        "address_taken": graph.is_address_taken(id),
    })
}

pub(crate) fn draw_call_graph(subject: &Subject<'_>, graph: &mut Graph) {
    let caller = subject.name(subject.function.id);
    graph.node(&caller, &caller);
    for &callee in (subject.call_graph)().callees(subject.function.id) {
        let name = subject.name(callee);
        if subject.function.module.body(callee).is_none() {
            graph.node(&name, &name);
        }
        graph.edge(&caller, &name);
    }
}
