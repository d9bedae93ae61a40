//! The `passloom` command.

fn main() {}
