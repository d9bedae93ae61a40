//! Prints IR around passes, on standard error.

use passloom_engine::{Application, FunctionText};

use crate::diagnostic::{printable, say, uses_colour};
use crate::difference;

/// Prints the difference that an application made to each of `texts`.
pub fn print_changes(application: &Application, texts: &[&FunctionText]) {
    for text in texts.iter().filter(|text| text.differs()) {
        let hunks = difference::unified(&text.before, &text.after, uses_colour());
        say(format_args!(
            "{}\n{hunks}",
            heading("changed by", application, &text.name)
        ));
    }
}

/// Prints each named text that is not empty. `when` is "before" or "after".
pub(super) fn print_whole<'a>(
    when: &str,
    application: &Application,
    texts: impl Iterator<Item = (&'a str, &'a str)>,
) {
    for (name, text) in texts.filter(|(_, text)| !text.is_empty()) {
        say(format_args!(
            "{}\n{}\n",
            heading(when, application, name),
            text.trim_matches('\n')
        ));
    }
}

/// It is a comment, so that a printed function can be pasted into a module.
fn heading(when: &str, application: &Application, name: &str) -> String {
    printable(&format!(
        "; `{name}` {when} {} (application {})",
        application.step.info(),
        application.number
    ))
}
