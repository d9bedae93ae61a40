//! Asks the host's analyses about the module in `suite/analyses.rs`, and fails on a wrong answer.

use passloom_sdk::prelude::*;

/// Checks the answers about `@f` and `@fill`.
#[pass]
fn probe_analyses(module: Module) {
    let function = module.function("f").unwrap();
    control_flow(function);
    values(function);
    loop_phis(function);
    memory(function);
    calls(module);
    constants(module);
}

/// Asks about a value at a point of another function.
#[pass]
fn mix_functions(module: Module) {
    let elsewhere = module.function("fill").unwrap().instructions()[0];
    inst(module.function("f").unwrap(), "wide")
        .at(elsewhere)
        .known_bits();
}

fn inst(function: Function, name: &str) -> Inst {
    function
        .instructions()
        .into_iter()
        .find(|inst| inst.name() == name)
        .unwrap()
}

fn control_flow(function: Function) {
    let [entry, header, update, latch, end] = function.blocks()[..] else {
        panic!("`f` has five blocks")
    };
    assert!(latch.post_dominates(header) && !update.post_dominates(header));
    assert_eq!(header.immediate_post_dominator(), Some(latch));
    assert_eq!(update.common_post_dominator(entry), Some(end));
    assert_eq!(end.post_dominator_children().len(), 2);
    assert!(update.is_dominated_by_edge(entry, header) && !end.is_dominated_by_edge(entry, end));
    assert_eq!(update.dominance_frontier(), [latch]);
    assert_eq!(
        Block::iterated_dominance_frontier(&[update]),
        [header, latch, end]
    );
    assert!(!function.is_irreducible() && !function.loops()[0].has_irreducible_cycle());
}

fn values(function: Function) {
    let (limit, wide, sum) = (
        function.arguments()[1],
        inst(function, "wide"),
        inst(function, "sum"),
    );
    assert_eq!(wide.known_bits().unwrap().min_leading_zeros(), 24);
    assert_eq!(wide.sign_bits(), Some(24));
    assert_eq!(
        wide.range(Signedness::Unsigned),
        Some(Range::inclusive(Int::zero(32), Int::new(32, 255)))
    );
    assert!(!limit.is_never_zero() && limit.at(wide).is_never_zero());
    assert_eq!(inst(function, "i").decide(Predicate::Slt, limit), None);
    assert_eq!(
        limit
            .at(wide)
            .decide(Predicate::Sge, limit.ty().constant(1)),
        Some(true)
    );
    assert!(limit.is_never_poison_or_undef() && !wide.is_never_poison());
    assert_eq!(sum.demanded_bits(), Some(Int::new(32, 255)));
    assert_eq!(sum.uses()[0].demanded_bits(), Some(Int::new(32, 255)));
    assert!(
        sum.users_seeing_undemanded_bits()
            .contains(&inst(function, "byte"))
    );
}

fn loop_phis(function: Function) {
    let the_loop = function.loops()[0];
    let [counter] = the_loop.recurrences()[..] else {
        panic!("the loop has one recurrence")
    };
    assert_eq!(
        (counter.update, counter.in_loop),
        (inst(function, "i.next"), the_loop)
    );
    assert!(counter.phi_is_left && counter.step_is_invariant);

    let total = inst(function, "total")
        .as_phi()
        .unwrap()
        .reduction()
        .unwrap();
    let roles: Vec<_> = total.chain.iter().map(|link| link.1).collect();
    assert_eq!(
        (total.kind, roles),
        (
            ReductionKind::Add,
            vec![LinkRole::Head, LinkRole::Operation, LinkRole::Merge]
        )
    );
    assert_eq!(
        total
            .terms
            .iter()
            .map(|used| used.get())
            .collect::<Vec<_>>(),
        [inst(function, "wide")]
    );
    assert_eq!(
        total
            .escapes
            .iter()
            .map(|used| used.get())
            .collect::<Vec<_>>(),
        [total.next]
    );
}

fn memory(function: Function) {
    let (the_loop, pointer) = (function.loops()[0], function.arguments()[0]);
    let [load, quotient, second, call] =
        ["loaded", "quotient", "second", "filled"].map(|name| inst(function, name));
    let (entry_end, slot) = (
        function.entry().instructions().pop().unwrap(),
        inst(function, "slot"),
    );
    assert_eq!(
        (second.dereferenceable_bytes(), second.known_alignment()),
        (6, 2)
    );
    assert!(second.is_dereferenceable(4, 2) && !second.is_dereferenceable(4, 4));
    assert_eq!(second.underlying_object(), pointer);
    assert!(load.is_safe_to_speculate(entry_end, Annotations::Stripped));
    assert!(!load.is_safe_to_speculate(entry_end, Annotations::Kept));
    assert!(!quotient.is_safe_to_speculate(entry_end, Annotations::Kept));
    assert!(the_loop.is_certain_to_run(quotient) && !the_loop.is_certain_to_run(load));

    let read = load.accessed_region().unwrap();
    assert_eq!(
        read.aliasing(MemoryRegion::new(pointer, Some(4))),
        Aliasing::Partial
    );
    assert!(!read.may_alias(MemoryRegion::new(pointer, Some(2))));
    assert!(call.may_write_region(MemoryRegion::new(*slot, None)) && !call.may_read_region(read));
    assert!(!call.may_write_what_is_read_by(load) && !the_loop.may_write_what_is_read_by(load));
}

fn calls(module: Module) {
    let [caller, callee] = ["f", "fill"].map(|name| module.function(name).unwrap());
    let graph = module.call_graph();
    assert_eq!(graph.groups(), [[callee], [caller]]);
    assert_eq!(
        (graph.callees(caller), graph.callers(callee)),
        (&[callee][..], &[callee, caller][..])
    );
    assert!(graph.is_recursive(callee) && !graph.is_recursive(caller));
    assert!(!graph.is_address_taken(callee) && !graph.calls_indirectly(caller));
    assert!(caller.has_exact_definition() && !callee.has_exact_definition());

    let pointer = callee.arguments()[0];
    let report = pointer.track_captures();
    assert_eq!(
        (report.captures, report.cause),
        (Captures::ALL, Some(inst(callee, "again")))
    );
    let assumed = |function, index| ((function, index) == (callee, 0)).then_some(Captures::NONE);
    assert_eq!(
        pointer.track_captures_assuming(assumed).captures,
        Captures::NONE
    );
}

fn constants(module: Module) {
    let [first, second] = ["g", "h"].map(|name| *module.global(name).unwrap());
    assert_eq!(
        (first.dereferenceable_bytes(), first.known_alignment()),
        (4, 16)
    );
    assert!(!MemoryRegion::new(first, None).may_alias(MemoryRegion::new(second, None)));
}
