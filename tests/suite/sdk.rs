//! The SDK's builders and utilities, and the ABI's promise.

use passloom_tests::{Finished, Outcome, Process, Sandbox, Trial, fixture, llvm, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        one_binary_builds_everything_in_every_dialect,
        every_way_out_is_an_exit,
        calls_in_funclets_get_their_bundle,
        slots_keep_their_word,
        an_analysis_is_its_own_librarys_and_no_steps,
        a_side_file_stays_in_its_folder,
        a_plugin_for_a_shorter_table_is_loaded,
        a_plugin_for_a_longer_table_is_refused,
        a_plugin_for_a_reordered_table_is_refused,
    ]
}

fn run(sandbox: &Sandbox, plugin: &str, pass: &str, module: &str) -> Process {
    sandbox
        .passloom(["run", "-", "--passes", pass, "--plugin"])
        .arg(fixture(plugin))
        .input(module)
}

fn tour(pass: &str, module: &str) -> Finished {
    run(&Sandbox::new(), "sdk_tour", pass, module).succeeds()
}

fn one_binary_builds_everything_in_every_dialect() -> Outcome {
    for release in [22, 19, 16, 14] {
        let sandbox = Sandbox::new();
        let built = run(&sandbox, "sdk_tour", "build-everything", "")
            .args(["--llvm-version", &release.to_string()])
            .succeeds();
        llvm::printed(release, &built.stdout)?;
        llvm::tool("clang", release)?
            .process()
            .args(["-w", "-x", "ir", "-", "-o"])
            .arg(sandbox.path("tour"))
            .input(&built.stdout)
            .succeeds();
        assert_eq!(
            sandbox.program(&sandbox.path("tour")).succeeds().text(),
            "-1 -7 9 3 5 6 8 11 1 42 43 24 13 "
        );
    }
    Ok(())
}

fn every_way_out_is_an_exit() -> Outcome {
    let module = "
declare i32 @personality(...)
declare i32 @may_throw(i1)
define i32 @f(i1 %c) personality ptr @personality {
  %first = call i32 @may_throw(i1 %c)
  br i1 %c, label %plain, label %tail
plain:
  ret i32 %first
tail:
  %last = musttail call i32 @may_throw(i1 %c)
  ret i32 %last
}";
    let text = tour("mark-exits", module).text();
    for expected in [
        "%first = invoke i32",
        "@leave()\n  ret i32 %first",
        "@leave()\n  %last = musttail",
        "@leave()\n  resume",
    ] {
        assert!(
            text.contains(expected),
            "`{expected}` is missing from:\n{text}"
        );
    }
    llvm::printed(llvm::NEWEST, text.as_bytes()).map(drop)
}

fn calls_in_funclets_get_their_bundle() -> Outcome {
    let module = "
declare i32 @__CxxFrameHandler3(...)
declare void @may_throw()
define void @f() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  br i1 undef, label %inside, label %shared
inside:
  catchret from %pad to label %after
shared:
  unreachable
after:
  br i1 undef, label %done, label %shared
done:
  ret void
}";
    let text = tour("mark-blocks", module).text();
    assert_eq!(
        (
            text.matches("call void @enter() [ \"funclet\"(token %pad) ]")
                .count(),
            text.matches("call void @enter()\n").count()
        ),
        (2, 4),
        "{text}"
    );
    llvm::printed(llvm::NEWEST, text.as_bytes()).map(drop)
}

fn slots_keep_their_word() {
    let module = r#"
@lanes = external global <2 x i8>
declare void @pure() readnone
declare void @writer() writeonly
declare void @quoted() "nounwind"
define i8 @caller(i8 %step, i8 %end) {
entry:
  tail call void @pure()
  call void @pure() [ "unknown"(i32 1) ]
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, %step
  %again = icmp ne i8 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret i8 %next
}"#;
    for (release, module) in [
        ("14", module.to_owned()),
        (
            "22",
            module
                .replace("readnone", "memory(none)")
                .replace("writeonly", "memory(write)"),
        ),
    ] {
        run(
            &Sandbox::new(),
            "contracts",
            "check-contracts,check-regions",
            &module,
        )
        .args(["--llvm-version", release])
        .succeeds()
        .says("regions-checked: 1");
    }
}

fn an_analysis_is_its_own_librarys_and_no_steps() {
    let sandbox = crate::common::sandbox_with(&["probes"]);
    sandbox.write("p.toml", format!(
        "plugins.contracts.path = {:?}\nplugins.probes = '*'\nstep = [{{ pass = 'ask-own' }}, {{ pass = 'count-own-blocks' }}, {{ pass = 'ask-own' }}]",
        fixture("contracts")
    ));
    sandbox
        .passloom(["run", "-", "--pipeline", "p.toml"])
        .input(EMPTY)
        .succeeds()
        .says("(blocks: 1)");
    run(&sandbox, "contracts", "ask-selection", EMPTY)
        .fails()
        .says("an analysis serves every step");
}

fn a_side_file_stays_in_its_folder() {
    run(&Sandbox::new(), "contracts", "escape", EMPTY)
        .fails()
        .says("no path of a file under `--side-dir`");
}

const EMPTY: &str = "define void @f() {\n  ret void\n}";

fn a_plugin_for_a_shorter_table_is_loaded() {
    run(&Sandbox::new(), "shorter_table", "other", EMPTY)
        .arg("--stats")
        .succeeds()
        .says("seen-by-old-plugin");
}

fn a_plugin_for_a_longer_table_is_refused() {
    let level = passloom_abi::ABI_LEVEL;
    run(&Sandbox::new(), "longer_table", "other", EMPTY)
        .fails()
        .says(&format!("needs ABI level {}", level + 1))
        .says(&format!("has level {level}"));
}

fn a_plugin_for_a_reordered_table_is_refused() {
    run(&Sandbox::new(), "reordered_table", "other", EMPTY)
        .fails()
        .says("it has the call `type_kind` where this passloom has `current_function`");
}
