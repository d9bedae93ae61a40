//! The three forms of printout, on a module whose names are awkward.

use passloom_inspect::{ANALYSES, Format, print};
use passloom_ir::Module;
use serde_json::{Value as Json, json};

const TEXT: &str = r#"
define i8 @"a\22 -> b&\5C"(ptr %p, i1 %c) {
entry:
  br label %"the \22loop"
"the \22loop":
  %sum = phi i8 [ 0, %entry ], [ %next, %"the \22loop" ]
  %term = load i8, ptr %p
  %low = and i8 %term, 6
  %next = or i8 %sum, %low
  br i1 %c, label %"the \22loop", label %0
0:
  ret i8 %next
dead:
  br label %0
}
define void @0() {
  call void @"0"()
  ret void
}
define void @"0"() {
  call void @0()
  ret void
}"#;

const NAME: &str = r#"a" -> b&\"#;
const LOOP: &str = r#"%"the \22loop""#;

fn module() -> Module {
    passloom_text::parse(TEXT.as_bytes(), &Default::default()).unwrap()
}

fn printed(analysis: &str, format: Format) -> String {
    String::from_utf8(print(&module(), analysis, format, &[], true).unwrap().bytes).unwrap()
}

fn described(analysis: &str) -> Json {
    serde_json::from_str(&printed(analysis, Format::Json)).unwrap()
}

#[test]
fn every_analysis_describes_every_function_in_every_form() {
    for analysis in ANALYSES {
        let names: Vec<_> = described(analysis.name)
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect();
        assert_eq!(names, [NAME, "0", "\"0\""], "{}", analysis.name);
        assert!(printed(analysis.name, Format::Text).contains("\n@0:\n"));
        assert_eq!(
            print(&module(), analysis.name, Format::Dot, &[], false).is_ok(),
            analysis.has_dot
        );
    }
}

#[test]
fn json_has_the_documented_shapes() {
    assert_eq!(
        described("dominators")[NAME],
        json!({"%entry": null, LOOP: "%entry", "%0": LOOP})
    );
    let found = &described("loops")[NAME][0];
    assert_eq!(
        [&found["header"], &found["depth"], &found["blocks"]],
        [&json!(LOOP), &json!(1), &json!([LOOP])]
    );
    assert_eq!(described("known-bits")[NAME]["%next"], "00000??0");
    assert_eq!(described("ranges")[NAME]["%sum"]["unsigned_max"], "6");
    assert_eq!(described("demanded-bits")[NAME], json!({"%term": "0x6"}));
    assert_eq!(described("reductions")[NAME]["%sum"]["kind"], "or");
    assert_eq!(described("captures")[NAME], json!({"%p": "none"}));
    assert_eq!(described("call-graph")["\"0\""]["recursive_group"], "0");
}

#[test]
fn no_name_gets_out_of_its_quotes_in_dot() {
    for analysis in ANALYSES.iter().filter(|analysis| analysis.has_dot) {
        let text = printed(analysis.name, Format::Dot)
            .replace("\\\\", "")
            .replace("\\\"", "");
        let syntax: String = text.split('"').step_by(2).collect();
        assert!(!syntax.contains(['%', '@', '&']), "{text}");
        assert_eq!(syntax.matches('{').count(), syntax.matches('}').count());
    }
}

#[test]
fn an_unknown_analysis_is_answered_with_the_known_ones() {
    let error = print(&module(), "domtree", Format::Text, &[], false).unwrap_err();
    assert!(
        error.contains("`domtree`") && error.contains("dominators"),
        "{error}"
    );
}
