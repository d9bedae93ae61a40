//! The plugin's side of a call: finds the slot, and turns a refusal into an unwind.

use std::ptr::NonNull;

use crate::crossing::zeroed;
use crate::{Context, Crossing};

/// Makes calls with one [`Context`]. It has a safe method for every slot.
///
/// When the host refuses a call the pass has failed for good, so the method unwinds with
/// [`CallRefused`] instead of returning a `Result` that nobody could act on.
#[derive(Clone, Copy)]
pub struct Caller(NonNull<Context>);

/// The payload of the unwind that follows a refused call. The host already knows the reason.
pub struct CallRefused;

impl Caller {
    /// # Safety
    ///
    /// `context` must come from the host, and the caller must not be used after the call that
    /// received it returns.
    pub unsafe fn new(context: NonNull<Context>) -> Self {
        Self(context)
    }

    /// # Safety
    ///
    /// A table that reaches `offset` must hold an `S` there, and `invoke` must return what it does.
    #[inline]
    pub(crate) unsafe fn call<S: Copy, R: Crossing>(
        self,
        offset: usize,
        name: &'static str,
        invoke: impl FnOnce(S, *mut Context) -> R::Raw,
    ) -> R {
        let context = self.0.as_ptr();
        // SAFETY: the context is live by the contract of `new`. Its table starts with its size, and
        // is read no further than that, because an older host's is shorter than `HostApi`.
        unsafe {
            let table = (*context).api;
            if offset + size_of::<S>() > table.cast::<usize>().read() {
                missing_slot(name);
            }
            let mut raw = invoke(table.byte_add(offset).cast::<S>().read(), context);
            if (*context).failed {
                unwind_unless_unwinding();
                raw = zeroed::<R>();
            }
            let result = R::receive(raw);
            (*context).release_lists = true;
            result.unwrap_or_else(|reason| malformed_answer(name, &reason.0))
        }
    }
}

/// A second unwind, from a destructor that makes calls, would end the process.
#[cold]
fn unwind_unless_unwinding() {
    if !std::thread::panicking() {
        std::panic::resume_unwind(Box::new(CallRefused));
    }
}

#[cold]
fn missing_slot(name: &str) -> ! {
    panic!("this passloom is too old to have the call `{name}`")
}

#[cold]
fn malformed_answer(name: &str, reason: &str) -> ! {
    panic!("the answer to the call `{name}` is malformed: {reason}")
}
