//! `passloom fmt`

use std::path::PathBuf;

use crate::error::Result;
use crate::input::{LlvmOptions, load_for_good};
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The module, as text or bitcode; `-` is standard input
    input: PathBuf,

    /// Where the module goes [default: standard output]
    #[arg(
        short,
        long,
        value_name = "FILE",
        default_value = "-",
        hide_default_value = true
    )]
    output: PathBuf,

    #[command(flatten)]
    llvm: LlvmOptions,
}

impl Arguments {
    pub fn run(self) -> Result {
        let module = load_for_good(&self.input, &self.llvm)?;
        tracing::info!("writing");
        output::stage(&self.output, |sink| passloom_text::write(module, sink))?.commit()
    }
}
