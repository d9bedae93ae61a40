//! What is done through the user's own LLVM: bitcode, and stock passes.

pub mod bitcode;
mod bitstream;
mod stock_passes;
mod tool;

use std::path::PathBuf;

use clap::Args;
use passloom_ir::Dialect;

pub use bitstream::is_bitcode;
pub use stock_passes::StockPasses;
pub use tool::Tool;

/// Which LLVM a command works with.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "LLVM")]
pub struct LlvmOptions {
    /// The LLVM release that the module is for, 14 to 22 [default: detected]
    #[arg(long, value_name = "N", value_parser = parse_release)]
    pub llvm_version: Option<u32>,

    /// The folder of opt, llvm-dis and llvm-as [default: the module's release, from PATH]
    #[arg(long, value_name = "DIR", env = "PASSLOOM_LLVM_DIR")]
    pub llvm_dir: Option<PathBuf>,
}

fn parse_release(text: &str) -> Result<u32, String> {
    let known = Dialect::VERSIONS;
    let release = text.parse().ok().filter(|release| known.contains(release));
    release.ok_or_else(|| {
        format!(
            "expected a release from {} to {}",
            known.start(),
            known.end()
        )
    })
}
