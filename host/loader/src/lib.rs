//! Finds, checks and loads plugins, and serves their calls.
