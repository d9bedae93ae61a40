//! Uses the parts of the SDK that no standard plugin does. The test runs what it builds.

use std::alloc::{GlobalAlloc, Layout, System};

use passloom_sdk::prelude::*;

/// Hands out addresses that no other allocator can free, so memory that crossed would crash.
struct Shifted;

#[global_allocator]
static ALLOCATOR: Shifted = Shifted;

#[allow(unsafe_code)]
// SAFETY: each block is the upper part of one from the system, with the same alignment.
unsafe impl GlobalAlloc for Shifted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the larger layout is valid, and the offset lies within it.
        unsafe {
            System
                .alloc(Layout::from_size_align_unchecked(
                    layout.size() + 4096,
                    layout.align(),
                ))
                .add(4096)
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: this undoes `alloc`.
        unsafe {
            System.dealloc(
                block.sub(4096),
                Layout::from_size_align_unchecked(layout.size() + 4096, layout.align()),
            )
        }
    }
}

/// Builds a `main` that prints one number for each thing tried.
#[pass(plugin = "sdk-tour")]
fn build_everything(module: Module) {
    let int = Type::int(32);
    let printf =
        module.declare_function("printf", Type::variadic_function(int, &[Type::pointer()]));
    let format = module.c_string("%d ");
    let main = module.add_function("main", Type::function(int, &[]), Linkage::External);
    let end = Builder::at_end(main.add_block()).ret(Some(int.zero()));
    let build = Builder::before(end);
    let show = |value: Value| {
        build.call(
            printf.clone(),
            &[format, build.resize(value, int, Signedness::Signed)],
        );
    };

    arithmetic(build)
        .into_iter()
        .chain(memory(module, main, build))
        .chain(control_flow(main, build))
        .for_each(show);

    let early = module.add_function(
        "early",
        Type::function(Type::void(), &[]),
        Linkage::Internal,
    );
    let build = Builder::at_end(early.add_block());
    build.call(printf, &[format, int.constant(-1)]);
    build.ret(None);
    early.run_before_main(65535);
    early.mark_used();
    early.attributes().add("memory(read, argmem: readwrite)");
    early.attributes().remove("memory");
    early.attributes().add_string("odd \"key\"", "back\\slash");
    assert_eq!(
        early
            .attributes()
            .get("odd \"key\"")
            .unwrap()
            .string
            .unwrap(),
        "back\\slash"
    );
    module
        .add_alias(
            "early.alias",
            early.function_type(),
            early,
            Linkage::Internal,
        )
        .mark_compiler_used();
    assert_eq!(
        early
            .uses()
            .iter()
            .filter(|used| used.user.kind() == ValueKind::Alias)
            .count(),
        1
    );

    let node = Metadata::cyclic_node(|own| {
        Node::tuple(&[own, Metadata::string("tour"), int.constant(7).to_metadata()])
    });
    module.set_named_metadata("tour", &[node]);
    assert_eq!(
        module.named_metadata("tour")[0].members()[1]
            .unwrap()
            .as_string()
            .unwrap(),
        "tour"
    );
}

fn arithmetic(build: Builder) -> Vec<Value> {
    let (int, double) = (Type::int(32), Type::double());
    let pair = Type::vector(int, 2);
    let vector = build.insert_element(pair.constant(4), int.constant(9), int.constant(1));
    let swapped = build.shuffle(
        vector,
        pair.poison(),
        pair.aggregate(&[int.constant(1), int.zero()]),
    );
    let sum = build.fadd(
        double.float_constant(1.5),
        build.fneg(double.float_constant(-2.0)),
    );
    let record = build.insert_value(
        Value::structure(&[int.constant(1), int.constant(2)]),
        int.constant(5),
        &[1],
    );
    let is_less = build.fcmp(FloatPredicate::Olt, sum, double.float_constant(4.0));
    let assembly = InlineAssembly {
        constraints: "=r,0".into(),
        ..InlineAssembly::default()
    };
    let identity = Type::function(int, &[int]);
    vec![
        *build.freeze(build.sdiv(build.not(int.constant(20)), int.constant(3))),
        *build.extract_element(swapped, int.zero()),
        *build.cast(Opcode::FpToSi, sum, int),
        *build.extract_value(record, &[1]),
        *build.select(is_less, int.constant(6), int.zero()),
        **build.intrinsic("ctpop", &[int], int, &[int.constant(0xff)]),
        **build.call(
            (identity, Value::inline_assembly(identity, assembly)),
            &[int.constant(11)],
        ),
    ]
}

fn memory(module: Module, main: Function, build: Builder) -> Vec<Value> {
    let (byte, int) = (Type::int(8), Type::int(32));
    let record = module.add_struct_type("record", &[byte, int], false);
    assert_eq!(
        (record.field_offset(1), record.layout().unwrap().alloc_size),
        (Some(4), 8)
    );
    let global = module.add_variable(Variable::private(
        "global",
        record.aggregate(&[byte.constant(1), int.constant(40)]),
    ));
    let slot = main.add_stack_slot(record);
    build.lifetime_start(slot);
    build.memset(slot, byte.constant(1), Type::size_type().constant(8));
    let filled = build.load(byte, slot);
    build.memcpy(slot, global, Type::size_type().constant(8));
    let field = build.member_address(record, slot, 1);
    let strongest = Atomicity {
        ordering: AtomicOrdering::SequentiallyConsistent,
        ..Atomicity::default()
    };
    build.atomic_update("add", field, int.constant(2), strongest.clone());
    build.fence(strongest.clone());
    let exchanged = build.compare_exchange(field, int.constant(42), int.constant(43), strongest);
    let values = vec![
        *filled,
        *build.extract_value(exchanged, &[0]),
        *build.load(int, field),
    ];
    build.lifetime_end(slot);
    values
}

fn control_flow(main: Function, build: Builder) -> Vec<Value> {
    let int = Type::int(32);
    let (then, otherwise) =
        build.if_then_else(build.icmp(Predicate::Slt, int.constant(1), int.constant(2)));
    let (left, right) = (
        then.add(int.constant(10), int.constant(2)),
        otherwise.add(int.constant(0), int.constant(0)),
    );
    let phi = build.block().add_phi(int);
    phi.add_entry(left, then.block());
    phi.add_entry(right, otherwise.block());
    let doubled = build.add(phi, phi);
    left.demote_to_stack().unwrap();
    phi.replace_by_stack_slot().unwrap();

    let cell = main.add_stack_slot(int);
    build.store(int.zero(), cell);
    let inside = build.if_then(true);
    inside.store(int.constant(13), cell);
    let (jump, next, never) = (inside.next().unwrap(), build.block(), main.add_block());
    Builder::at_end(never).unreachable();
    let by_address = main.add_block();
    Builder::at_end(by_address).terminator(Opcode::IndirectBr, &[next.take_address()], &[next]);
    let switch = inside.switch(int.constant(2), never);
    switch.add_case(int.constant(1), never);
    switch.set_branch_weights(&[1, 2]);
    switch.add_case(int.constant(2), by_address);
    switch.remove_case(0);
    assert_eq!(switch.branch_weights().unwrap(), [1, 0]);
    jump.erase();
    Builder::at_end(main.add_block()).jump(never);
    assert_eq!(main.erase_unreachable_blocks(), 1);
    vec![*doubled, *build.load(int, cell)]
}

/// Calls `leave` on every way out of each function, unwinding included.
#[pass(plugin = "sdk-tour")]
fn mark_exits(function: Function) {
    let leave = function.module().declare_function_with(
        "leave",
        Type::function(Type::void(), &[]),
        &["nounwind"],
    );
    function.catch_unwinding();
    for exit in function.exits() {
        exit.call(leave.clone(), &[]);
    }
}

/// Calls `enter` at the start of every block that can hold a call.
#[pass(plugin = "sdk-tour")]
fn mark_blocks(function: Function) {
    let enter = function
        .module()
        .declare_function("enter", Type::function(Type::void(), &[]));
    for place in function.blocks().into_iter().filter_map(Builder::at_start) {
        place.call(enter.clone(), &[]);
    }
}
