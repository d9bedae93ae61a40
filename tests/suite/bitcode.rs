//! Bitcode is read and written with none of LLVM's tools, and LLVM takes it for the same module.

use std::os::unix::fs::symlink;

use passloom_tests::{Outcome, Process, Sandbox, Skipped, Trial, llvm, trials};

use crate::common::{SAMPLE, assert_holds, entries, passloom, sandbox_with};

const C_PLUS_PLUS: &str = include_str!("../dialects/sample.cpp");
const PROGRAM: &str = "int printf(const char *, ...);\n\
    int main() { int sum = 0; for (int i = 0; i < 5; i++) sum += i; printf(\"%d\\n\", sum); }";

pub fn trials() -> Vec<Trial> {
    trials![
        the_language_keeps_its_meaning,
        what_each_clang_writes_keeps_its_meaning,
        older_spellings_in_text_keep_their_meaning,
        lookalikes_stay_as_they_are,
        apple_targets_get_a_wrapper,
        linkers_and_archivers_take_the_output,
        a_summary_stays_only_while_it_is_true,
        what_is_unknown_goes_through_the_tools_or_is_named,
        damaged_bitcode_is_refused_with_its_offset,
        bitcode_of_several_modules_is_refused,
    ]
}

fn without_llvm(sandbox: &Sandbox, line: &str) -> Process {
    passloom(sandbox, line).env("PATH", "")
}

fn converted(module: &[u8], options: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let run = without_llvm(&sandbox, &format!("fmt - {options}"));
    run.input(module).succeeds().silently().stdout
}

fn assembled(release: u32, text: &str) -> Result<Vec<u8>, Skipped> {
    let run = llvm::tool("llvm-as", release)?.process();
    Ok(run.input(text).succeeds().stdout)
}

fn compiled(release: u32, options: &str, source: &str) -> Result<Vec<u8>, Skipped> {
    let clang = llvm::tool("clang", release)?.process();
    let run = clang.args(options.split(' ')).args(["-", "-c", "-o", "-"]);
    Ok(run.input(source).succeeds().stdout)
}

fn assert_same_meaning(release: u32, expected: &[u8], actual: &[u8]) -> Outcome {
    let [expected, actual] = [
        llvm::printed(release, expected)?,
        llvm::printed(release, actual)?,
    ];
    let meaning = |line: &str| line.split("; preds = ").next().map(str::to_owned);
    let mut pairs = expected.lines().zip(actual.lines());
    assert_eq!(pairs.find(|(old, new)| meaning(old) != meaning(new)), None);
    assert_eq!(expected.lines().count(), actual.lines().count());
    Ok(())
}

/// From bitcode to text, from bitcode to bitcode, and from text to bitcode.
fn makes_each_trip(release: u32, bitcode: &[u8]) -> Outcome {
    let text = converted(bitcode, "--emit text");
    let stated = format!("--emit bitcode --llvm-version {release}");
    assert_same_meaning(release, bitcode, &text)?;
    for written in [
        converted(bitcode, "--emit bitcode"),
        converted(&text, &stated),
    ] {
        assert!(written.starts_with(b"BC"));
        assert_same_meaning(release, bitcode, &written)?;
    }
    Ok(())
}

fn the_language_keeps_its_meaning() -> Outcome {
    for (release, text) in [
        (22, include_str!("../syntax/language.ll")),
        (22, include_str!("../syntax/debug-info.ll")),
        (14, include_str!("../syntax/typed.ll")),
    ] {
        let bitcode = llvm::tool("opt", release)?.process().input(text);
        makes_each_trip(release, &bitcode.succeeds().stdout)?;
    }
    Ok(())
}

fn what_each_clang_writes_keeps_its_meaning() -> Outcome {
    for release in [14, 16, 19, 22, llvm::CLANG_ONLY] {
        let options = "-xc++ -g -O1 -emit-llvm --target=x86_64-unknown-linux-gnu";
        makes_each_trip(release, &compiled(release, options, C_PLUS_PLUS)?)?;
    }
    Ok(())
}

/// LLVM's parser fills in or translates each of these, and its bitcode reader does not.
fn older_spellings_in_text_keep_their_meaning() -> Outcome {
    let text = r#"
source_filename = "a"
@signed = global ptr ptrauth (ptr @f, i32 1)
@spread = global <2 x ptr> splat (ptr @f)
define <vscale x 2 x ptr> @f(ptr nocapture %p) readonly vscale_range(2) nounwind !dbg !3 {
  %slot = alloca i64
  %v = load i32, ptr %p
  ret <vscale x 2 x ptr> splat (ptr @f)
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: 12, file: !2)
!2 = !DIFile(filename: "a", directory: "")
!3 = distinct !DISubprogram(isLocal: true, flags: DIFlagPrototyped | DIFlagArtificial, unit: !1)
"#;
    let written = converted(text.as_bytes(), "--emit bitcode --llvm-version 22");
    assert_same_meaning(22, text.as_bytes(), &written)
}

/// An attribute that is not the variable's alignment, and a shuffle that LLVM does not print as `splat`.
fn lookalikes_stay_as_they_are() -> Outcome {
    let text = r#"
source_filename = "a"
@v = external global i16 #0
define <vscale x 4 x i1> @f() {
  ret <vscale x 4 x i1> shufflevector (
    <vscale x 4 x i1> insertelement (<vscale x 4 x i1> zeroinitializer, i1 true, i32 0),
    <vscale x 4 x i1> zeroinitializer, <vscale x 4 x i32> zeroinitializer)
}
attributes #0 = { align=16 }
"#;
    makes_each_trip(22, &assembled(22, text)?)
}

fn apple_targets_get_a_wrapper() -> Outcome {
    let ours = converted(
        b"target triple = \"x86_64-apple-macosx13\"",
        "--emit bitcode",
    );
    let theirs = assembled(22, "target triple = \"x86_64-apple-macosx13\"")?;
    assert_eq!(
        (&ours[..12], &ours[16..24]),
        (&theirs[..12], &theirs[16..24])
    );
    assert_eq!(ours.len() % 16, 0);
    assert_same_meaning(22, &theirs, &converted(&theirs, "--emit bitcode"))
}

fn linkers_and_archivers_take_the_output() -> Outcome {
    let sandbox = Sandbox::new();
    llvm::tool("ld.lld", 22)?;
    let bitcode = compiled(22, "-xc -g -O1 -emit-llvm", PROGRAM)?;
    let object = sandbox.write("main.o", converted(&bitcode, "--emit bitcode"));
    let (archive, program) = (sandbox.path("main.a"), sandbox.path("main"));
    llvm::tool("llvm-ar", 22)?
        .process()
        .arg("rcs")
        .args([&archive, &object])
        .succeeds();
    let symbols = llvm::tool("llvm-nm", 22)?
        .process()
        .arg("--print-armap")
        .arg(&archive);
    assert_holds(
        &symbols.succeeds().text(),
        &["main in main.o", "T main"],
        &[],
    );
    let clang = llvm::tool("clang", 22)?
        .process()
        .args(["-flto", "-fuse-ld=lld", "-o"]);
    clang.args([&program, &archive]).succeeds();
    assert_eq!(sandbox.program(&program).succeeds().text(), "10\n");
    Ok(())
}

fn a_summary_stays_only_while_it_is_true() -> Outcome {
    let sandbox = sandbox_with(&[]);
    let bitcode = compiled(22, "-xc -Xclang -disable-O0-optnone -flto=thin", PROGRAM)?;
    sandbox.write("in.bc", &bitcode);
    for line in [
        "fmt in.bc --emit bitcode",
        "run -q in.bc -p lcssa --emit bitcode",
        "run -q in.bc -p infer-flags,infer-captures,partial-inline,inline --emit bitcode",
        "run -q in.bc -p code-extractor<regions=cold> --emit bitcode",
    ] {
        assert!(without_llvm(&sandbox, line).succeeds().silently().stdout == bitcode);
    }
    let text = passloom(&sandbox, "fmt in.bc").succeeds().silently().text();
    assert_holds(&text, &["^0 = module:"], &[]);
    without_llvm(&sandbox, "fmt in.bc")
        .succeeds()
        .says("takes `llvm-dis` of LLVM 22");

    sandbox.write("in.ll", text);
    for input in ["in.bc", "in.ll"] {
        let line = format!("run -q {input} -p mem2reg --emit bitcode");
        let run = passloom(&sandbox, &line).succeeds();
        run.says("its LTO summary is left out")
            .says("opt -module-summary");
        let text = llvm::tool("llvm-dis", 22)?.process().input(&run.stdout);
        assert_holds(&text.succeeds().text(), &["phi i32"], &["^0", "alloca"]);
    }
    Ok(())
}

fn what_is_unknown_goes_through_the_tools_or_is_named() -> Outcome {
    let sandbox = sandbox_with(&[]);
    sandbox.write("new.ll", "declare void @f() telepathic");
    without_llvm(&sandbox, "fmt new.ll -o out.bc --llvm-version 19")
        .fails()
        .says("how bitcode holds the attribute `telepathic`")
        .says("`llvm-as` of LLVM 19")
        .says("package `llvm-19`");

    let triple = "target triple = \"aarch64-unknown-linux-gnu\"";
    sandbox.write("old.bc", assembled(16, &format!("{triple}\n{SAMPLE}"))?);
    without_llvm(&sandbox, "fmt old.bc --llvm-version 22")
        .fails()
        .says("the bitcode of LLVM 16 as that of LLVM 22, at byte ")
        .says("`llvm-dis` of LLVM 22");
    passloom(&sandbox, "verify old.bc --llvm-version 22").succeeds();

    // Clang stands in for both tools.
    sandbox.write("tools/empty", "");
    symlink(llvm::tool("clang", 22)?.path(), sandbox.path("tools/clang")).unwrap();
    let run = without_llvm(&sandbox, "fmt old.bc --llvm-version 22 --llvm-dir tools");
    assert_holds(
        &run.succeeds().text(),
        &[triple, "%same = or i32 %stepped, 0"],
        &[],
    );
    sandbox.write(
        "odd.ll",
        format!("{triple}\ndeclare void @f() #0\nattributes #0 = {{ align=16 }}"),
    );
    without_llvm(&sandbox, "fmt odd.ll -o out.bc --llvm-dir tools").succeeds();
    assert_holds(
        &without_llvm(&sandbox, "fmt out.bc").succeeds().text(),
        &["@f() align 16"],
        &[],
    );
    Ok(())
}

fn damaged_bitcode_is_refused_with_its_offset() {
    let bitcode = converted(SAMPLE.as_bytes(), "--emit bitcode");
    for length in [4, 40, bitcode.len() / 2, bitcode.len() - 4] {
        passloom(&Sandbox::new(), "verify -")
            .input(&bitcode[..length])
            .fails()
            .says("cannot read the bitcode in `<stdin>`")
            .says(", at byte ");
    }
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
