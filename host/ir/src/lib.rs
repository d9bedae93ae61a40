//! LLVM IR in memory, and the editor that changes it.
