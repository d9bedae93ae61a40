use passloom_sdk::prelude::*;

#[options]
struct Options {
    /// The most instructions that a small function has.
    #[default(10)]
    max_size: usize,
}

/// Asks for small functions to be inlined.
#[pass(name = "@NAME@")]
fn run(module: Module, options: &Options) {
    for function in module.selected_functions() {
        if function.instructions().len() <= options.max_size && !function.has_attribute("noinline") {
            remark!(Passed, "Hinted", function, "{function} is small");
            function.attributes().add("inlinehint");
            count("hinted");
        }
    }
}
