//! `verify`, `print` and `roundtrip`, bitcode, and how mistakes in a module are shown.

use std::os::unix::fs::symlink;

use passloom_tests::{Outcome, Sandbox, Trial, llvm, trials};

use crate::common::{SAMPLE, assert_holds, entries, formatted_sample, passloom, sandbox_with};

pub fn trials() -> Vec<Trial> {
    trials![
        a_syntax_error_shows_its_line,
        a_verifier_error_shows_its_function_and_line,
        an_analysis_is_printed_for_a_function,
        bitcode_goes_through_the_tools_of_its_release,
        clang_stands_in_for_the_bitcode_tools,
        a_missing_tool_names_its_package,
        damaged_bitcode_is_refused,
        bitcode_of_several_modules_is_refused,
        the_round_trip_checks_a_folder,
    ]
}

fn a_syntax_error_shows_its_line() {
    let sandbox = sandbox_with(&[]);
    sandbox.write("bad.ll", SAMPLE.replace("mul i32", "mull i32"));
    passloom(&sandbox, "verify bad.ll")
        .fails()
        .says("bad.ll:26:12: error: ")
        .says("26 |   %twice = mull i32 %x, 2");
    passloom(&sandbox, "verify in.ll").succeeds().silently();
}

fn a_verifier_error_shows_its_function_and_line() {
    let sandbox = sandbox_with(&[]);
    sandbox.write("bad.ll", SAMPLE.replace("mul i32 %x", "mul i32 %scaled"));
    for command in ["verify bad.ll", "fmt bad.ll", "run bad.ll --passes="] {
        passloom(&sandbox, command)
            .fails()
            .says("bad.ll:26:3: error: in function `scale`")
            .says("26 |   %twice = mul");
    }
}

fn an_analysis_is_printed_for_a_function() {
    let sandbox = sandbox_with(&[]);
    let tree = passloom(
        &sandbox,
        "print dominators in.ll --json --function @sum --function mesh::step",
    )
    .succeeds()
    .json();
    let expected = serde_json::json!({
        "sum": { "%entry": null, "%loop": "%entry", "%done": "%loop" },
        "_ZN4mesh4stepEi": { "%entry": null },
    });
    assert_eq!(tree, expected);
    passloom(&sandbox, "print loops in.ll --function scael")
        .fails()
        .says("did you mean `scale`?");
    passloom(&sandbox, "print dominator in.ll")
        .exits_with(2)
        .says("dominators");
}

fn bitcode_goes_through_the_tools_of_its_release() -> Outcome {
    let module = "define i8 @f(i8* %p) {\n  %v = load i8, i8* %p\n  ret i8 %v\n}\n";
    for (release, pointer) in [(14, "i8* %p"), (16, "ptr %p"), (22, "ptr %p")] {
        let sandbox = Sandbox::new();
        let bitcode = llvm::tool("llvm-as", release)?
            .process()
            .input(module.replace("i8* %p", pointer))
            .succeeds()
            .stdout;
        sandbox.write("misnamed.ll", &bitcode);
        assert_holds(
            &passloom(&sandbox, "fmt misnamed.ll")
                .succeeds()
                .silently()
                .text(),
            &[pointer],
            &[],
        );

        passloom(&sandbox, "run misnamed.ll --passes= -o out.bc").succeeds();
        let written = std::fs::read(sandbox.path("out.bc")).unwrap();
        assert_eq!(
            passloom(&sandbox, "fmt - --emit bitcode")
                .input(&bitcode)
                .succeeds()
                .stdout,
            written
        );
        assert!(written.starts_with(b"BC"));
        assert_holds(&llvm::printed(release, &written)?, &[pointer], &[]);
    }
    Ok(())
}

fn clang_stands_in_for_the_bitcode_tools() -> Outcome {
    let sandbox = sandbox_with(&[]);
    let triple = "target triple = \"aarch64-unknown-linux-gnu\"";
    sandbox.write("in.ll", format!("{triple}\n{SAMPLE}"));
    sandbox.write("tools/empty", "");
    symlink(
        llvm::tool("clang", llvm::NEWEST)?.path(),
        sandbox.path("tools/clang"),
    )
    .unwrap();
    passloom(&sandbox, "fmt in.ll -o out.bc")
        .env("PATH", sandbox.path("tools"))
        .succeeds();
    let text = passloom(&sandbox, "fmt out.bc --llvm-dir tools")
        .env("PATH", "")
        .succeeds()
        .text();
    assert_holds(&text, &[triple, "%same = or i32 %stepped, 0"], &[]);
    Ok(())
}

fn a_missing_tool_names_its_package() -> Outcome {
    let sandbox = sandbox_with(&[]);
    let without_llvm = |line| passloom(&sandbox, line).env("PATH", "").fails();
    without_llvm("fmt in.ll -o out.bc --llvm-version 19")
        .says("`llvm-as` of LLVM 19")
        .says("package `llvm-19`");
    without_llvm("run in.ll -p llvm(dce)")
        .says("`opt` of LLVM 22")
        .says("package `llvm-22`");
    sandbox.write(
        "in.bc",
        llvm::tool("llvm-as", 16)?
            .process()
            .input(SAMPLE)
            .succeeds()
            .stdout,
    );
    without_llvm("verify in.bc")
        .says("`llvm-dis` of LLVM 16")
        .says("package `llvm-16`");
    Ok(())
}

fn damaged_bitcode_is_refused() -> Outcome {
    let bitcode = llvm::tool("llvm-as", llvm::NEWEST)?
        .process()
        .input(SAMPLE)
        .succeeds()
        .stdout;
    for length in [4, 40, bitcode.len() / 2] {
        passloom(&Sandbox::new(), "verify -")
            .input(&bitcode[..length])
            .fails()
            .says("cannot read the bitcode in `<stdin>`");
    }
    Ok(())
}

fn bitcode_of_several_modules_is_refused() -> Outcome {
    let bitcode = llvm::tool("clang", llvm::NEWEST)?
        .process()
        .args("-xc++ - -c -o - -flto=thin -fwhole-program-vtables -fvisibility=hidden".split(' '))
        .input("struct A { virtual int f(); };\nint A::f() { return 1; }")
        .succeeds()
        .stdout;
    let sandbox = Sandbox::new();
    passloom(&sandbox, "verify -")
        .input(bitcode)
        .fails()
        .says("it holds 2 modules");
    assert_eq!(entries(&sandbox, ""), [""; 0]);
    Ok(())
}

fn the_round_trip_checks_a_folder() -> Outcome {
    llvm::tool("opt", llvm::NEWEST)?;
    let sandbox = sandbox_with(&[]);
    sandbox.write("deep/er/again.ll", formatted_sample(&sandbox));
    sandbox.write("deep/invalid.ll", "nonsense");
    passloom(&sandbox, "roundtrip . --llvm-version 22")
        .succeeds()
        .says("2 of 2 modules kept their meaning; LLVM 22 refused 1 more");

    // An `opt` that only copies its input shows our print to differ from the text as typed.
    sandbox.write("typed/one.ll", "@g = global   i8 0\n");
    let opt = sandbox.write("typed/script", "#!/bin/sh\nexec cat\n");
    sandbox
        .program("install".as_ref())
        .arg(opt)
        .arg("opt-22")
        .succeeds();
    let differs = passloom(&sandbox, "roundtrip typed --llvm-dir .").exits_with(1);
    assert_holds(
        &differs.text(),
        &["typed/one.ll: `@g = global   i8 0` became"],
        &[],
    );
    Ok(())
}
