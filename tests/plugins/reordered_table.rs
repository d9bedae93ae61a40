//! See `other_table.rs`.

mod other_table;
