#[test]
fn ir_files() {
    passloom_sdk::run_file_tests(env!("CARGO_MANIFEST_DIR"));
}
