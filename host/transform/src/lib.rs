//! Edits that are larger than one step of the editor, and that every plugin would otherwise write.
//!
//! What depends on the dialect, on debug info or on the table of attributes lives here rather than
//! in the SDK, so that a plugin that was built long ago gets it right on today's IR.

mod blocks;
mod copy;
mod debug_info;
mod facts;
mod funclet;
mod global_lists;
mod merge;
mod pointers;

pub use blocks::{
    erase_blocks, first_insertion_point, merge_into_predecessor, split_block, split_predecessors,
};
pub use copy::{CopyPlan, Correspondence, copy_blocks};
pub use debug_info::{derive_subprogram, forget_location, line_zero};
pub use facts::{StripPolicy, drop_poison_facts, is_abi_among, set_call_attributes, strip_facts};
pub use funclet::enclosing_funclet;
pub use global_lists::{add_structor, mark_used};
pub use merge::{can_merge, merge_facts};
pub use pointers::{
    cast_constant_pointer, cast_pointer, cast_pointer_at_definition, constant_expression,
};
