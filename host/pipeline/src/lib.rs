//! Pipeline files, pass lists and version resolution.
//!
//! [`load_pipeline`] and [`parse_pass_list`] read the two forms of a pipeline into one [`model`].
//! Each stage records what is wrong in [`Mistakes`] and carries on with the rest.

mod file;
mod load;
mod mistake;
pub mod model;
mod pass_list;
mod shipped;
mod source;
mod suggest;
mod version;

pub use file::parse_file;
pub use load::{MAX_FILE_SIZE, MAX_INCLUDES, load_pipeline};
pub use mistake::{Mistake, Mistakes};
pub use pass_list::parse_pass_list;
pub use shipped::{SHIPPED_PIPELINES, ShippedPipeline};
pub use source::{Located, Location, Source};
pub use suggest::nearest;
