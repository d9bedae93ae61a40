//! The example plugins, each tested by running what it produced.

use std::path::Path;

use passloom_tests::{
    Finished, Outcome, Sandbox, Skipped, Trial, llvm, project_path, trial, trials,
};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        calls_are_traced,
        tracing_copes_with_odd_targets_and_exits,
        new_code_gets_no_location_in_a_declared_subprogram,
        switches_become_branches,
        a_constant_argument_is_built_in,
        trip_counts_are_reported,
        the_census_reaches_another_plugin,
        the_plugin_in_c_rewrites_additions,
        coverage_of_a_rust_program,
    ];
    for release in [14, 16, 19, 22] {
        trials.push(trial(
            format!("examples::coverage_with_clang_{release}"),
            move || coverage_with_exceptions(release),
        ));
        trials.push(trial(
            format!("examples::every_pass_with_clang_{release}"),
            move || every_pass_keeps_the_program(release),
        ));
    }
    trials
}

/// What `tests/programs/shapes.cpp` prints.
fn shapes_output() -> String {
    "leaving sides\n".repeat(7) + "157\n"
}

/// Takes `shapes.cpp` through `passloom run`. Returns the new IR, and how the program then ran.
fn transformed(release: u32, options: &[&str]) -> Result<(String, Finished), Skipped> {
    let (sandbox, clang) = (Sandbox::new(), llvm::tool("clang++", release)?);
    let front = clang.process().args([
        "-g",
        "-O1",
        "-Xclang",
        "-disable-llvm-passes",
        "-S",
        "-emit-llvm",
        "-o",
        "-",
    ]);
    let module = front
        .arg(project_path("tests/programs/shapes.cpp"))
        .succeeds()
        .stdout;
    let text = sandbox
        .passloom(["run", "-"])
        .args(options)
        .input(module)
        .succeeds()
        .text();
    llvm::printed(release, text.as_bytes())?;
    clang
        .process()
        .args(["-O1", "-x", "ir", "-", "-o"])
        .arg(sandbox.path("program"))
        .input(&text)
        .succeeds()
        .silently();
    Ok((text, sandbox.program(&sandbox.path("program")).succeeds()))
}

fn coverage_with_exceptions(release: u32) -> Outcome {
    let (_, finished) = transformed(release, &["--passes", "edge-coverage"])?;
    assert_eq!(finished.text(), shapes_output());
    finished
        .says("coverage main 0 1\n")
        .says("coverage _ZN6shapes5sidesEi 0 7\n")
        .says("coverage _ZN6shapes6scaledEii 0 4\n");
    Ok(())
}

fn every_pass_keeps_the_program(release: u32) -> Outcome {
    let passes = "specialize,mem2reg,lower-switch,partial-inline,code-extractor<regions=cold>,code-extractor,loop-simplify,lcssa,dce";
    assert_eq!(
        transformed(release, &["--passes", passes])?.1.text(),
        shapes_output()
    );
    assert_eq!(
        transformed(release, &["--pipeline", "all"])?.1.text(),
        shapes_output()
    );
    Ok(())
}

fn calls_are_traced() -> Outcome {
    let printed = transformed(
        llvm::NEWEST,
        &["--passes", "trace-calls", "--skip", "*Scope*"],
    )?
    .1
    .text();
    assert!(printed.starts_with("> main\n> shapes::sides(int)\nleaving sides\n< shapes::sides(int)\n> shapes::scaled(int, int)\n"), "{printed}");
    // The calls that throw leave through the cleanup of their scope.
    assert_eq!(printed.matches("< shapes::sides(int)").count(), 7);
    assert!(printed.ends_with("157\n< main\n"), "{printed}");
    Ok(())
}

fn tracing_copes_with_odd_targets_and_exits() -> Outcome {
    let module = "target datalayout = \"G1\"
        declare void @llvm.experimental.deoptimize.isVoid(...)
        define void @f(i32 %n, ...) {
          call void (i32, ...) @f(i32 %n, i32 7)
          call void (...) @llvm.experimental.deoptimize.isVoid() [ \"deopt\"() ]
          ret void
        }";
    let passes = "trace-calls,edge-coverage,specialize";
    let traced = Sandbox::new()
        .passloom(["run", "-", "--passes", passes])
        .input(module)
        .succeeds();
    llvm::printed(llvm::NEWEST, &traced.stdout).map(drop)
}

fn new_code_gets_no_location_in_a_declared_subprogram() {
    for fields in [
        "spFlags: 0",
        "spFlags: DISPFlagOptimized",
        "isDefinition: false",
    ] {
        let text = Sandbox::new()
            .passloom(["run", "-", "--passes", "trace-calls"])
            .input(format!(
                "define void @f() !dbg !0 {{ ret void }}\n!0 = distinct !DISubprogram({fields})"
            ))
            .succeeds()
            .text();
        assert!(text.contains("call "), "{text}");
        assert!(!text.contains("DILocation"), "{text}");
    }
}

fn switches_become_branches() -> Outcome {
    let (text, finished) = transformed(llvm::NEWEST, &["--passes", "mem2reg,lower-switch"])?;
    assert!(!text.contains("  switch "), "{text}");
    assert_eq!(finished.text(), shapes_output());
    Ok(())
}

fn a_constant_argument_is_built_in() -> Outcome {
    let (text, finished) = transformed(llvm::NEWEST, &["--passes", "mem2reg,specialize"])?;
    assert!(
        text.contains("@_ZN6shapes6scaledEii.1.is.10(i32 noundef %"),
        "{text}"
    );
    assert_eq!(finished.text(), shapes_output());
    Ok(())
}

const COUNTED: &str = "
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp ult i32 %next, 30
  br i1 %more, label %loop, label %done
done:
  %status = add i32 %next, -30
  ret i32 %status
}";

fn trip_counts_are_reported() {
    let finished = Sandbox::new()
        .passloom(["run", "-", "--remarks", "--passes", "trip-counts"])
        .input(COUNTED)
        .succeeds();
    finished.says("the loop at %loop repeats exactly 9 times");
}

fn the_census_reaches_another_plugin() {
    let sandbox = Sandbox::new();
    sandbox
        .passloom(["run", "-", "--passes", "census-report"])
        .input(COUNTED)
        .succeeds();
    assert_eq!(
        sandbox.read("census.tsv"),
        "main\tadd\t2\nmain\tbr\t2\nmain\ticmp\t1\nmain\tphi\t1\nmain\tret\t1\n"
    );
}

fn the_plugin_in_c_rewrites_additions() -> Outcome {
    let sandbox = Sandbox::new();
    let compiler = sandbox.program(Path::new("cc")).args([
        "-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-o", "c.so", "-I",
    ]);
    compiler
        .arg(project_path("plugin-api/abi/include"))
        .arg(project_path("plugins/examples/add-to-sub/add_to_sub.c"))
        .succeeds();
    let run = |passes| {
        sandbox
            .passloom(["run", "-", "--plugin", "c.so", "--passes", passes])
            .input(COUNTED)
            .succeeds()
            .text()
    };
    assert_eq!(run("add-to-sub<limit=1>").matches(" = add ").count(), 1);
    let text = run("add-to-sub");
    assert!(!text.contains(" = add "), "{text}");
    llvm::program_output(llvm::NEWEST, text.as_bytes()).map(drop)
}

fn coverage_of_a_rust_program() -> Outcome {
    llvm::tool("clang", llvm::NEWEST)?;
    let sandbox = Sandbox::new();
    sandbox.write(
        "Cargo.toml",
        "[package]\nname = \"app\"\nedition = \"2024\"\n[workspace]\n",
    );
    let main = "#[unsafe(no_mangle)] fn risky(n: u32) -> u32 { assert!(n != 2); n }
        fn main() { println!(\"{}\", (0..5).filter_map(|n| std::panic::catch_unwind(|| risky(n)).ok()).sum::<u32>()); }";
    sandbox.write("src/main.rs", main);
    let finished = sandbox
        .passloom(["cargo", "--passes", "edge-coverage", "run", "--offline"])
        .with_cargo()
        .succeeds();
    assert_eq!(finished.text(), "8\n");
    finished.says("coverage risky 0 5\n");
    Ok(())
}
