//! Errors and warnings as people see them: `file:line:column: error: ...` above the source line.

use std::fmt::{self, Display};
use std::io::{IsTerminal, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use passloom_pipeline::{Location, Mistake};

/// How much of a long line is shown on each side of the place, in bytes.
const WINDOW: usize = 60;
/// Messages quote the input, which can be of any size.
const LONGEST_MESSAGE_LINE: usize = 2000;

/// One error or warning.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    is_error: bool,
    message: String,
    excerpt: Option<Box<Excerpt>>,
    notes: Vec<String>,
    help: Option<String>,
}

/// A place in a file, with the part of its line that is shown.
#[derive(Clone, Debug)]
struct Excerpt {
    file: String,
    line: usize,
    column: usize,
    text: String,
    marked: Range<usize>,
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn say(line: impl Display) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Whether what goes to standard error is coloured.
pub fn uses_colour() -> bool {
    std::io::stderr().is_terminal() && wants_colour()
}

/// Whether the user takes colour on a terminal.
pub fn wants_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

/// `text` with its control characters escaped, so that it cannot act on a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\t' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// `count` and a noun whose plural takes an s.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Diagnostic {
    /// An error. Lines of `message` after the first are shown below it as they are.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            is_error: true,
            message: message.into(),
            excerpt: None,
            notes: Vec::new(),
            help: None,
        }
    }

    /// A warning.
    pub fn warning(message: impl Into<String>) -> Self {
        Self {
            is_error: false,
            ..Self::error(message)
        }
    }

    /// Places the diagnostic at `span` of `source`, which is the text of `file`.
    pub fn at(mut self, file: &str, source: &[u8], span: Range<usize>) -> Self {
        let excerpt = Excerpt::new(file, source, span);
        let is_invisible = |character: &char| {
            !character.is_ascii()
                && (character.is_whitespace() || "\u{200b}\u{feff}".contains(*character))
        };
        if let Some(character) = excerpt.text.chars().find(is_invisible) {
            self.notes.push(format!(
                "this line has U+{:04X}, which only looks like a space",
                u32::from(character)
            ));
        }
        self.excerpt = Some(Box::new(excerpt));
        self
    }

    /// Adds a fact that explains it.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says what to do about it.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Asks whether another name was meant, if there is one.
    pub fn suggest(mut self, meant: Option<&str>) -> Self {
        self.help = meant
            .map(|meant| format!("did you mean `{meant}`?"))
            .or(self.help);
        self
    }

    /// Writes it to standard error.
    pub fn show(&self) {
        say(self.render(&if uses_colour() {
            Renderer::styled()
        } else {
            Renderer::plain()
        }));
    }

    fn render(&self, renderer: &Renderer) -> String {
        let (level, word) = if self.is_error {
            (Level::ERROR, "error")
        } else {
            (Level::WARNING, "warning")
        };
        let heading = self.excerpt.as_ref().map_or(word.to_owned(), |excerpt| {
            format!(
                "{}:{}:{}: {word}",
                printable(&excerpt.file),
                excerpt.line,
                excerpt.column
            )
        });
        let title = level
            .with_name(heading)
            .secondary_title(shown(&self.message));
        let snippet = self.excerpt.iter().map(|excerpt| {
            Snippet::source(&excerpt.text)
                .line_start(excerpt.line)
                .fold(false)
                .annotation(AnnotationKind::Primary.span(excerpt.marked.clone()))
        });
        let group = Group::with_title(title)
            .elements(snippet)
            .elements(
                self.notes
                    .iter()
                    .map(|note| Level::NOTE.message(shown(note))),
            )
            .elements(
                self.help
                    .iter()
                    .map(|help| Level::HELP.message(shown(help))),
            );
        renderer.clone().term_width(4 * WINDOW).render(&[group])
    }
}

impl From<Mistake> for Diagnostic {
    fn from(mistake: Mistake) -> Self {
        let diagnostic = Self {
            notes: mistake.notes,
            help: mistake.help,
            ..Self::error(mistake.message)
        };
        match mistake.location {
            Some(Location { source, range }) => {
                diagnostic.at(&source.name, source.text.as_bytes(), range)
            }
            None => diagnostic,
        }
    }
}

/// The message and its help, with no excerpt: for a line of a longer report.
impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(excerpt) = &self.excerpt {
            write!(
                formatter,
                "{}:{}:{}: ",
                excerpt.file, excerpt.line, excerpt.column
            )?;
        }
        formatter.write_str(&self.message)?;
        self.notes
            .iter()
            .chain(&self.help)
            .try_for_each(|more| write!(formatter, "; {more}"))
    }
}

fn shown(message: &str) -> String {
    let lines = message.lines().map(|line| {
        let kept = &line[..line.floor_char_boundary(LONGEST_MESSAGE_LINE)];
        printable(kept) + if kept.len() < line.len() { "..." } else { "" }
    });
    lines.collect::<Vec<_>>().join("\n")
}

impl Excerpt {
    fn new(file: &str, source: &[u8], span: Range<usize>) -> Self {
        let mut start = span.start.min(source.len());
        if start == source.len() {
            // The end of the file is shown after its last word, not on an empty line.
            start = source.trim_ascii_end().len();
        }
        let line_start = memchr::memrchr(b'\n', &source[..start]).map_or(0, |end| end + 1);
        let before = &source[line_start..start];
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        let rest = &source[start..];
        let rest = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        let is_character_start = |byte: &u8| byte & 0xc0 != 0x80;
        let boundary = |text: &[u8], offset: usize| {
            let offset = offset.min(text.len());
            offset
                + text[offset..]
                    .iter()
                    .take(3)
                    .take_while(|byte| !is_character_start(byte))
                    .count()
        };
        let cut_before = boundary(before, before.len().saturating_sub(WINDOW));
        let marked_end = boundary(rest, span.end.saturating_sub(span.start).min(WINDOW));
        let cut_after = boundary(rest, marked_end + WINDOW);

        let mut text = if cut_before > 0 {
            "...".to_owned()
        } else {
            String::new()
        };
        let mut append = |bytes: &[u8]| {
            text += &printable(&String::from_utf8_lossy(bytes));
            text.len()
        };
        let marked = append(&before[cut_before..])..append(&rest[..marked_end]);
        append(&rest[marked_end..cut_after]);
        append(if cut_after < rest.len() { b"..." } else { b"" });
        Self {
            file: file.to_owned(),
            line: memchr::memchr_iter(b'\n', &source[..line_start]).count() + 1,
            column: before.iter().copied().filter(is_character_start).count() + 1,
            text,
            marked,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(source: &[u8], span: Range<usize>) -> String {
        Diagnostic::error("bad")
            .at("a.ll", source, span)
            .render(&Renderer::plain())
    }

    #[test]
    fn a_huge_line_is_cut_but_keeps_its_column() {
        let source = format!("first\n{}HERE{}", "é".repeat(100_000), "y".repeat(100_000));
        let start = source.find("HERE").unwrap();
        let shown = rendered(source.as_bytes(), start..start + 4);
        assert!(shown.starts_with("a.ll:2:100001: error: bad\n"), "{shown}");
        assert!(shown.contains("éHEREy") && shown.len() < 400, "{shown}");
    }

    #[test]
    fn a_no_break_space_is_pointed_out() {
        assert!(rendered("br\u{a0}i1".as_bytes(), 2..3).contains("this line has U+00A0"));
    }

    #[test]
    fn any_span_of_any_bytes_is_shown_without_control_characters() {
        let source = b"\xef\xbb\xbfa\xff\x80\xc3\xa9\t\x1b[0m\r\n\n\xe2\x82\n";
        for start in 0..source.len() + 2 {
            for end in start..source.len() + 2 {
                let shown = rendered(source, start..end);
                assert!(
                    shown.starts_with("a.ll:") && !shown.contains('\x1b'),
                    "{shown}"
                );
            }
        }
    }
}
