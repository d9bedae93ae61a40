//! Analyses of pointers: what they point into, whether it can be read, and where they escape to.

mod address;
mod alias;
mod captures;
mod dereferenceable;
mod interference;
mod objects;

use std::sync::Arc;

use passloom_ir::{Inst, Value};

pub(crate) use address::{GepStep, gep_steps, returned_argument};

pub use alias::{Aliasing, Region};
pub use captures::CaptureReport;

use crate::{Loop, Memo};

#[derive(Default)]
pub(crate) struct Cache {
    captures: Memo<Value, CaptureReport>,
    aliases: Memo<(Region, Region), Aliasing>,
    /// The first instructions of each loop that may change memory.
    writers: Memo<Loop, Arc<[Inst]>>,
    extents: Memo<(Value, Option<Inst>), Option<dereferenceable::Extent>>,
}
