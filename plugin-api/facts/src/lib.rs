//! Wide integers, ranges, known bits and capture sets.
