//! The host that is calling on this thread. Handles reach it from here, so that they need no
//! context argument.

use std::cell::Cell;

use passloom_abi::Caller;

thread_local! {
    static CURRENT: Cell<Option<Caller>> = const { Cell::new(None) };
}

/// The way to call the host. A call that it refuses unwinds to the end of the pass.
///
/// # Panics
/// If the host is not calling the plugin on this thread.
#[inline]
#[track_caller]
pub(crate) fn host() -> Caller {
    match try_host() {
        Some(caller) => caller,
        None => outside_a_pass(),
    }
}

/// Like [`host`], for what may also happen outside a pass.
#[inline]
pub(crate) fn try_host() -> Option<Caller> {
    CURRENT.get()
}

/// Makes `caller` the host of this thread while `work` runs. Calls may nest.
pub(crate) fn with_host<R>(caller: Caller, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Caller>);

    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }

    let _restore = Restore(CURRENT.replace(Some(caller)));
    work()
}

#[cold]
#[track_caller]
fn outside_a_pass() -> ! {
    panic!("the IR can be used only while a pass runs, and only on the thread that runs it")
}
