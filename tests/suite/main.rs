//! The end-to-end tests. A topic is a module with a `trials` function, listed here.

mod analyses;
mod bad_plugins;
mod cases;
mod common;
mod debugging;
mod dialects;
mod output_files;
mod pipelines;
mod plugin_search;
mod reading;
mod references;
mod scev;
mod sharing;
mod syntax;
mod verifier;
mod versions;

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    trials.extend(analyses::trials());
    trials.extend(cases::trials());
    trials.extend(bad_plugins::trials());
    trials.extend(debugging::trials());
    trials.extend(output_files::trials());
    trials.extend(pipelines::trials());
    trials.extend(plugin_search::trials());
    trials.extend(reading::trials());
    trials.extend(references::trials());
    trials.extend(sharing::trials());
    trials.extend(versions::trials());
    trials.extend(dialects::trials());
    trials.extend(scev::trials());
    trials.extend(syntax::trials());
    trials.extend(verifier::trials());
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
