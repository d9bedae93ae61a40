//! Seeing what passes do, and finding the one that did harm.

use passloom_tests::{Outcome, Sandbox, Trial, llvm, trials};
use serde_json::{Value, json};

use crate::common::{SAMPLE, assert_holds, entries, formatted_sample, passloom, sandbox_with};

/// A name that is markup, shell syntax, a glob and a terminal's escape sequence.
const AWKWARD_NAME: &str = "</script><img src=x> '\"$(touch made)`*[\u{1b}[0m\n: #";

pub fn trials() -> Vec<Trial> {
    trials![
        functions_are_printed_around_a_pass,
        changes_are_printed_as_diffs,
        times_and_the_trace_cover_every_application,
        remarks_warnings_logs_and_side_files_arrive,
        llvm_reads_the_remarks,
        the_report_holds_each_change,
        awkward_names_stay_text,
        awkward_names_stay_text_in_printouts,
        awkward_names_stay_text_in_yaml,
        the_limit_stops_after_that_many_applications,
        bisect_finds_the_pass_and_the_function,
        bisect_explains_a_test_that_cannot_tell,
        bisect_takes_a_hang_for_a_failure,
    ]
}

fn json_in(text: &str) -> Value {
    serde_json::from_str(text).expect("it is JSON")
}

fn data_of_report(page: &str) -> Value {
    let script = page.split_once("type=\"application/json\">").unwrap().1;
    json_in(script.split_once("</script>").unwrap().0)
}

fn functions_are_printed_around_a_pass() {
    let sandbox = sandbox_with(&["tag_one", "probes"]);
    let done = passloom(
        &sandbox,
        "run in.ll -p tag,add-flag --print-before tag --print-after add-flag --focus scale",
    )
    .succeeds();
    let present = [
        "; `scale` before tag 1.0.0 (application 2)",
        "%scaled = add i32",
        "; `scale` after add-flag",
        "%scaled.one = add nsw",
    ];
    assert_holds(&done.stderr, &present, &["@sum", "%scaled.one = add i32"]);
    passloom(&sandbox, "run in.ll -p tag --print-after tga")
        .exits_with(2)
        .says("did you mean `tag`?");
}

fn changes_are_printed_as_diffs() {
    let sandbox = sandbox_with(&["probes"]);
    let done = passloom(
        &sandbox,
        "run in.ll -p add-flag,ask-dominators,miscompile-module --print-changed -q",
    )
    .succeeds();
    let present = [
        "-  %scaled = add i32 %twice, 2\n",
        "+  %scaled = add nsw i32 %twice, 2\n",
        "; `sum` changed by miscompile-module",
    ];
    assert_holds(&done.stderr, &present, &["ask-dominators", "`main`"]);
}

fn times_and_the_trace_cover_every_application() {
    let sandbox = sandbox_with(&["probes"]);
    let done = passloom(&sandbox, "run in.ll -q -p ask-dominators,miscompile-module --time-passes --trace t.json --verify-each").succeeds();
    done.says("  ask-dominators 1.0.0\n")
        .says("  miscompile-module 1.0.0\n")
        .says("  dominators\n");
    let trace = json_in(&sandbox.read("t.json"));
    let spans = trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == "X");
    let functions: Value = spans
        .map(|event| event["args"]["function"].clone())
        .collect();
    assert_eq!(
        functions,
        json!(["sum", "scale", "_ZN4mesh4stepEi", "main", null])
    );
}

fn remarks_warnings_logs_and_side_files_arrive() {
    let sandbox = sandbox_with(&["probes"]);
    let warning = "warning: in `main`: this is the start [talk/Main]\n";
    assert_eq!(
        passloom(&sandbox, "run in.ll -p talk -q --side-dir side")
            .succeeds()
            .stderr,
        warning
    );
    assert_eq!(
        sandbox.read("side/notes/functions.txt"),
        "sum\nscale\n_ZN4mesh4stepEi\nmain\n"
    );

    let done = passloom(
        &sandbox,
        "run in.ll -p talk --remarks --remarks-file r.json",
    )
    .env("PASSLOOM_LOG", "plugin=info")
    .succeeds();
    let present = [
        "passed: in `mesh::step(int)`: it's before %stepped [talk/Loaded]",
        "missed: in `sum`",
        "visiting scale",
    ];
    assert_holds(&done.stderr, &present, &["parsing"]);
    let expected = json!({ "kind": "passed", "pass": "talk", "version": "1.0.0", "name": "Loaded", "function": "sum", "location": null, "message": "it's before %more" });
    assert_eq!(json_in(&sandbox.read("r.json"))[0], expected);
    passloom(&sandbox, "run in.ll -p talk -v")
        .succeeds()
        .says("parsing in.ll")
        .says("visiting scale");
}

fn llvm_reads_the_remarks() -> Outcome {
    let tool = llvm::tool("llvm-remarkutil", llvm::NEWEST)?;
    let sandbox = sandbox_with(&["probes"]);
    let source = "int f(int x) __asm__(\"it's: {a} #b\");\nint f(int x) {\n  return x + 1;\n}\nint main(void) { return 0; }";
    let clang = llvm::tool("clang", llvm::NEWEST)?
        .process()
        .args("-O1 -g -S -emit-llvm -xc - -o -".split(' '));
    sandbox.write("in.ll", clang.input(source).succeeds().stdout);
    passloom(&sandbox, "run in.ll -p talk --remarks-file r.yaml").succeeds();
    let binary = tool
        .process()
        .arg("yaml2bitstream")
        .arg(sandbox.path("r.yaml"))
        .arg("-o")
        .arg(sandbox.path("r.bitstream"));
    binary.succeeds().silently();
    let reread = tool
        .process()
        .arg("bitstream2yaml")
        .arg(sandbox.path("r.bitstream"))
        .succeeds()
        .text();
    assert_holds(
        &reread,
        &[
            "--- !Passed",
            "--- !Missed",
            "--- !Failure",
            "Line: 3, Column: 12",
            "s: {a} #b",
        ],
        &[],
    );
    Ok(())
}

fn the_report_holds_each_change() {
    let sandbox = sandbox_with(&["tag_one", "probes"]);
    passloom(&sandbox, "run in.ll -p tag,add-flag --report r.html").succeeds();
    let page = sandbox.read("r.html");
    assert_holds(&page, &[], &["http:", "https:", " src="]);
    let data = data_of_report(&page);
    assert_eq!(
        (
            &data["steps"][0]["statistics"],
            &data["steps"][1]["changed"]
        ),
        (&json!({ "tagged": 4 }), &json!(3))
    );
    let function = &data["functions"][2];
    assert_eq!(function["demangled"], "mesh::step(int)");
    assert_holds(
        function["events"][0]["before"].as_str().unwrap(),
        &["%stepped = add"],
        &[],
    );
    assert_eq!(
        function["events"][1]["edits"][0][2],
        json!(["  %stepped.one = add nsw i32 %x, 4"])
    );
}

fn sandbox_with_awkward_name() -> Sandbox {
    let sandbox = sandbox_with(&["probes", "misbehave"]);
    let escaped: String = AWKWARD_NAME
        .bytes()
        .map(|byte| format!("\\{byte:02X}"))
        .collect();
    sandbox.write(
        "in.ll",
        SAMPLE.replace("@scale", &format!("@\"{escaped}\"")),
    );
    sandbox
}

fn awkward_names_stay_text() {
    let sandbox = sandbox_with_awkward_name();
    let line = "run in.ll -p talk --remarks --print-changed --print-after all --report r.html --remarks-file r.json --trace t.json";
    assert_holds(
        &passloom(&sandbox, line).succeeds().stderr,
        &[],
        &["\u{1b}", "\n: #"],
    );
    assert_holds(&sandbox.read("r.html"), &[], &["<img"]);
    assert_eq!(
        data_of_report(&sandbox.read("r.html"))["functions"][1]["name"],
        AWKWARD_NAME
    );
    assert_eq!(
        json_in(&sandbox.read("r.json"))[3]["function"],
        AWKWARD_NAME
    );
    json_in(&sandbox.read("t.json"));

    let failed = passloom(
        &sandbox,
        "run in.ll -p misbehave --skip sum --reproducer-dir",
    )
    .arg("it's $(touch made)")
    .fails();
    let command = failed.stderr.split_once("to replay it: ").unwrap().1;
    let replayed = sandbox.program("sh".as_ref()).args(["-c", command]).fails();
    assert_eq!(replayed.stderr.lines().next(), failed.stderr.lines().next());
    assert!(!sandbox.path("made").exists());
}

fn awkward_names_stay_text_in_printouts() {
    let sandbox = sandbox_with_awkward_name();
    let graph = passloom(&sandbox, "print cfg in.ll --json")
        .succeeds()
        .json();
    assert!(graph.get(AWKWARD_NAME).is_some(), "{graph}");
    for line in [
        "print cfg in.ll",
        "print cfg in.ll --dot",
        "print call-graph in.ll --dot",
    ] {
        let text = passloom(&sandbox, line).succeeds().text();
        assert_holds(&text, &["touch made"], &["\u{1b}", "\n: #", "'\"$("]);
    }
}

fn awkward_names_stay_text_in_yaml() -> Outcome {
    let tool = llvm::tool("llvm-remarkutil", llvm::NEWEST)?;
    let sandbox = sandbox_with_awkward_name();
    passloom(&sandbox, "run in.ll -p talk --remarks-file r.yaml").succeeds();
    let convert = |line: &str| {
        sandbox
            .program(tool.path())
            .args(line.split(' '))
            .succeeds()
    };
    convert("yaml2bitstream r.yaml -o r.bitstream");
    assert_holds(
        &convert("bitstream2yaml r.bitstream").text(),
        &["</script><img src=x>", ": #"],
        &["\u{1b}"],
    );
    Ok(())
}

fn the_limit_stops_after_that_many_applications() {
    let sandbox = sandbox_with(&["tag_one", "probes"]);
    let limited = |limit| {
        passloom(&sandbox, "run in.ll -p tag,add-flag --bisect-limit")
            .arg(limit)
            .succeeds()
    };
    assert_eq!(limited("0").text(), formatted_sample(&sandbox));
    let five = limited("5");
    five.says("made 5 of 8 applications; the last was add-flag 1.0.0 on function `sum`");
    assert_holds(
        &five.text(),
        &["%more.one = add nsw", "%scaled.one = add i32"],
        &[],
    );
}

fn bisect(sandbox: &Sandbox, line: &str, test: &str) -> passloom_tests::Process {
    std::fs::create_dir_all(sandbox.path("tmp")).unwrap();
    passloom(sandbox, &format!("bisect in.ll {line} -- sh -c"))
        .arg(test)
        .env("TMPDIR", sandbox.path("tmp"))
}

fn bisect_finds_the_pass_and_the_function() -> Outcome {
    let test = format!(
        "test \"$('{}' '{{}}')\" = '4950 42 7'",
        llvm::tool("lli", llvm::NEWEST)?.path().display()
    );
    let sandbox = sandbox_with(&["tag_one", "probes"]);
    for (pass, number) in [("miscompile", 10), ("miscompile-module", 9)] {
        let found = bisect(
            &sandbox,
            &format!("-p tag,split-entry,{pass}<victim=scale>,tag --keep kept"),
            &test,
        )
        .succeeds();
        assert_eq!(
            found.text(),
            format!(
                "the test first fails after application {number}: {pass} 1.0.0 on function `scale`\n"
            )
        );
        found.says("= sub i32 %twice, 2");
        assert_holds(&sandbox.read("kept/good.ll"), &[], &[" sub "]);
        assert_holds(&sandbox.read("kept/bad.ll"), &[" sub "], &[]);
    }
    assert_eq!(entries(&sandbox, "tmp"), [""; 0]);
    Ok(())
}

fn bisect_explains_a_test_that_cannot_tell() {
    let sandbox = sandbox_with(&["tag_one"]);
    bisect(&sandbox, "-p tag", "true")
        .fails()
        .says("nothing to find");
    bisect(&sandbox, "-p tag", "false")
        .fails()
        .says("even when no pass runs");
    passloom(&sandbox, "bisect in.ll -p tag -- ./absent")
        .fails()
        .says("cannot run `./absent`");
}

fn bisect_takes_a_hang_for_a_failure() {
    let sandbox = sandbox_with(&["tag_one"]);
    let found = bisect(
        &sandbox,
        "-p tag --only scale --test-timeout 3",
        "! grep -q scaled.one $0 || sleep 1000",
    )
    .succeeds();
    assert_holds(&found.text(), &["on function `scale`"], &[]);
}
