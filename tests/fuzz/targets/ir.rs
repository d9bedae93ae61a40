//! No text makes the parser or verifier panic, and what they accept prints to text that they accept.
#![no_main]

use passloom_text::{ParseOptions, parse, print};
use passloom_verify::{Severity, verify_module};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let module = match parse(text, &ParseOptions::default()) {
        Ok(module) => module,
        Err(error) => return assert!(error.span.start <= error.span.end && error.span.end <= text.len()),
    };
    if verify_module(&module).iter().all(|problem| problem.severity != Severity::Error) {
        let printed = print(&module).concat();
        if let Err(error) = parse(&printed, &ParseOptions::default()) {
            panic!("{}, in:\n{}", error.message, String::from_utf8_lossy(&printed));
        }
    }
});
