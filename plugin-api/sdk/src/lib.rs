//! Write LLVM IR passes for passloom in safe Rust.

mod context;
mod handles;

pub use handles::*;
