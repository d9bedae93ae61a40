//! Schedules passes, and rolls back the ones that fail.
