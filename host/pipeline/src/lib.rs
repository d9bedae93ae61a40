//! Pipeline files, pass lists and version resolution.
