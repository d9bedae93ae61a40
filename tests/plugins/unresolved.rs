//! A plugin that needs a symbol which nothing defines.

#![allow(unsafe_code, reason = "only a foreign function can be missing")]

use passloom_sdk::prelude::*;

unsafe extern "C" {
    safe fn defined_nowhere();
}

/// Calls it.
#[pass(plugin = "unresolved")]
fn unresolved(_: Function) {
    defined_nowhere();
}
