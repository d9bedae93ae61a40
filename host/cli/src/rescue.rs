//! What happens when the process is about to die.

use crate::platform::{self, Event};
use crate::temporary;

/// Starts the thread that cleans up.
pub fn start() -> std::io::Result<()> {
    platform::watch(|Event::Interrupted(signal)| {
        temporary::remove_all();
        platform::die_of(signal)
    })
}
