//! Answers that are known, each next to the one that would be wrong to give.

use passloom_analysis::scev::{BuildError, NoWrap, Operator};
use passloom_analysis::{Analyses, FunctionAnalyses};
use passloom_facts::{Int, Predicate, Signedness};
use passloom_ir::{Flags, Function, Inst, Value};
use passloom_text::Names;

use crate::{only_function, parse};

/// A function of one loop, entered if `guard` holds, whose `body` defines `%next` and `%more`.
fn rotated(attributes: &str, guard: &str, start: &str, body: &str) -> String {
    let ty = if start == "%p" { "ptr" } else { "i8" };
    format!(
        "define void @f(i8 %a, i8 %n, ptr %p, ptr %end) {attributes} {{
         entry:\n %enter = {guard}\n br i1 %enter, label %loop, label %done
         loop:\n %i = phi {ty} [ {start}, %entry ], [ %next, %loop ]\n {}\n br i1 %more, label %loop, label %done
         done:\n ret void\n}}\n declare void @g()\n declare void @llvm.assume(i1)",
        body.replace(';', "\n")
    )
}

const ALWAYS: &str = "freeze i1 true";

fn named(function: Function<'_>, name: &str) -> Value {
    let mut values = function
        .params()
        .map(Value::from)
        .chain(function.all_insts().map(Value::from));
    values
        .find(|&value| function.local_name(value).is_some_and(|own| own == name))
        .expect(name)
}

fn inst(function: Function<'_>, name: &str) -> Inst {
    named(function, name).as_inst().unwrap()
}

/// The exact and greatest count of the outermost loop.
fn counts(text: &str) -> String {
    let (module, cache) = (parse(text), FunctionAnalyses::default());
    let analyses = Analyses::new(only_function(&module), &cache);
    let (scev, names) = (analyses.scev(), Names::new(analyses.function()));
    let count = scev.backedge_count(analyses.loops().top_level()[0]);
    let exact = count.exact.map_or("?".into(), |exact| {
        scev.display(exact, |value| names.operand(value))
    });
    format!(
        "{exact} <= {}",
        count
            .constant_max
            .map_or("?".into(), |bound| bound.unsigned().to_string())
    )
}

#[test]
fn trip_counts() {
    let mut wrong = Vec::new();
    for (attributes, guard, start, body, expected) in [
        (
            "",
            ALWAYS,
            "0",
            "%next = add i8 %i, 1; %more = icmp ult i8 %next, 100",
            "99 <= 99",
        ),
        (
            "",
            "icmp sgt i8 %n, 0",
            "0",
            "%next = add i8 %i, 1; %more = icmp slt i8 %next, %n",
            "(-1 + %n) <= 126",
        ),
        (
            "",
            ALWAYS,
            "0",
            "%next = add i8 %i, 1; %more = icmp slt i8 %next, %n",
            "(-1 + (1 smax %n)) <= 126",
        ),
        (
            "",
            "icmp ne i8 %n, 0",
            "%n",
            "%next = add i8 %i, -1; %more = icmp ne i8 %next, 0",
            "(-1 + %n) <= 254",
        ),
        // A stride may jump over the bound, unless a flag or the need to end forbids it.
        (
            "",
            ALWAYS,
            "0",
            "%next = add i8 %i, 4; %more = icmp ult i8 %next, %n",
            "? <= ?",
        ),
        (
            "",
            "icmp ne i8 %n, 0",
            "0",
            "%next = add nuw i8 %i, 4; %more = icmp ult i8 %next, %n",
            "((-1 + %n) /u 4) <= 62",
        ),
        (
            "mustprogress",
            "icmp ne i8 %n, 0",
            "0",
            "%next = add i8 %i, 2; %more = icmp ne i8 %next, %n",
            "((-2 + %n) /u 2) <= 127",
        ),
        (
            "mustprogress",
            ALWAYS,
            "0",
            "call void @g(); %next = add i8 %i, 2; %more = icmp ne i8 %next, %n",
            "? <= ?",
        ),
        (
            "",
            ALWAYS,
            "0",
            "%next = add i8 %i, 3; %more = icmp ne i8 %next, 1",
            "-86 <= 170",
        ),
        (
            "",
            ALWAYS,
            "0",
            "%next = add i8 %i, 1; %more = icmp ule i8 %next, %n",
            "? <= ?",
        ),
        (
            "",
            ALWAYS,
            "0",
            "%next = add nuw i8 %i, 1; %more = icmp ule i8 %next, %n",
            "%n <= 254",
        ),
        (
            "",
            "icmp ult ptr %p, %end",
            "%p",
            "%next = getelementptr i8, ptr %i, i64 1; %more = icmp ult ptr %next, %end",
            "(-1 + (-1 * (ptrtoint ptr %p to i64)) + (ptrtoint ptr %end to i64)) <= 18446744073709551614",
        ),
        (
            "",
            ALWAYS,
            "0",
            "%next = add i8 %i, 1; %x = icmp ne i8 %i, %a; %y = icmp ne i8 %i, %n; %more = select i1 %x, i1 %y, i1 false",
            "(%a umin_seq %n) <= 255",
        ),
        (
            "",
            ALWAYS,
            "0",
            "%next = add i8 %i, 1; %x = icmp ne i8 %i, %a; %y = icmp ne i8 %i, %n; %more = or i1 %x, %y",
            "? <= ?",
        ),
        (
            "",
            ALWAYS,
            "%n",
            "%next = lshr i8 %i, 1; %more = icmp ne i8 %next, 0",
            "? <= 7",
        ),
        (
            "",
            ALWAYS,
            "%n",
            "%next = ashr i8 %i, 1; %more = icmp ne i8 %next, 0",
            "? <= ?",
        ),
        (
            "",
            ALWAYS,
            "1",
            "%next = mul i8 %i, 3; %more = icmp ult i8 %next, 100",
            "4 <= 4",
        ),
        (
            "",
            "icmp ult i8 %n, 10\n call void @llvm.assume(i1 %enter)",
            "0",
            "%next = add i8 %i, 1; %more = icmp ne i8 %i, %n",
            "%n <= 9",
        ),
    ] {
        let found = counts(&rotated(attributes, guard, start, body));
        if found != expected {
            wrong.push(format!("{body}: {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_exit_with_no_count_may_come_before_one_that_has() {
    // The second test runs only if `%a` is zero. Its count is then zero, but not otherwise.
    let text = "define void @f(i8 %a, ptr %p) {
        entry: br label %loop
        loop: %i = phi i8 [ 0, %entry ], [ %next, %latch ]
          %zero = icmp eq i8 %a, 0
          br i1 %zero, label %latch, label %done
        latch: %next = add i8 %i, 1
          %more = icmp ne i8 %i, %a
          br i1 %more, label %loop, label %done
        done: ret void }";
    assert_eq!(counts(text), "0 <= 0");
}

#[test]
fn a_flag_holds_of_an_expression_only_if_poison_is_undefined_behaviour() {
    for (test, expected) in [("%next", true), ("%a", false)] {
        let body = format!(
            "%next = add nsw i8 %i, 1; %wide = sext i8 %i to i32; %at = getelementptr i8, ptr %p, i8 {test}; %more = load i1, ptr %at"
        );
        let (module, cache) = (
            parse(&rotated("", ALWAYS, "%n", &body)),
            FunctionAnalyses::default(),
        );
        let (function, names) = (only_function(&module), Names::new(only_function(&module)));
        let scev = Analyses::new(function, &cache).scev();
        assert_eq!(
            scev.no_wrap(scev.expression(named(function, "i")).unwrap())
                .contains(NoWrap::SIGNED),
            expected
        );
        // The value itself is poison once it has wrapped, so it can be widened either way.
        let wide = scev.expression(named(function, "wide")).unwrap();
        assert_eq!(
            scev.display(wide, |value| names.operand(value)),
            "{(sext i8 %n to i32),+,1}<%loop>"
        );
    }
}

const NEST: &str = "
define i32 @f(i32* %p, i32 %n) {
entry:
  %enter = icmp sgt i32 %n, 0
  br i1 %enter, label %outer, label %done
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %inner ]
  %at = getelementptr i32, i32* %p, i32 %j
  %j.next = add i32 %j, 1
  %again = icmp slt i32 %j.next, %n
  br i1 %again, label %inner, label %latch
latch:
  %sum.next = add i32 %sum, %i
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %outer, label %done
done:
  ret i32 0
}";

#[test]
fn nested_and_pointer_recurrences() {
    let (module, cache) = (parse(NEST), FunctionAnalyses::default());
    let (function, analyses) = (
        only_function(&module),
        Analyses::new(only_function(&module), &cache),
    );
    let (scev, loops, names) = (analyses.scev(), analyses.loops(), Names::new(function));
    let (of, show) = (
        |name| scev.expression(named(function, name)).unwrap(),
        |expr| scev.display(expr, |value| names.operand(value)),
    );
    let (outer, inner) = (loops.top_level()[0], loops.innermost_first()[0]);
    assert_eq!(show(of("at")), "{{%p,+,4}<%outer>,+,4}<%inner>");
    assert_eq!(show(of("sum")), "{0,+,0,+,1}<%outer>");
    assert_eq!(
        show(scev.backedge_count(inner).exact.unwrap()),
        "{(-1 + %n),+,-1}<%outer>"
    );
    assert_eq!(scev.exit_value(of("j.next"), inner), Some(of("n")));
    let ten = scev
        .build(&Operator::Constant(Int::new(8, 10)), &[], 0)
        .unwrap();
    assert_eq!(
        show(scev.value_in_round(of("sum"), outer, ten).unwrap()),
        "45"
    );
    assert!(scev.is_invariant(of("i"), inner) && !scev.is_invariant(of("j"), outer));
    let every_round = Some(inst(function, "j"));
    assert!(
        scev.is_known(Predicate::Slt, of("j"), of("n"), every_round)
            && scev.is_known(Predicate::Sle, of("i"), of("j"), every_round)
    );
    assert!(!scev.is_known(Predicate::Slt, of("j.next"), of("n"), every_round));
    assert_eq!(
        scev.range(of("j"), Signedness::Signed).to_string(),
        "[0, 2147483646]"
    );

    assert!(matches!(
        scev.build(&Operator::Mul, &[of("at"), of("at")], 0),
        Err(BuildError::Malformed(_))
    ));
    assert!(matches!(
        scev.build(&Operator::Add, &[of("i"), ten], 0),
        Err(BuildError::Malformed(_))
    ));
    assert!(matches!(
        scev.build(
            &Operator::Recurrence(loops.header(outer)),
            &[of("j"), of("n")],
            0
        ),
        Err(BuildError::Misplaced)
    ));
}

#[test]
fn typed_pointers_are_expanded_through_casts() {
    let (mut module, cache) = (parse(NEST), FunctionAnalyses::default());
    let function = only_function(&module);
    let (id, scev) = (function.id, Analyses::new(function, &cache).scev());
    let address = scev.expression(named(function, "at")).unwrap();
    assert_eq!(
        scev.expansion(address, inst(function, "enter")),
        None,
        "the loop has not begun"
    );
    assert_eq!(
        scev.expansion(address, inst(function, "j")),
        None,
        "there is no room before a phi"
    );
    let expansion = scev.expansion(address, inst(function, "again")).unwrap();
    let value = module
        .edit_body(id, |editor| expansion.emit(editor))
        .unwrap();
    let function = only_function(&module);
    assert_eq!(
        function.type_of(value),
        function.type_of(named(function, "at"))
    );
    assert_eq!(
        Analyses::new(function, &cache).scev().expression(value),
        Some(address)
    );
    let text = String::from_utf8(passloom_text::print_function(function)).unwrap();
    assert_eq!(text.matches("getelementptr i8, i8* ").count(), 2, "{text}");
}

#[test]
fn an_edit_drops_facts_and_keeps_expressions() {
    let text = rotated(
        "",
        ALWAYS,
        "0",
        "%next = add nuw i8 %i, 4; %dead = load i8, ptr %p; %more = icmp ult i8 %next, %n",
    );
    let (mut module, cache) = (parse(&text), FunctionAnalyses::new(true));
    let ask = |function: Function<'_>| {
        let analyses = Analyses::new(function, &cache);
        (
            analyses.scev().expression(named(function, "i")),
            analyses
                .scev()
                .backedge_count(analyses.loops().top_level()[0])
                .exact,
        )
    };
    let function = only_function(&module);
    let (id, next, dead, before) = (
        function.id,
        inst(function, "next"),
        inst(function, "dead"),
        ask(function),
    );
    let loaded = Analyses::new(function, &cache)
        .scev()
        .expression(dead.into())
        .unwrap();
    cache.take_stats();
    assert!(before.1.is_some() && ask(function) == before);
    assert_eq!(cache.take_stats().get("scev").misses, 0);
    module.edit_body(id, |editor| {
        editor.update(next, |data| data.flags = Flags::empty());
        editor.erase(dead);
    });
    assert_eq!(ask(only_function(&module)), (before.0, None));
    assert!(
        !Analyses::new(only_function(&module), &cache)
            .scev()
            .is_current(loaded)
    );
    assert_eq!(cache.take_mismatch(), None);
}
