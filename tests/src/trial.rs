//! Turns functions into tests. A test fails by panicking, and may say that it cannot run here.

use libtest_mimic::{Completion, Trial};

/// Why a test cannot run on this machine.
#[derive(Debug)]
pub struct Skipped(pub String);

/// What a test that needs an outside tool returns.
pub type Outcome = Result<(), Skipped>;

/// What a test function may return: nothing, or an [`Outcome`].
pub trait TestResult {
    /// How the harness reports it.
    fn into_completion(self) -> Completion;
}

/// The tests made of the listed functions, named after them and their module.
#[macro_export]
macro_rules! trials {
    ($($test:ident),* $(,)?) => {{
        let topic = module_path!().split_once("::").map_or("", |(_, topic)| topic);
        vec![$($crate::trial(format!("{topic}::{}", stringify!($test)), $test)),*]
    }};
}

/// The test called `name`.
pub fn trial<R: TestResult>(name: String, test: impl FnOnce() -> R + Send + 'static) -> Trial {
    Trial::ignorable_test(name, || Ok(test().into_completion()))
}

impl TestResult for () {
    fn into_completion(self) -> Completion {
        Completion::Completed
    }
}

impl TestResult for Outcome {
    fn into_completion(self) -> Completion {
        match self {
            Ok(()) => Completion::Completed,
            Err(Skipped(reason)) => Completion::ignored_with(reason),
        }
    }
}
