//! The shared analyses, and the manager that caches them.
