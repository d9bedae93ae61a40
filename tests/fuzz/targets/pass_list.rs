//! No `--passes` or `--set` text panics, and every mistake is at a real place in it.
#![no_main]

use passloom_pipeline::{Mistakes, Source, parse_override, parse_pass_list};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (source, mut mistakes) = (Source::new("--passes", text), Mistakes::default());
    parse_pass_list(&source, &mut mistakes);
    parse_override(&source, &mut mistakes);
    for location in mistakes.into_result(()).err().into_iter().flatten().filter_map(|mistake| mistake.location) {
        assert!(location.source.text.get(location.range).is_some());
    }
});
