//! Adds nsw and nuw to loop recurrences that cannot wrap.
