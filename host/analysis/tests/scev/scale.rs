//! Inputs that would overflow the stack of a recursive analysis.

use std::fmt::Write;

use passloom_analysis::{Analyses, FunctionAnalyses};
use passloom_facts::Signedness;
use passloom_ir::Opcode;

use crate::{only_function, parse, scaled};

/// How many loops have an exact count. The questions come last first, which needs the longest chains.
fn counted_loops(body: &str) -> usize {
    let (module, cache) = (
        parse(&format!("define void @f(i32 %n) {{\n{body} ret void\n}}")),
        FunctionAnalyses::default(),
    );
    let analyses = Analyses::new(only_function(&module), &cache);
    let (function, scev, loops) = (analyses.function(), analyses.scev(), analyses.loops());
    for inst in function
        .all_insts()
        .filter(|&inst| function.opcode(inst) == Opcode::Add)
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
    {
        assert!(
            !scev
                .range_at(
                    scev.expression(inst.into()).unwrap(),
                    Signedness::Signed,
                    inst
                )
                .is_empty()
        );
    }
    loops
        .iter()
        .filter(|&id| scev.backedge_count(id).exact.is_some())
        .count()
}

#[test]
fn a_long_chain_of_additions() {
    let length = scaled(10_000);
    let mut body = format!(
        "entry: br label %loop\nloop: %v0 = phi i32 [ 0, %entry ], [ %v{length}, %loop ]\n"
    );
    (1..=length)
        .for_each(|index| writeln!(body, "%v{index} = add i32 %v{}, 1", index - 1).unwrap());
    writeln!(
        body,
        "%more = icmp ult i32 %v{length}, 1000000000\nbr i1 %more, label %loop, label %done\ndone:"
    )
    .unwrap();
    assert_eq!(counted_loops(&body), 1);
}

#[test]
fn loops_that_each_depend_on_the_one_before() {
    let count = scaled(500);
    let mut body = String::from("l0: %i0 = add i32 %n, 1\nbr label %l1\n");
    for (before, own) in (1..=count).map(|own| (own - 1, own)) {
        writeln!(body, "l{own}: %i{own} = phi i32 [ 0, %l{before} ], [ %n{own}, %l{own} ]\n%n{own} = add i32 %i{own}, 1").unwrap();
        writeln!(
            body,
            "%c{own} = icmp ult i32 %n{own}, %i{before}\nbr i1 %c{own}, label %l{own}, label %l{}",
            own + 1
        )
        .unwrap();
    }
    assert_eq!(counted_loops(&format!("{body}l{}:", count + 1)), count);
}

#[test]
fn a_deep_nest() {
    let depth = scaled(100);
    let mut body = String::from("h0: %i0 = add i32 %n, 1\nbr label %h1\n");
    for (outer, own) in (1..=depth).map(|own| (own - 1, own)) {
        writeln!(body, "h{own}: %i{own} = phi i32 [ %i{outer}, %h{outer} ], [ %n{own}, %t{own} ]\nbr label %h{}", own + 1).unwrap();
    }
    writeln!(body, "h{}: br label %t{depth}", depth + 1).unwrap();
    for own in (1..=depth).rev() {
        writeln!(
            body,
            "t{own}: %n{own} = add i32 %i{own}, 1\n%c{own} = icmp slt i32 %n{own}, %n"
        )
        .unwrap();
        writeln!(body, "br i1 %c{own}, label %h{own}, label %t{}", own - 1).unwrap();
    }
    // Now and then an expression reaches its limit, and the next begins afresh.
    assert!(counted_loops(&format!("{body}t0:")) >= depth * 9 / 10);
}
