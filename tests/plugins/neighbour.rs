//! A second plugin, which profits from what another has asked for or offers.

use passloom_sdk::prelude::*;

/// Asks for the dominator tree.
#[pass(plugin = "neighbour")]
fn ask_again(function: Function) {
    count_by("children", function.entry().dominator_children().len());
}

/// Asks for an analysis of another plugin.
#[pass(plugin = "neighbour")]
fn count_blocks(function: Function) -> Result {
    count_by("blocks", function.analysis("block-count")?);
    Ok(())
}
