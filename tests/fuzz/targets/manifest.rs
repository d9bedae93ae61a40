//! No bytes make the manifest reader panic, as a section of notes or as a whole library.
#![no_main]

use passloom_loader::{Manifest, read_manifest};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Manifest::parse(bytes);
    let path = std::env::temp_dir().join(format!("passloom-fuzz-{}.so", std::process::id()));
    std::fs::write(&path, bytes).unwrap();
    let _ = read_manifest(&path);
    std::fs::remove_file(path).unwrap();
});
