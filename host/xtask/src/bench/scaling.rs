//! How time and memory grow when the input is ten times as large, in three ways.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::timing::alternate;
use super::{Bench, corpus};
use crate::Result;
use crate::release::output_of;

const PASSES: [&str; 11] = [
    "mem2reg",
    "dce",
    "loop-simplify",
    "lcssa",
    "attribute-stripper",
    "strip-attributes",
    "reduction-shrink",
    "infer-flags",
    "infer-captures",
    "code-extractor",
    "partial-inline",
];

/// One step of a long function: a branch to speculate, a slot to promote and a call.
const DIAMOND: &str = "
b#:
  %x# = load i32, ptr %slot
  %c# = icmp ult i32 %x#, %n
  br i1 %c#, label %t#, label %j#
t#:
  %y# = mul i32 %x#, 3
  br label %j#
j#:
  %z# = phi i32 [ %x#, %b# ], [ %y#, %t# ]
  store i32 %z#, ptr %slot
  call void @look(ptr nonnull %p)
  br label %b+";

/// One of many loops: a counter, a byte sum and an invariant, with no preheader or exit of its own.
const LOOP: &str = "
b#:
  %x# = load i32, ptr %slot
  %c# = icmp sgt i32 %x#, 0
  br i1 %c#, label %l#, label %j#
l#:
  %i# = phi i32 [ 0, %b# ], [ %next#, %l# ]
  %sum# = phi i32 [ 0, %b# ], [ %low#, %l# ]
  %same# = mul i32 %x#, %n
  %wide# = add i32 %sum#, %same#
  %low# = and i32 %wide#, 255
  %next# = add i32 %i#, 1
  %more# = icmp slt i32 %next#, %x#
  br i1 %more#, label %l#, label %j#
j#:
  %z# = phi i32 [ 0, %b# ], [ %low#, %l# ]
  store i32 %z#, ptr %slot
  br label %b+";

pub(super) fn measure(bench: &Bench) -> Result {
    let sqlite = corpus::module(&bench.folder, "sqlite")?;
    let generated = |name: &str, step: &str, count: usize| -> Result<[PathBuf; 2]> {
        let [small, large] = [count, 10 * count]
            .map(|count| (bench.folder.join(format!("{name}{count}.ll")), count));
        [&small, &large]
            .into_iter()
            .try_for_each(|(path, count)| write_function(path, step, *count))?;
        Ok([small.0, large.0])
    };
    let pairs = [
        [sqlite.clone(), ten_copies(&bench.folder, &sqlite)?],
        generated("long", DIAMOND, 3000)?,
        generated("loops", LOOP, 1000)?,
    ];
    println!(
        "| Pass | Ten copies of SQLite | 3,000 branches to 30,000 | 1,000 loops to 10,000 |\n|---|---|---|---|"
    );
    for pass in PASSES {
        print!("| {pass} |");
        for pair in &pairs {
            let [small, large] = alternate(
                bench.runs,
                pair.each_ref()
                    .map(|module| vec![bench.ours(&["run", "--passes", pass], module, "ll")]),
            )?;
            print!(
                " {:.1}, {:.1} |",
                large.seconds / small.seconds,
                large.megabytes / small.megabytes
            );
        }
        println!();
    }
    Ok(())
}

fn write_function(path: &Path, step: &str, count: usize) -> Result {
    let mut file = BufWriter::new(File::create(path)?);
    write!(
        file,
        "declare void @look(ptr captures(none))\ndefine i32 @f(i32 %n, ptr %p) {{\n  %slot = alloca i32\n  store i32 %n, ptr %slot\n  br label %b0"
    )?;
    for index in 0..count {
        file.write_all(
            step.replace('#', &index.to_string())
                .replace('+', &(index + 1).to_string())
                .as_bytes(),
        )?;
    }
    writeln!(
        file,
        "\nb{count}:\n  %result = load i32, ptr %slot\n  ret i32 %result\n}}"
    )?;
    Ok(file.flush()?)
}

/// Links ten copies of a module, in each of which all that it defines has another name. It streams,
/// because a child's peak memory starts from this process's own.
fn ten_copies(folder: &Path, module: &Path) -> Result<PathBuf> {
    let path = folder.join("ten-copies.ll");
    if path.exists() {
        return Ok(path);
    }
    let lines = || {
        File::open(module).map(|file| BufReader::new(file).lines().map_while(std::io::Result::ok))
    };
    let name_length = |text: &str| {
        text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"._$".contains(letter))
            .unwrap_or(text.len())
    };
    let definitions = lines()?.filter(|line| {
        line.starts_with("define") || (line.starts_with('@') && !line.contains("= external"))
    });
    let defined: HashSet<String> = definitions
        .filter_map(|line| {
            line.split('@')
                .nth(1)
                .map(|rest| rest[..name_length(rest)].to_owned())
        })
        .collect();
    let mut link = Command::new("llvm-link-22");
    let copies: Vec<PathBuf> = (0..10)
        .map(|copy| folder.join(format!("copy{copy}.ll")))
        .collect();
    for (copy, path) in copies.iter().enumerate() {
        let mut file = BufWriter::new(File::create(path)?);
        for line in lines()? {
            let (code, string) = line.split_at(line.find(" c\"").unwrap_or(line.len()));
            let rename = |(index, part): (usize, &str)| match index > 0
                && defined.contains(&part[..name_length(part)])
            {
                true => format!("copy{copy}.{part}"),
                false => part.to_owned(),
            };
            writeln!(
                file,
                "{}{string}",
                code.split('@')
                    .enumerate()
                    .map(rename)
                    .collect::<Vec<_>>()
                    .join("@")
            )?;
        }
        file.flush()?;
    }
    output_of(link.args(&copies).args(["-S", "-o"]).arg(&path))?;
    copies.iter().try_for_each(fs::remove_file)?;
    Ok(path)
}
