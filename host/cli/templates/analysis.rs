use passloom_sdk::prelude::*;

/// How many edges a function has. Any plugin can ask for this by name.
#[analysis(name = "@NAME@-edges", depends_on = ControlFlow)]
fn edges(function: Function) -> usize {
    function.blocks().into_iter().map(|block| block.successors().len()).sum()
}

#[options]
struct Options {
    /// Say nothing of functions with fewer edges.
    #[default(1)]
    min_edges: usize,
}

/// Reports how many edges each function has.
#[pass(name = "@NAME@")]
fn run(function: Function, options: &Options) -> Result {
    let edges: usize = function.analysis("@NAME@-edges")?;
    if edges >= options.min_edges {
        remark!(Analysis, "Edges", function, "{function} has {edges} edges");
        count_by("edges", edges);
    }
    Ok(())
}
