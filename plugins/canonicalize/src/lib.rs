//! The passes that make a front end's raw output usable, with no LLVM installed.
//!
//! A front end keeps variables on the stack, where no loop pass can see them. `mem2reg` turns them
//! into values, `loop_simplify` and `lcssa` give loops their usual shape, and `dce` clears up.

mod dce;
mod lcssa;
mod loop_simplify;
mod mem2reg;
