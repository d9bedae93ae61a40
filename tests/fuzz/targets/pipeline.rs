//! No pipeline file panics, and every mistake is at a real place in it. Includes are not followed.
#![no_main]

use passloom_pipeline::{Mistakes, Source, parse_file};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut mistakes = Mistakes::default();
    parse_file(&Source::new("fuzz.toml", text), &mut mistakes);
    for location in mistakes.into_result(()).err().into_iter().flatten().filter_map(|mistake| mistake.location) {
        assert!(location.source.text.get(location.range).is_some());
    }
});
