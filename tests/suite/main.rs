//! The end-to-end tests. A topic is a module with a `trials` function, listed here.

mod analyses;
mod cases;
mod dialects;
mod syntax;
mod verifier;

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    trials.extend(analyses::trials());
    trials.extend(cases::trials());
    trials.extend(dialects::trials());
    trials.extend(syntax::trials());
    trials.extend(verifier::trials());
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
