//! Scalar evolution as users meet it: printed, through the SDK, and in `infer-flags`.

use passloom_tests::{Outcome, Process, Sandbox, Trial, fixture, llvm, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("scev::is_printed".into(), is_printed),
        trial("scev::answers_a_plugin".into(), answers_a_plugin),
        trial("scev::refuses_misuse".into(), refuses_misuse),
        trial("scev::expansions_keep_the_result".into(), || {
            expansions_keep_the_result(22, SUMS.into())
        }),
        trial(
            "scev::expansions_keep_the_result_with_typed_pointers".into(),
            || {
                let typed = SUMS
                    .replace("ptr %at", "i32* %at")
                    .replace("ptr @table", "[8 x i32]* @table");
                expansions_keep_the_result(
                    14,
                    typed
                        .replace("ptr @format", "[4 x i8]* @format")
                        .replace("(ptr,", "([4 x i8]*,"),
                )
            },
        ),
        trial(
            "scev::infer_flags_has_a_switch_for_each_flag".into(),
            infer_flags_has_a_switch_for_each_flag,
        ),
    ]
}

const SUMS: &str = r#"
@table = constant [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]
@format = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @sums(i32 %n) {
entry:
  %enter = icmp sgt i32 %n, 0
  br i1 %enter, label %loop, label %none
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %triangle = phi i32 [ 0, %entry ], [ %triangle.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %at = getelementptr [8 x i32], ptr @table, i64 0, i32 %i
  %item = load i32, ptr %at
  %sum.next = add i32 %sum, %item
  %triangle.next = add i32 %triangle, %i
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %scaled = mul i32 %triangle.next, 1000
  %both = add i32 %scaled, %sum.next
  ret i32 %both
none:
  ret i32 0
}

define i32 @main() {
  %result = call i32 @sums(i32 7)
  call i32 (ptr, ...) @printf(ptr @format, i32 %result)
  ret i32 0
}
"#;

fn run(sandbox: &Sandbox, pass: &str, module: &str) -> Process {
    sandbox
        .passloom([
            "run",
            "-",
            "--passes",
            pass,
            "--verify-analyses",
            "--plugin",
        ])
        .arg(fixture("evolution"))
        .input(module)
}

fn is_printed() -> Outcome {
    let printed = Sandbox::new()
        .passloom(["print", "scev", "-", "--json"])
        .input(SUMS)
        .succeeds()
        .json();
    let sums = &printed["sums"];
    assert_eq!(sums["loops"]["%loop"]["backedge_count"], "(-1 + %n)");
    assert_eq!(sums["loops"]["%loop"]["max_backedge_count"], "2147483646");
    assert_eq!(sums["values"]["%at"], "{@table,+,4}<%loop>");
    assert_eq!(sums["recurrences"]["%next"]["exit_value"], "%n");
    Ok(())
}

fn answers_a_plugin() -> Outcome {
    run(&Sandbox::new(), "describe-counter", SUMS)
        .succeeds()
        .says("counter {0,+,1}<%loop>: i32 from 0 by 1")
        .says("count (-1 + %n), at most 2147483646")
        .says("range [0, 2147483646], below %n: true")
        .says("nsw true, nuw true")
        .says("left {%n,+,-1}<%loop>")
        .says("bytes {0,+,4}<%loop>");
    Ok(())
}

fn refuses_misuse() -> Outcome {
    let sandbox = Sandbox::new();
    run(&sandbox, "use-stale-expression", SUMS)
        .fails()
        .says("no longer in place");
    run(&sandbox, "mix-widths", SUMS)
        .fails()
        .says("the operands differ in width");
    Ok(())
}

fn expansions_keep_the_result(release: u32, module: String) -> Outcome {
    let expanded = run(&Sandbox::new(), "expand-everything", &module)
        .succeeds()
        .text();
    assert!(
        !expanded.contains("mul i32 %triangle.next") && !expanded.contains("%at\n"),
        "{expanded}"
    );
    assert_eq!(
        llvm::program_output(release, expanded.as_bytes())?,
        "21025\n"
    );
    Ok(())
}

fn infer_flags_has_a_switch_for_each_flag() -> Outcome {
    for (pass, expected) in [
        ("infer-flags", "%next = add nuw nsw i32"),
        ("infer-flags<nuw=false>", "%next = add nsw i32"),
        ("infer-flags<nsw=false>", "%next = add nuw i32"),
    ] {
        let output = Sandbox::new()
            .passloom(["run", "-", "--passes", pass])
            .input(SUMS)
            .succeeds()
            .text();
        assert!(output.contains(expected), "{pass} gave:\n{output}");
    }
    Ok(())
}
