//! What `reduction-shrink` and `infer-flags` do to the run time of small loops.
//!
//! ```text
//! C -> clang, no passes -> passloom: mem2reg, dce [, the pass] -> clang -O2 -> driver.c
//! ```

use crate::Result;
use crate::oracles::job::{Job, Subject, target_folder};

const SUITES: [(&str, &str); 2] = [
    ("reduction-shrink", include_str!("reductions.c")),
    ("infer-flags", include_str!("wrapping.c")),
];

/// Times each kernel with and without its pass, and prints a table for each pass.
pub fn run(subject: Subject) -> Result {
    let subject = subject.prepared()?;
    for (pass, source) in SUITES {
        let mut job = Job::new(target_folder().join("kernels").join(pass))?;
        job.write("kernels.c", source)?;
        job.write("driver.c", include_str!("driver.c"))?;
        job.run(&words(
            "clang-22 -w -O2 -fwrapv -Xclang -disable-llvm-passes -S -emit-llvm kernels.c",
        ))?;
        let without = compile(&mut job, &subject, "without", "mem2reg,dce")?;
        let with = compile(&mut job, &subject, "with", &format!("mem2reg,dce,{pass}"))?;
        let names = without
            .module
            .split("@kernel_")
            .skip(1)
            .filter_map(|rest| rest.split('(').next());
        job.write(
            "kernels.h",
            names
                .map(|name| format!("KERNEL({name})\n"))
                .collect::<String>(),
        )?;
        job.run(&words("clang-22 -O2 driver.c without.s with.s -o driver"))?;

        println!(
            "| Kernel | `{pass}` changes | Without (ns) | With (ns) | Speed-up |\n|---|---|---:|---:|---:|"
        );
        for line in String::from_utf8(job.run(&["./driver"])?.stdout)?.lines() {
            let [name, before, after] = words(line)[..] else {
                return Err(format!("the driver printed `{line}`").into());
            };
            let (before, after): (f64, f64) = (before.parse()?, after.parse()?);
            let change = if without.definition(name) == with.definition(name) {
                "nothing"
            } else if without.instructions(name) == with.instructions(name) {
                "only the IR"
            } else {
                "the machine code"
            };
            println!(
                "| {} | {change} | {before:.0} | {after:.0} | {:.2} |",
                name.replace('_', " "),
                before / after
            );
        }
        println!();
        job.keep()?;
    }
    Ok(())
}

/// The kernels after passloom, and after `clang -O2`.
struct Variant {
    module: String,
    assembly: String,
}

/// Writes `VARIANT.s`, in which the kernels' names start with `VARIANT_`.
fn compile(job: &mut Job, subject: &Subject, variant: &str, passes: &str) -> Result<Variant> {
    let (module_file, assembly_file) = (format!("{variant}.ll"), format!("{variant}.s"));
    job.run(&subject.command(&["kernels.ll", "--passes", passes, "-o", &module_file]))?;
    // With loops aligned alike, the same code takes the same time.
    job.run(&words(&format!(
        "clang-22 -O2 -S -falign-loops=64 -mllvm -align-all-functions=6 {module_file}"
    )))?;
    let assembly = job.read(&assembly_file)?;
    job.write(
        &assembly_file,
        assembly.replace("kernel_", &format!("{variant}_")),
    )?;
    Ok(Variant {
        module: job.read(&module_file)?,
        assembly,
    })
}

impl Variant {
    fn definition(&self, kernel: &str) -> Option<&str> {
        self.module
            .split_once(&format!("@kernel_{kernel}("))?
            .1
            .split("\n}")
            .next()
    }

    fn instructions(&self, kernel: &str) -> Option<Vec<&str>> {
        let body = self
            .assembly
            .split_once(&format!("\nkernel_{kernel}:"))?
            .1
            .split(".Lfunc_end")
            .next()?;
        Some(
            body.lines()
                .filter_map(|line| line.split('#').next())
                .map(str::trim)
                .collect(),
        )
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}
