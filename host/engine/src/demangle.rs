//! The source-level names of C++ and Rust symbols.

use cpp_demangle::{DemangleOptions, Symbol};

/// The name that the source gave a symbol, if the symbol is mangled.
pub fn demangle(name: &[u8]) -> Option<String> {
    demangled_forms(name).into_iter().next()
}

/// The full demangled name, then the one that people type: without parameters or result.
pub(crate) fn demangled_forms(name: &[u8]) -> Vec<String> {
    if !name.starts_with(b"_Z") && !name.starts_with(b"_R") && !name.starts_with(b"__Z") {
        return Vec::new();
    }
    // A legacy Rust symbol is a valid C++ one too, and is told apart by the hash at its end.
    if let Some(rust) = str::from_utf8(name)
        .ok()
        .and_then(|name| rustc_demangle::try_demangle(name).ok())
    {
        return vec![format!("{rust:#}")];
    }
    let Ok(symbol) = Symbol::new(name) else {
        return Vec::new();
    };
    [
        DemangleOptions::new(),
        DemangleOptions::new().no_params().no_return_type(),
    ]
    .iter()
    .filter_map(|options| symbol.demangle_with_options(options).ok())
    .collect()
}
