//! What a running pass was handed, and how it reports what it did.

use crate::{Block, Loop, Value};

codes! {
    /// What a remark tells.
    pub enum RemarkKind {
        /// The pass made a change.
        Passed = 1,
        /// The pass refused a candidate.
        Missed = 2,
        /// The pass found something out.
        Analysis = 3,
        /// Something looks wrong. The user always sees it.
        Warning = 4,
    }

    /// Which edits make the result of an analysis out of date.
    pub enum Dependence {
        /// Those of blocks and the edges between them.
        ControlFlow = 1,
        /// Those that can matter to what the code computes.
        Values = 2,
        /// All, also those of names and debug info.
        Anything = 3,
    }
}

records! {
    /// A message about one place in the program.
    pub struct Remark {
        /// What it tells.
        pub kind: RemarkKind,
        /// A short name for remarks of this sort, by which tools group them.
        pub name: String,
        /// The text for people.
        pub message: String,
        /// The instruction, argument or global that it is about, if any.
        pub value: Option<Value>,
        /// The block that it is about, if it is about no value.
        pub block: Option<Block>,
    }
}

slots! {
    /// The function that a function or loop pass was handed. Null in a module pass.
    fn current_function() -> Option<Value>;
    /// The loop that a loop pass was handed. Null in other passes.
    fn current_loop() -> Option<Loop>;
    /// Whether anybody will read remarks of this kind. If not, a pass need not compose them.
    fn remarks_wanted(kind: RemarkKind) -> bool;
    /// Records a remark, at the source location of what it is about.
    fn remark(remark: Remark);
    /// Adds to the pass's statistic of this name.
    fn statistic_add(name: String, amount: u64);
    /// Whether the step applies to a defined function: `only` and `skip` take it, and it is not
    /// `optnone` or the pass runs on those. A module pass should leave other functions alone.
    /// An analysis may not ask.
    fn is_selected(function: Value) -> bool;
    /// The LLVM release whose spelling the module uses.
    fn llvm_version() -> u32;
    /// A number that depends only on the run's seed, the step, and the function or loop. It may
    /// differ between hosts. An analysis may not ask.
    fn random_seed() -> u64;
    /// Appends to a file that the host writes once the run has succeeded. What different functions
    /// append comes out in function order. The path is relative, and has no `..`.
    fn append_to_side_file(path: String, bytes: Vec<u8>);
    /// The result of the analysis that some plugin defines under this name: for a defined
    /// function, or for the module if that is null. The host runs it unless it is cached, and drops
    /// its remarks, statistics and side files. The asking plugin's own analysis comes first.
    fn analysis_result(name: String, function: Option<Value>) -> Vec<u8>;
    /// Gives the result of the analysis that is running.
    fn set_analysis_result(result: Vec<u8>, depends_on: Dependence);
    /// A number that stands for a value in the result of an analysis, where a handle would expire.
    /// It needs all 64 bits, has no order, and is good for one run.
    fn value_token(value: Value) -> u64;
    /// The value that a token stands for, which may have been erased.
    fn value_from_token(token: u64) -> Value;
    /// Like `value_token`, for a block.
    fn block_token(block: Block) -> u64;
    /// The block that a token stands for, which may have been erased.
    fn block_from_token(token: u64) -> Block;
}
