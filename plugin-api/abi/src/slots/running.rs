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
}
