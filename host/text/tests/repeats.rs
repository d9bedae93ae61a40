//! A line that repeats an earlier one is not parsed again. That must never show.

use passloom_text::{ParseOptions, parse, print};

const MODULE: &str = r#"%struct.pair = type { i32, i32 }
%T = type { i8 }
@g = global i32 0
declare i32 @callee(ptr, i32)
define i32 @f(ptr %p, ptr %struct.q, i32 %n, i64 %wide) {
entry:
BODY
  ret i32 0
}
attributes #0 = { cold }
!0 = !{}
!1 = !{i32 1}
!2 = !{i32 2}
"#;

/// `$v` is an `i32`, `$p` a pointer and `$m` a node.
const LINES: [&str; 12] = [
    "add i32 $v, $v",
    "add nsw i32 $v, 1, !dbg $m",
    "load i32, ptr $p, align 4, !dbg $m, !note $m",
    "load i32, ptr @g",
    "ptrtoint ptr $p to i32",
    "call i32 @callee(ptr $p, i32 $v)",
    "call i32 $p(ptr byval(%struct.pair) $p)",
    "call i32 $p(ptr byval(%T) $p)",
    "call i32 @llvm.undeclared(i32 $v)",
    "call i32 asm \"mov %0, !dbg $m\", \"=r,r\"(i32 $v)",
    "phi i32 [ $v, %entry ]",
    "select i1 true, i32 $v, i32 $v",
];

/// What may stand on the next line and still belong to the instruction.
const CONTINUATIONS: [&str; 8] = [
    ", !note !1",
    ", align 8",
    "nounwind",
    "#0",
    "\"key\"",
    "[ \"tag\"() ]",
    "*",
    "addrspace(1)*",
];

fn random_body(random: &mut fastrand::Rng) -> String {
    let lines = [0, 1].map(|_| LINES[random.usize(..LINES.len())]);
    let mut body = String::new();
    for number in 0..8 {
        let mut line = lines[random.usize(..2)].to_owned();
        while let Some(start) = line.find('$') {
            let choices = match (&line[start + 1..start + 2], random.u8(..60)) {
                (_, 0) => &["%wide", "%gone", "%99999999999", "!9", "%", "%0x"][..],
                ("v", _) => &["%n", "%n", "%0", "%7", "5"],
                ("p", _) => &["%p", "%p", "%struct.q", "%\"p\""],
                _ => &["!1", "!2"],
            };
            line.replace_range(start..start + 2, choices[random.usize(..choices.len())]);
        }
        body += &format!("  %{number} = {line}\n");
        if random.u8(..12) == 0 {
            body += &format!("  {}\n", CONTINUATIONS[random.usize(..CONTINUATIONS.len())]);
        }
    }
    body
}

/// The printed module, or the error and its line.
fn outcome(text: &str) -> Result<String, (String, usize)> {
    match parse(text.as_bytes(), &ParseOptions::default()) {
        Ok(module) => Ok(String::from_utf8(print(&module).concat()).unwrap()),
        Err(error) => Err((
            error.message,
            text[..error.span.start].matches('\n').count(),
        )),
    }
}

#[test]
fn repeated_lines_read_like_new_ones() {
    let mut random = fastrand::Rng::with_seed(10);
    let mut accepted = 0;
    for _ in 0..3000 {
        let text = MODULE.replace("BODY", &random_body(&mut random));
        // A line that ends in a comment is always parsed.
        let expected = outcome(&text.replace('\n', " ;\n"));
        assert_eq!(outcome(&text), expected, "{text}");
        assert_eq!(outcome(&text.replace('\n', "\r\n")), expected, "{text}");
        accepted += usize::from(expected.is_ok());
    }
    assert!((1000..2800).contains(&accepted), "{accepted}");
}

#[test]
fn a_large_module_is_cut_only_between_items() {
    let functions = (0..6000).map(|index| {
        let padding = "x".repeat(400);
        // In the first column, these would pass for the start of an item.
        let awkward = ["", ", !note\n!0"][index / 3000];
        format!("define ptr @f{index}() {{\n  ret ptr @g{awkward} ; {padding}\n}}\n")
    });
    let functions: Vec<_> = functions.collect();
    for count in [3000, 6000] {
        let text = format!(
            "@g = global i8 0\n{}!0 = !{{}}\n",
            functions[..count].concat()
        );
        let printed = outcome(&text).unwrap();
        assert_eq!(printed.matches("ret ptr @g").count(), count);
        assert_eq!(printed.matches(", !note !0").count(), count - 3000);
    }
}

#[test]
fn an_undeclared_intrinsic_may_need_quotes() {
    let printed = outcome("define void @f() {\n  call void @llvm.a$b()\n  ret void\n}").unwrap();
    assert!(printed.contains("call void @\"llvm.a$b\"()"), "{printed}");
    assert_eq!(outcome(&printed).unwrap(), printed);
}
