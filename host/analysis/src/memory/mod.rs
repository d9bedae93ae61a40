//! Analyses of pointers: what they point into, whether it can be read, and where they escape to.

mod address;
mod dereferenceable;

use passloom_ir::{Inst, Value};

pub(crate) use address::{GepStep, gep_steps, returned_argument};

use crate::Memo;

#[derive(Default)]
pub(crate) struct Cache {
    extents: Memo<(Value, Option<Inst>), Option<dereferenceable::Extent>>,
}
