//! `passloom cc`, `passloom cargo`, and many modules at once.

use std::path::Path;

use passloom_tests::{
    Outcome, Process, Sandbox, Skipped, Trial, binary, llvm, standard_plugin, trials,
};

use crate::common::{entries, passloom};

pub fn trials() -> Vec<Trial> {
    trials![
        sources_are_compiled_and_linked_in_one_call,
        the_pipeline_runs_before_or_after_the_optimiser,
        other_calls_behave_as_with_clang,
        clangs_diagnostics_and_status_come_through,
        by_products_are_named_as_clang_names_them,
        the_depfile_names_the_pipeline_and_the_plugins,
        make_rebuilds_when_a_plugin_is_replaced,
        cargo_instruments_dependencies_but_not_build_scripts,
        cargo_keeps_its_own_configuration_and_its_locked,
        a_folder_is_run_past_a_bad_file,
        doctor_shows_plugins_and_tools,
        completions_name_the_commands,
    ]
}

/// A folder with a small program of two sources.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("twice.h", "int twice(int);\n");
    sandbox.write("twice.c", "#include \"twice.h\"\nstatic int add(int a, int b) { return a + b; }\nint twice(int x) { return add(x, x); }\n");
    sandbox.write(
        "main.c",
        "#include \"twice.h\"\nint main(void) { return twice(VALUE) - 42; }\n",
    );
    sandbox
}

/// `passloom cc`, as a launcher of clang.
fn cc(sandbox: &Sandbox, options: &[&str]) -> Result<Process, Skipped> {
    Ok(sandbox
        .passloom(["cc"])
        .args(options)
        .arg(llvm::tool("clang", llvm::NEWEST)?.path()))
}

fn printed_by(sandbox: &Sandbox, program: &str) -> String {
    sandbox.program(&sandbox.path(program)).succeeds().text()
}

const TRACE: [&str; 2] = ["--passes", "trace-calls<no-exits>"];

fn sources_are_compiled_and_linked_in_one_call() -> Outcome {
    let sandbox = project();
    sandbox.write("extra.s", ".section .note.GNU-stack,\"\"\n");
    sandbox.write("flags", "\"-DVALUE=(20 + 1)\" -Werror\r\n-lm");
    cc(&sandbox, &TRACE)?
        .args([
            "@flags", "main.c", "extra.s", "-x", "c", "twice.c", "-o", "one",
        ])
        .succeeds()
        .silently();
    cc(&sandbox, &TRACE)?
        .args([
            "-DVALUE=21",
            "-Werror",
            "-c",
            "main.c",
            "twice.c",
            "extra.s",
        ])
        .succeeds()
        .silently();
    cc(&sandbox, &TRACE)?
        .args(["main.o", "twice.o", "extra.o"])
        .succeeds()
        .silently();
    for program in ["one", "a.out"] {
        assert_eq!(printed_by(&sandbox, program), "> main\n> twice\n> add\n");
    }
    Ok(())
}

fn the_pipeline_runs_before_or_after_the_optimiser() -> Outcome {
    let sandbox = project();
    for (when, trace) in [
        ("before", "> main\n> twice\n> add\n"),
        ("after", "> main\n> twice\n"),
    ] {
        cc(&sandbox, &TRACE)?
            .env("PASSLOOM_WHEN", when)
            .args(["-O2", "-DVALUE=21", "main.c", "twice.c"])
            .succeeds();
        assert_eq!(printed_by(&sandbox, "a.out"), trace);
    }
    let unoptimised = cc(&sandbox, &[])?
        .env("PASSLOOM_PIPELINE", "canonicalize")
        .args(["-O0", "-S", "-emit-llvm", "twice.c", "-o", "-"])
        .succeeds()
        .text();
    assert!(
        unoptimised.contains("@add(") && !unoptimised.contains("alloca"),
        "{unoptimised}"
    );
    Ok(())
}

fn other_calls_behave_as_with_clang() -> Outcome {
    let (sandbox, clang) = (project(), llvm::tool("clang", llvm::NEWEST)?);
    let calls: [&[&str]; 12] = [
        &["--version"],
        &["-E", "twice.c"],
        &["-MM", "twice.c"],
        &["-print-prog-name=ld"],
        &["-c", "twice.c", "-o", "/dev/null"],
        &["-c", "twice.c", "main.c", "-o", "x.o"],
        &["-c", "twice.c", "-ccc-print-phases"],
        &["-c", "twice.c", "-Werror", "-lm"],
        &["-c", "twice.c", "-Werror", "-fdiscard-value-names"],
        &["-c", "twice.c", "-Werror", "-Wa,--noexecstack"],
        &["-c", "twice.c", "-Werror", "-Wp,-MMD,twice.d"],
        &["-c", "twice.c", "--system-header-prefix", "vendor/"],
    ];
    for arguments in calls {
        let (ours, theirs) = (
            cc(&sandbox, &TRACE)?.args(arguments).finish(),
            sandbox.program(clang.path()).args(arguments).finish(),
        );
        assert_eq!(
            (ours.status, ours.text(), &ours.stderr),
            (theirs.status, theirs.text(), &theirs.stderr)
        );
    }
    cc(&sandbox, &TRACE)?.args(["-S", "twice.c"]).succeeds();
    assert!(sandbox.read("twice.s").contains("puts"));
    cc(&sandbox, &TRACE)?
        .args(["-x", "c", "-", "-o", "probe"])
        .input("int main(void) { return 0; }")
        .succeeds();
    assert_eq!(printed_by(&sandbox, "probe"), "> main\n");
    sandbox.write("-dash.c", "int main(void) { return 0; }");
    cc(&sandbox, &TRACE)?
        .args(["-o", "dash", "--", "-dash.c"])
        .succeeds();
    assert_eq!(printed_by(&sandbox, "dash"), "> main\n");
    Ok(())
}

fn clangs_diagnostics_and_status_come_through() -> Outcome {
    let sandbox = project();
    cc(&sandbox, &TRACE)?
        .args(["-c", "main.c", "twice.c"])
        .fails()
        .says("main.c:2:31: error: use of undeclared identifier 'VALUE'");
    assert!(!sandbox.path("main.o").exists() && sandbox.path("twice.o").exists());
    let warned = cc(&sandbox, &TRACE)?
        .args(["-c", "-DVALUE=1.5", "main.c"])
        .succeeds();
    assert_eq!(
        warned
            .stderr
            .matches("warning: implicit conversion")
            .count(),
        1
    );
    Ok(())
}

fn by_products_are_named_as_clang_names_them() -> Outcome {
    let calls = [
        "-c twice.c -o out/twice.o --coverage -fsave-optimization-record",
        "-DVALUE=21 main.c twice.c -o out/program -ftest-coverage -g -gsplit-dwarf",
    ];
    for release in [14, llvm::NEWEST] {
        let clang = llvm::tool("clang", release)?;
        for call in calls {
            let (ours, theirs) = (project(), project());
            for (sandbox, compiler) in [
                (&ours, ours.passloom(["cc"]).arg(clang.path())),
                (&theirs, theirs.program(clang.path())),
            ] {
                std::fs::create_dir(sandbox.path("out")).unwrap();
                compiler.args(call.split(' ')).succeeds();
            }
            for folder in ["", "out"] {
                assert_eq!(
                    entries(&ours, folder),
                    entries(&theirs, folder),
                    "clang {release} {call}"
                );
            }
        }
    }
    Ok(())
}

fn the_depfile_names_the_pipeline_and_the_plugins() -> Outcome {
    let sandbox = project();
    sandbox.write("my $pipeline.toml", "[[step]]\npass = \"trace-calls\"\n");
    sandbox.write("out/.keep", "");
    cc(&sandbox, &["--pipeline", "my $pipeline.toml"])?
        .args(["-MMD", "-c", "twice.c", "-o", "out/twice.o"])
        .succeeds();
    let depfile = sandbox.read("out/twice.d");
    assert!(
        depfile.starts_with("out/twice.o: twice.c twice.h \\\n"),
        "{depfile}"
    );
    assert!(
        depfile.contains("/my\\ $$pipeline.toml") && depfile.contains("trace_calls"),
        "{depfile}"
    );
    std::fs::remove_file(sandbox.path("out/twice.d")).unwrap();
    cc(&sandbox, &["--pipeline", "my $pipeline.toml"])?
        .args([
            "--write-user-dependencies",
            "-c",
            "twice.c",
            "-o",
            "out/twice.o",
        ])
        .succeeds();
    assert_eq!(sandbox.read("out/twice.d"), depfile);
    Ok(())
}

fn make_rebuilds_when_a_plugin_is_replaced() -> Outcome {
    let sandbox = project();
    sandbox.write(
        "Makefile",
        "CFLAGS = -MMD -MP -DVALUE=21\nmain: main.o twice.o\n-include main.d twice.d\n",
    );
    let install = || {
        sandbox.write(
            "plugins/trace.so",
            std::fs::read(standard_plugin("trace-calls")).unwrap(),
        )
    };
    let compiler = format!(
        "CC='{}' cc --plugin-dir plugins --passes trace-calls '{}'",
        binary().display(),
        llvm::tool("clang", llvm::NEWEST)?.path().display()
    );
    let make = || {
        sandbox
            .program(Path::new("make"))
            .arg(&compiler)
            .succeeds()
            .text()
    };
    install();
    assert!(make().contains("twice.c"));
    assert!(!make().contains("twice.c"));
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(2);
    std::fs::File::open(install())
        .unwrap()
        .set_modified(later)
        .unwrap();
    assert!(make().contains("twice.c"));
    Ok(())
}

fn cargo_instruments_dependencies_but_not_build_scripts() -> Outcome {
    llvm::tool("clang", llvm::NEWEST)?;
    let sandbox = Sandbox::new();
    let package = |name| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    sandbox.write("Cargo.toml", package("app") + "[dependencies]\nhelper.path = \"helper\"\n[build-dependencies]\nhelper.path = \"helper\"\n[workspace]\n");
    sandbox.write("helper/Cargo.toml", package("helper"));
    sandbox.write("helper/src/lib.rs", "pub fn answer() -> u32 { 42 }");
    sandbox.write(
        "build.rs",
        "fn main() { assert_eq!(helper::answer(), 42); }",
    );
    sandbox.write(
        "src/main.rs",
        "fn main() { assert_eq!(helper::answer(), 42); }\n#[test] fn works() { main() }",
    );
    let cargo = |passes, command| {
        sandbox
            .passloom([
                "cargo",
                command,
                "--passes",
                passes,
                "--only",
                "app::main",
                "--only",
                "helper::*",
                "--offline",
                "-vv",
            ])
            .with_cargo()
            .succeeds()
    };
    let traced = cargo("trace-calls", "run");
    assert_eq!(
        traced.text(),
        "> app::main\n> helper::answer\n< helper::answer\n< app::main\n"
    );
    assert_eq!(
        cargo("trace-calls<no-exits>", "run").text(),
        "> app::main\n> helper::answer\n"
    );
    assert!(
        cargo("trace-calls", "test")
            .text()
            .contains("> helper::answer")
    );
    Ok(())
}

fn cargo_keeps_its_own_configuration_and_its_locked() -> Outcome {
    llvm::tool("clang", llvm::NEWEST)?;
    let sandbox = Sandbox::new();
    sandbox.write(
        "Cargo.toml",
        "[package]\nname = \"app\"\nedition = \"2024\"\n[workspace]\n",
    );
    sandbox.write("src/main.rs", "fn main() {}");
    let cargo = |line: &str| passloom(&sandbox, &format!("cargo {line}")).with_cargo();

    cargo("build --locked --offline")
        .exits_with(101)
        .says("Cargo.lock");
    cargo("--locked build --offline")
        .fails()
        .says("default.lock");

    sandbox.write(".cargo/config.toml", "build.target = 'no-such-target'");
    cargo("build --offline")
        .exits_with(101)
        .says("no-such-target");

    sandbox.write(".cargo/config.toml", "build.build-dir = 'shared'");
    sandbox
        .program(Path::new(env!("CARGO")))
        .args(["build", "--offline", "--target", "host-tuple"])
        .with_cargo()
        .succeeds();
    let traced = cargo("run --passes trace-calls --only app::main --offline").succeeds();
    assert_eq!(traced.text(), "> app::main\n< app::main\n");
    Ok(())
}

fn a_folder_is_run_past_a_bad_file() {
    let sandbox = Sandbox::new();
    for name in ["in/a.ll", "in/deep/a.ll", "z.ll"] {
        sandbox.write(
            name,
            "define void @f() {\n  %dead = add i8 1, 2\n  ret void\n}\n",
        );
    }
    sandbox.write("in/bad.ll", "define oops");
    let finished = sandbox
        .passloom(["run", "in", "z.ll", "-o", "out", "--passes", "dce"])
        .fails();
    finished
        .says("in/bad.ll:1:12")
        .says("3 modules written, 1 failed");
    for name in ["out/a.ll", "out/deep/a.ll", "out/z.ll"] {
        assert!(sandbox.read(name).contains("{\n  ret void"));
    }
    sandbox
        .passloom([
            "run",
            "in/a.ll",
            "in/deep/a.ll",
            "-o",
            "out",
            "--passes",
            "dce",
        ])
        .exits_with(2)
        .says("would both be written to");
    sandbox
        .passloom(["run", "in", "--passes", "dce"])
        .exits_with(2)
        .says("need an output folder");
}

fn doctor_shows_plugins_and_tools() {
    let text = Sandbox::new()
        .passloom(["doctor"])
        .env("PATH", "")
        .succeeds()
        .text();
    assert!(
        text.contains("infer-flags 1.0.0") && text.contains("reading bitcode\n    not found"),
        "{text}"
    );
}

fn completions_name_the_commands() {
    assert!(
        Sandbox::new()
            .passloom(["completions", "bash"])
            .succeeds()
            .text()
            .contains("--ignore-optnone")
    );
}
