//! The stable boundary between passloom and its plugins.
