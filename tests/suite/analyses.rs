//! The host's analyses, as a plugin sees them. The expected answers are in the plugin.

use libtest_mimic::Trial;
use passloom_tests::{Process, Sandbox, fixture, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        a_plugin_gets_the_right_answers,
        a_point_in_another_function_is_refused
    ]
}

const MODULE: &str = "
@g = global i32 0, align 16
@h = global i32 0

define weak i32 @fill(ptr %p) memory(argmem: write) {
  store i32 0, ptr %p
  %again = call i32 @fill(ptr %p)
  ret i32 %again
}

define i8 @f(ptr align 4 dereferenceable(8) %p, i32 noundef %limit, i1 %wanted) {
entry:
  %slot = alloca i32
  %any = icmp sgt i32 %limit, 0
  br i1 %any, label %header, label %end
header:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %next, %latch ]
  %quotient = udiv i32 100, %limit
  br i1 %wanted, label %update, label %latch
update:
  %second = getelementptr i8, ptr %p, i64 2
  %loaded = load i8, ptr %second, !invariant.load !{}
  %wide = zext i8 %loaded to i32
  %sum = add i32 %total, %wide
  br label %latch
latch:
  %next = phi i32 [ %total, %header ], [ %sum, %update ]
  %filled = call i32 @fill(ptr %slot)
  %i.next = add i32 %i, 1
  %more = icmp ne i32 %i.next, %filled
  br i1 %more, label %header, label %end
end:
  %result = phi i32 [ 0, %entry ], [ %next, %latch ]
  %byte = trunc i32 %result to i8
  ret i8 %byte
}
";

fn probe(sandbox: &Sandbox, pass: &str) -> Process {
    sandbox.write("in.ll", MODULE);
    let plugin = fixture("analysis_probe")
        .to_str()
        .expect("the path is UTF-8");
    sandbox.passloom([
        "run",
        "in.ll",
        "--plugin",
        plugin,
        "--passes",
        pass,
        "--verify-analyses",
    ])
}

fn a_plugin_gets_the_right_answers() {
    probe(&Sandbox::new(), "probe-analyses").succeeds();
}

fn a_point_in_another_function_is_refused() {
    probe(&Sandbox::new(), "mix-functions")
        .fails()
        .says("a value of `f` cannot be used in `fill`");
}
