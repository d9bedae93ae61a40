//! Recurrences, reductions and what is certain to run, on examples.

use passloom_analysis::{LinkRole, ReductionKind};
use passloom_ir::Opcode;

use crate::analyse;

/// A loop that takes `%acc` to `%next` by `body`, with `%x` as a term.
fn looping(ty: &str, body: &str) -> String {
    format!(
        "declare i32 @llvm.umin.i32(i32, i32)  declare float @llvm.fmuladd.f32(float, float, float)
        define {ty} @f(ptr %p, i1 %c, {ty} %start) {{
        entry:
          br label %loop
        loop:
          %acc = phi {ty} [ %start, %entry ], [ %next, %latch ]
          %x = load {ty}, ptr %p
          {}
          br label %latch
        latch:
          br i1 %c, label %loop, label %end
        end:
          ret {ty} %next
        }}",
        body.replace(';', "\n")
    )
}

#[test]
fn reductions_are_told_from_what_only_looks_like_one() {
    use ReductionKind::*;
    for (ty, body, expected) in [
        ("i32", "%next = add i32 %x, %acc", Some(Add)),
        ("i32", "%next = sub i32 %acc, %x", Some(Sub)),
        ("i32", "%next = sub i32 %x, %acc", None),
        (
            "i32",
            "%s = sub i32 %acc, %x; %next = add i32 %s, 1",
            Some(Add),
        ),
        ("i32", "%s = mul i32 %acc, 31; %next = add i32 %s, %x", None),
        ("i32", "%next = add i32 %acc, %acc", None),
        (
            "i32",
            "%s = lshr i32 %acc, 3; %next = xor i32 %acc, %s",
            None,
        ),
        (
            "i32",
            "%m = and i32 %acc, 255; %next = mul i32 %m, %x",
            Some(Mul),
        ),
        (
            "i32",
            "%m = and i32 %acc, 254; %next = mul i32 %m, %x",
            None,
        ),
        (
            "i32",
            "%m = and i32 %acc, 255; %next = and i32 %m, %x",
            Some(And),
        ),
        (
            "i32",
            "%u = shl i32 %acc, 24; %d = ashr i32 %u, 24; %next = or i32 %d, %x",
            Some(Or),
        ),
        (
            "i32",
            "%u = shl i32 %acc, 24; %d = ashr i32 %u, 23; %next = or i32 %d, %x",
            None,
        ),
        (
            "i32",
            "%n = trunc i32 %acc to i8; %w = sext i8 %n to i32; %next = xor i32 %w, %x",
            Some(Xor),
        ),
        (
            "i32",
            "%s = add i32 %acc, %x; %next = select i1 %c, i32 %s, i32 %acc",
            Some(Add),
        ),
        (
            "i32",
            "%s = add i32 %acc, %x; %next = select i1 %c, i32 %s, i32 0",
            None,
        ),
        (
            "i32",
            "%next = call i32 @llvm.umin.i32(i32 %x, i32 %acc)",
            Some(UMin),
        ),
        (
            "i32",
            "%t = icmp sgt i32 %acc, %x; %next = select i1 %t, i32 %acc, i32 %x",
            Some(SMax),
        ),
        (
            "i32",
            "%t = icmp sgt i32 %acc, %x; %next = select i1 %t, i32 %x, i32 %acc",
            Some(SMin),
        ),
        (
            "i32",
            "%t = icmp sgt i32 %acc, 7; %next = select i1 %t, i32 %x, i32 %acc",
            None,
        ),
        (
            "i32",
            "%t = icmp ult i32 %acc, %x; %w = zext i1 %t to i32; %next = add i32 %w, 1",
            None,
        ),
        (
            "i1",
            "%t = xor i1 %acc, %x; %next = icmp ult i1 %t, %c",
            None,
        ),
        ("float", "%next = fadd float %acc, %x", Some(FAdd)),
        (
            "float",
            "%next = call float @llvm.fmuladd.f32(float %x, float %x, float %acc)",
            Some(FAdd),
        ),
        (
            "float",
            "%next = call float @llvm.fmuladd.f32(float %acc, float %x, float %x)",
            None,
        ),
        (
            "float",
            "%t = fcmp olt float %x, %acc; %next = select i1 %t, float %x, float %acc",
            Some(FMin),
        ),
    ] {
        analyse(&looping(ty, body), |analyses, named| {
            assert_eq!(
                analyses
                    .reduction(named.inst("acc"))
                    .map(|found| found.kind),
                expected,
                "{body}"
            );
        });
    }
}

#[test]
fn a_reduction_lists_its_chain_terms_and_escapes() {
    let body =
        "%low = and i32 %acc, 255; store i32 %low, ptr %p; br i1 %c, label %add, label %join;
        add:; %sum = add i32 %low, %x; br label %join;
        join:; %next = phi i32 [ %sum, %add ], [ %acc, %loop ]";
    analyse(&looping("i32", body), |analyses, named| {
        use LinkRole::*;
        let found = analyses.reduction(named.inst("acc")).unwrap();
        let chain = [
            ("acc", Head),
            ("low", Mask),
            ("sum", Operation),
            ("next", Merge),
        ];
        assert_eq!(
            found.chain,
            chain.map(|(name, role)| (named.inst(name), role))
        );
        assert_eq!(
            (found.start, found.next),
            (named.value("start"), named.inst("next"))
        );
        assert_eq!(
            found
                .terms
                .iter()
                .map(|used| (used.user, used.index))
                .collect::<Vec<_>>(),
            [(named.inst("sum"), 1)]
        );
        assert_eq!(
            found
                .escapes
                .iter()
                .map(|used| named.0.opcode(used.user))
                .collect::<Vec<_>>(),
            [Opcode::Store, Opcode::Ret]
        );
    });
}

#[test]
fn a_recurrence_says_where_its_phi_stands_and_whether_its_step_varies() {
    for (body, expected) in [
        (
            "%next = shl i32 %acc, %start",
            Some((Opcode::Shl, true, true)),
        ),
        (
            "%next = sub i32 %x, %acc",
            Some((Opcode::Sub, false, false)),
        ),
        ("%next = add i32 %x, 1", None),
    ] {
        analyse(&looping("i32", body), |analyses, named| {
            let found = analyses.recurrence(named.inst("acc"));
            assert_eq!(
                found.map(|found| (found.opcode, found.phi_is_left, found.step_is_invariant)),
                expected
            );
        });
    }
}

#[test]
fn nothing_is_certain_after_an_exit_a_cycle_or_a_call_that_may_not_return() {
    for (middle, expected) in [
        ("", "acc x next"),
        (
            "br i1 %c, label %a, label %b; a:; %maybe = add i32 1, 1; br label %b; b:",
            "acc x next",
        ),
        ("%stops = call i32 %p()", "acc x stops"),
        (
            "br i1 %c, label %a, label %b; a:; call void %p(); br label %b; b:",
            "acc x",
        ),
        (
            "br label %a; a:; %inner = add i32 1, 1; br i1 %c, label %a, label %b; b:",
            "acc x inner",
        ),
        (
            "%t = icmp eq i32 %acc, 0; br i1 %t, label %out, label %b; out:; ret i32 0; b:",
            "acc x t",
        ),
        (
            "%t = icmp ult i32 %acc, 0; br i1 %t, label %out, label %b; out:; ret i32 0; b:",
            "acc x t next",
        ),
    ] {
        analyse(
            &looping("i32", &format!("{middle}; %next = add i32 %acc, 1")),
            |analyses, named| {
                let id = analyses.loops().top_level()[0];
                assert_eq!(
                    named.those(|inst| analyses.is_certain_to_run(inst, id)),
                    expected,
                    "{middle}"
                );
            },
        );
    }
}
