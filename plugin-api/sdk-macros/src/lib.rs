//! Macros of the passloom SDK.
