//! The host's side of one call into a plugin: the glue between the table and a safe implementation.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::crossing::zeroed;
use crate::slots::{AllTopics, basics};
use crate::{Context, Crossing, HostApi, Keeper};

/// What the host's side of a slot returns.
pub type SlotResult<T> = Result<T, Misuse>;

/// Why the host refuses a call, as a clause without the name of the pass or of the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misuse(pub String);

/// The first call of a session that went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The name of the slot.
    pub slot: &'static str,
    /// What was wrong.
    pub reason: String,
}

/// A [`Context`] and the `H` that serves calls made with it.
#[repr(C)]
pub struct Session<H> {
    /// First, so that a pointer to it is a pointer to the session.
    context: Context,
    keeper: Keeper,
    failure: Option<Failure>,
    host: H,
}

impl<H> Session<H> {
    /// A session in which every slot works.
    pub fn new(host: H) -> Self
    where
        H: AllTopics,
    {
        Self::with_table(host, const { &HostApi::served_by::<H>() })
    }

    /// A session for setting a pass up, in which only the [`basics`] work.
    pub fn without_module(host: H) -> Self
    where
        H: basics::Host,
    {
        Self::with_table(host, const { &HostApi::basics_served_by::<H>() })
    }

    /// Hands the context to `call_plugin`, then returns its result, the host, and the first failure.
    pub fn run<R>(
        mut self,
        call_plugin: impl FnOnce(*mut Context) -> R,
    ) -> (R, H, Option<Failure>) {
        let result = call_plugin((&raw mut self).cast());
        (result, self.host, self.failure)
    }

    fn with_table(host: H, table: &'static HostApi) -> Self {
        let api = std::ptr::from_ref(table).cast();
        let context = Context {
            api,
            failed: false,
            release_lists: false,
        };
        Self {
            context,
            keeper: Keeper::default(),
            failure: None,
            host,
        }
    }

    /// Serves one call. A panic is caught here because it cannot unwind through the plugin.
    ///
    /// # Safety
    ///
    /// `context` must be the pointer that [`run`](Self::run) is lending on this thread.
    #[inline]
    pub(crate) unsafe fn serve<R: Crossing>(
        context: *mut Context,
        slot: &'static str,
        answer: impl FnOnce(&mut H) -> SlotResult<R>,
    ) -> R::Raw {
        // SAFETY: the pointer is to a whole session, which nothing else uses during the call.
        let session = unsafe { &mut *context.cast::<Self>() };
        if session.failure.is_some() {
            return zeroed::<R>();
        }
        let reason = match catch_unwind(AssertUnwindSafe(|| answer(&mut session.host))) {
            Ok(Ok(result)) => {
                if std::mem::take(&mut session.context.release_lists) {
                    session.keeper.clear();
                }
                return result.lend(&mut session.keeper);
            }
            Ok(Err(Misuse(reason))) => reason,
            Err(payload) => format!("a bug in passloom itself: {}", panic_message(&*payload)),
        };
        session.failure = Some(Failure { slot, reason });
        session.context.failed = true;
        zeroed::<R>()
    }

    /// Refuses a call that needs a module.
    ///
    /// # Safety
    ///
    /// As for [`serve`](Self::serve).
    pub(crate) unsafe fn refuse<R: Crossing>(context: *mut Context, slot: &'static str) -> R::Raw {
        let refusal = |_: &mut H| Err(misuse!("there is no module while a pass is being set up"));
        // SAFETY: the caller's promise is the same.
        unsafe { Self::serve::<R>(context, slot, refusal) }
    }
}

/// The message that a panic was raised with.
pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let owned = || payload.downcast_ref::<String>().map(String::as_str);
    payload
        .downcast_ref::<&str>()
        .copied()
        .or_else(owned)
        .unwrap_or("no message")
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "the call `{}` was refused: {}",
            self.slot, self.reason
        )
    }
}
