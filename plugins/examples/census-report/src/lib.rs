//! A pass that consumes the analysis of the example `opcode-census`. The two share no code: only
//! the name of the analysis, and the shape of its result.

use std::collections::BTreeMap;

use passloom_sdk::prelude::*;

#[options]
struct Options {
    /// The side file that gets a line for each function and opcode.
    #[default("census.tsv")]
    file: String,
}

/// Writes how many instructions of each opcode every function has.
#[pass]
fn census_report(function: Function, options: &Options) -> Result {
    let census: BTreeMap<String, usize> = function.analysis("opcode-census")?;
    for (opcode, number) in census {
        append_to_side_file(
            &options.file,
            format!("{}\t{opcode}\t{number}\n", function.name().escape_debug()),
        );
        count_by(&opcode, number);
    }
    Ok(())
}
