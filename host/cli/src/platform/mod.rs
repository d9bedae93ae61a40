//! All that depends on the operating system. Only Unix is implemented.

#![allow(
    unsafe_code,
    reason = "signals and descriptors are the plugin boundary's other half"
)]

#[cfg(not(unix))]
compile_error!("passloom runs only on Unix");

mod signals;
mod streams;

pub use signals::{Event, die_of, exit, prepare_thread, watch};
pub use streams::{names_open_file, names_standard_output, standard_output};
