//! Write LLVM IR passes for passloom in safe Rust.
