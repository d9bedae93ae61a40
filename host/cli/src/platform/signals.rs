//! Turns signals into events on an ordinary thread.
//!
//! A handler may do next to nothing, so it only writes a record to a pipe. The thread at the other
//! end may allocate, lock and print.

use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicI32, Ordering};

use libc::c_int;

/// Something that ends the process.
pub enum Event {
    /// The user or the system asked it to stop, with this signal.
    Interrupted(c_int),
}

static PIPE: AtomicI32 = AtomicI32::new(-1);

/// Calls `react` on a thread of its own at the first event.
pub fn watch(react: fn(Event) -> !) -> io::Result<()> {
    let (mut reader, writer) = io::pipe()?;
    PIPE.store(writer.into_raw_fd(), Ordering::SeqCst);
    std::thread::Builder::new()
        .name("rescue".into())
        .spawn(move || {
            let mut record = [0];
            reader.read_exact(&mut record).expect("the pipe stays open");
            react(Event::Interrupted(record[0].into()))
        })?;
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler only writes to a pipe.
        unsafe { libc::signal(signal, on_interrupt as *const () as usize) };
    }
    Ok(())
}

/// Makes a thread ready for signals.
pub fn prepare_thread(_stack_size: usize) {}

/// Ends the process.
pub fn exit(status: u8) -> ! {
    std::process::exit(status.into())
}

/// Ends the process as `signal` would have, so that its parent sees the cause.
pub fn die_of(signal: c_int) -> ! {
    // SAFETY: these calls take no pointers.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        libc::_exit(128 + signal)
    }
}

extern "C" fn on_interrupt(signal: c_int) {
    // SAFETY: the byte is live for the call.
    unsafe {
        libc::write(
            PIPE.load(Ordering::SeqCst),
            [signal as u8].as_ptr().cast(),
            1,
        )
    };
}
