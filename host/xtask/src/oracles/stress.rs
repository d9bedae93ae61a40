//! What the passes make of `llvm-stress`'s functions must be valid.

use super::Check;
use super::pipeline::Pipeline;
use crate::Result;

pub const BATCH: usize = 20;

/// Checks `count` functions, joined in one module.
pub fn check(check: &mut Check, count: usize) -> Result {
    let mut module = String::new();
    for _ in 0..count {
        let seed = format!("-seed={}", check.random.u32(..1 << 31));
        let size = format!("-size={}", check.random.u32(20..300));
        let text = String::from_utf8(
            check
                .job
                .run_unrecorded(&["llvm-stress-22", &seed, &size])?
                .stdout,
        )?;
        let start = text
            .find("\ndefine ")
            .ok_or("llvm-stress wrote no function")?;
        module += &text[start..];
    }
    check.job.write("before.ll", &module)?;
    Pipeline::shuffled(&mut check.random)
        .extracting_blocks_of(&module, &mut check.random)
        .run(check, "before.ll", "after.ll")?;
    check
        .job
        .run(&["opt-22", "-passes=verify", "-disable-output", "after.ll"])?;
    check.count("functions verified", count as u64);
    Ok(())
}
