//! Checks that a module is valid LLVM IR.
