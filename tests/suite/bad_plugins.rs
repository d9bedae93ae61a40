//! Plugins that fail, crash, hang, exit or print. The host always says what happened.

use std::path::Path;

use passloom_tests::{Finished, Outcome, Sandbox, Trial, fixture, llvm, trial, trials};

use crate::common::{SAMPLE, assert_holds, entries, passloom, sandbox_with};

/// The ways to fail that can be undone, each with a part of its message.
const RECOVERABLE: [(&str, &str); 7] = [
    ("error", "it gave up"),
    ("panic", "it lost its nerve"),
    ("invalid-ir", "it left invalid IR"),
    ("stale-handle", "opcode"),
    ("foreign-handle", "set_operand"),
    ("made-up-handle", "name"),
    ("edit-another", "set_"),
];
const FATAL: [(&str, &str); 7] = [
    ("segfault", "segmentation fault"),
    ("segfault-on-own-thread", "segmentation fault"),
    ("abort", "it aborted"),
    ("overflow-stack", "it overflowed the stack"),
    ("hang", "it did not finish within 2 s"),
    ("exit", "it called `exit`"),
    ("quick-exit", "it called `exit`"),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_module_pass_is_rolled_back_whole,
        threads_that_all_exit_do_not_make_a_success,
        a_crash_while_loading_names_the_library,
        an_exit_outside_a_plain_run_is_a_failure_too,
        what_a_plugin_prints_stays_out_of_the_output,
        a_build_is_not_fooled_by_a_plugin_that_exits_or_prints,
        a_reproducer_holds_the_module_just_before_the_pass,
        reproducers_of_format_one_are_replayed,
    ];
    for (how, reason) in RECOVERABLE {
        trials.push(trial(format!("bad_plugins::stops::{how}"), move || {
            stops_the_run(how, reason)
        }));
        trials.push(trial(
            format!("bad_plugins::is_skipped::{how}"),
            move || is_rolled_back(how, reason),
        ));
    }
    for (how, reason) in FATAL {
        trials.push(trial(format!("bad_plugins::stops::{how}"), move || {
            stops_the_run(how, reason)
        }));
    }
    trials
}

/// Runs the command that a failed run printed.
fn replay(sandbox: &Sandbox, failed: &Finished, more: &str) -> Finished {
    let command = failed
        .stderr
        .lines()
        .find_map(|line| line.split_once("to replay it: "))
        .expect(&failed.stderr)
        .1;
    sandbox
        .program(Path::new("sh"))
        .args(["-c", &format!("{command} {more}")])
        .finish()
}

fn assert_blames(finished: &Finished, reason: &str) {
    let blame = "pass `misbehave` 0.6.6 failed on function `scale`: ";
    let said = finished.stderr.split_once(blame).expect(&finished.stderr).1;
    assert_holds(said.lines().next().unwrap(), &[reason], &[]);
}

fn stops_the_run(how: &str, reason: &str) {
    let sandbox = sandbox_with(&["misbehave"]);
    sandbox.write("out/out.ll", "old");
    // On one thread, a crash on the plugin's own thread has only one suspect.
    let more = match how {
        "hang" => "--timeout 2",
        "segfault-on-own-thread" => "-j 1",
        _ => "",
    };
    let failed = passloom(
        &sandbox,
        &format!("run in.ll -o out/out.ll -p misbehave<how={how};victim=scale> {more}"),
    )
    .fails();
    assert_blames(&failed, reason);
    assert_eq!(
        (sandbox.read("out/out.ll"), entries(&sandbox, "out").len()),
        ("old".into(), 1)
    );

    let replayed = replay(&sandbox, &failed, "");
    assert_eq!(replayed.status, Some(1));
    assert_blames(&replayed, reason);
    assert_eq!(entries(&sandbox, "reproducers").len(), 1);
}

fn is_rolled_back(how: &str, reason: &str) {
    let sandbox = sandbox_with(&["misbehave", "tag_one"]);
    let run = |step: &str| {
        sandbox.write(
            "p.toml",
            format!(
                "step = [{{ pass = 'tag' }}, {{ pass = 'misbehave', {step} }}, {{ pass = 'tag' }}]"
            ),
        );
        passloom(&sandbox, "run in.ll --pipeline p.toml").succeeds()
    };
    let skipped = run(&format!(
        "on-error = 'skip', options = {{ how = '{how}', victim = 'scale' }}"
    ));
    assert_blames(&skipped, reason);
    skipped
        .says("warning: pass")
        .says("changed 3 of 4 functions, failed and was skipped 1 time");
    assert_eq!(
        skipped.text(),
        run("skip = 'scale', options.victim = 'none'").text()
    );
}

fn a_module_pass_is_rolled_back_whole() {
    let sandbox = sandbox_with(&["misbehave"]);
    for how in ["error", "panic", "invalid-ir"] {
        let skipped = passloom(
            &sandbox,
            &format!("run in.ll --on-error skip -p misbehave-module<how={how};victim=scale>"),
        )
        .succeeds();
        assert_holds(
            &skipped
                .says("pass `misbehave-module` 0.6.6 failed: ")
                .text(),
            &["@main"],
            &["touched"],
        );
    }
    sandbox.write(
        "p.toml",
        "step = [{ pass = 'misbehave-module', options.how = 'abort', only = 's*' }]",
    );
    let crashed = passloom(&sandbox, "run in.ll --pipeline p.toml --skip sum").fails();
    replay(&sandbox, &crashed, "").says("pass `misbehave-module` 0.6.6 failed: it aborted");
}

fn threads_that_all_exit_do_not_make_a_success() {
    let sandbox = sandbox_with(&["misbehave"]);
    sandbox.write(
        "in.ll",
        (0..200)
            .map(|index| format!("define void @f{index}() {{\n  ret void\n}}\n"))
            .collect::<String>(),
    );
    for _ in 0..5 {
        passloom(&sandbox, "run in.ll -j 8 -p misbehave<how=exit>")
            .fails()
            .says("it called `exit`")
            .says("to replay it");
    }
}

fn a_crash_while_loading_names_the_library() {
    let sandbox = sandbox_with(&["misbehave", "tag_one"]);
    let run = |passes| {
        passloom(&sandbox, "run in.ll -p")
            .arg(passes)
            .env("CRASH_WHEN_LOADED", "1")
    };
    run("misbehave")
        .fails()
        .says("error: loading `")
        .says("libmisbehave.so` failed: it crashed");
    run("tag").succeeds();
}

fn an_exit_outside_a_plain_run_is_a_failure_too() {
    let sandbox = sandbox_with(&["misbehave"]);
    sandbox.write("again.ll", SAMPLE);
    passloom(&sandbox, "run in.ll again.ll -o out -p misbehave<how=exit>")
        .fails()
        .says("it called `exit`");
    for command in ["run in.ll -p misbehave --plugin", "plugins install"] {
        passloom(&sandbox, command)
            .arg(fixture("misbehave"))
            .env("EXIT_WHEN_LOADED", "1")
            .fails()
            .says("error: loading `")
            .says("it called `exit`");
    }
    assert_eq!(
        entries(&sandbox, "data/passloom/plugins"),
        ["libmisbehave.so"]
    );
}

fn what_a_plugin_prints_stays_out_of_the_output() {
    let sandbox = sandbox_with(&["misbehave"]);
    let done = passloom(&sandbox, "run in.ll -p misbehave<how=print>").succeeds();
    assert_holds(&done.says("noise").text(), &["touched:"], &["noise"]);
}

fn a_build_is_not_fooled_by_a_plugin_that_exits_or_prints() -> Outcome {
    let (sandbox, clang) = (
        sandbox_with(&["misbehave"]),
        llvm::tool("clang", llvm::NEWEST)?,
    );
    sandbox.write("a.c", "int scale(int x) { return 2 * x; }");
    let compile = |how, output| {
        passloom(&sandbox, &format!("cc --passes misbehave<how={how}>"))
            .arg(clang.path())
            .args(["-S", "a.c", "-o", output])
    };
    assert_blames(&compile("exit", "a.s").fails(), "it called `exit`");
    assert!(!sandbox.path("a.s").exists());
    let done = compile("print", "-").succeeds();
    assert_holds(&done.says("noise").text(), &["scale:"], &["noise"]);
    Ok(())
}

fn a_reproducer_holds_the_module_just_before_the_pass() {
    let sandbox = sandbox_with(&["tag_one", "probes"]);
    let library = sandbox.write("built.so", std::fs::read(fixture("misbehave")).unwrap());
    let failed = passloom(&sandbox, "run in.ll --plugin built.so -p tag,talk,misbehave<victim=scale> --seed 18446744073709551615").fails();
    let folder = format!("reproducers/{}", entries(&sandbox, "reproducers")[0]);
    let module = sandbox.read(&format!("{folder}/input.ll"));
    assert_holds(&module, &["%scaled.one = add", "@number"], &["touched"]);
    assert_holds(
        &sandbox.read(&format!("{folder}/reproducer.toml")),
        &["format = 1\n", "version = \"0.6.6\"", "sha256", "seed = -1"],
        &[],
    );

    std::fs::write(
        &library,
        [std::fs::read(&library).unwrap(), vec![0]].concat(),
    )
    .unwrap();
    replay(&sandbox, &failed, "")
        .says("is not the build of misbehave 0.6.6 that failed")
        .says("it gave up");
    std::fs::remove_file(library).unwrap();
    replay(
        &sandbox,
        &failed,
        &format!("--plugin '{}'", fixture("misbehave").display()),
    )
    .says("it gave up");
}

/// The format is frozen, so this text must never need an edit.
fn reproducers_of_format_one_are_replayed() {
    let sandbox = sandbox_with(&["misbehave"]);
    let record = r#"format = 1
passloom = "1.0.0"
failure = "pass `misbehave` 0.6.6 failed on function `scale`: it gave up"
llvm-version = 22
seed = 0
ignore-optnone = false
verify-each = false
verify-analyses = false
timeout = 60.0
plugin-dirs = []

[[plugin]]
name = "misbehave"
version = "0.6.6"
sha256 = "00"
path = "/gone/libmisbehave.so"
"#;
    sandbox.write("old/reproducer.toml", record);
    sandbox.write("old/input.ll", SAMPLE);
    sandbox.write(
        "old/pipeline.toml",
        "[[step]]\npass = \"misbehave\"\nonly = [\"scale\"]\n",
    );
    assert_blames(&passloom(&sandbox, "replay old").fails(), "it gave up");
    sandbox.write("old/input.ll", "");
    passloom(&sandbox, "replay old")
        .succeeds()
        .says("did not fail this time");
    sandbox.write(
        "old/reproducer.toml",
        record.replace("format = 1", "format = 2"),
    );
    passloom(&sandbox, "replay old")
        .fails()
        .says("this reproducer has format 2");
}
