//! The syntax that `captures(...)` and `memory(...)` share: `word, label: word, ...`.

use std::fmt;

/// What is wrong with the text inside an attribute's parentheses, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    offset: usize,
    message: String,
    unknown_word: bool,
}

impl ParseError {
    /// The byte offset of the mistake in the text that was parsed.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Whether the mistake is a word that is not known here, but may be to a later LLVM.
    pub fn is_unknown_word(&self) -> bool {
        self.unknown_word
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}

/// One entry of the comma-separated list.
pub(crate) struct Entry<'text> {
    pub label: Option<Word<'text>>,
    pub value: Word<'text>,
}

/// A keyword, which is empty where one is missing.
#[derive(Clone, Copy)]
pub(crate) struct Word<'text> {
    text: &'text [u8],
    offset: usize,
}

impl Word<'_> {
    /// What the word means according to `table`, whose entries are each a `kind`.
    pub fn look_up<T: Copy>(self, kind: &str, table: &[(&str, T)]) -> Result<T, ParseError> {
        if let Some(&(_, meaning)) = table.iter().find(|(name, _)| name.as_bytes() == self.text) {
            return Ok(meaning);
        }
        let names: Vec<String> = table.iter().map(|(name, _)| format!("`{name}`")).collect();
        let names = names.join(", ");
        if self.text.is_empty() {
            return Err(self.error(format!("missing {kind}; expected one of {names}")));
        }
        let word = self.text.escape_ascii();
        let error = self.error(format!("unknown {kind} `{word}`; expected one of {names}"));
        Err(ParseError {
            unknown_word: true,
            ..error
        })
    }

    /// An error that points at this word.
    pub fn error(self, message: impl Into<String>) -> ParseError {
        ParseError {
            offset: self.offset,
            message: message.into(),
            unknown_word: false,
        }
    }
}

/// Hands each entry to `visit`, in order. There is always at least one.
pub(crate) fn for_each_entry(
    text: &[u8],
    mut visit: impl FnMut(Entry<'_>) -> Result<(), ParseError>,
) -> Result<(), ParseError> {
    let mut cursor = Cursor { text, offset: 0 };
    loop {
        let first = cursor.word();
        visit(if cursor.eat(b':') {
            Entry {
                label: Some(first),
                value: cursor.word(),
            }
        } else {
            Entry {
                label: None,
                value: first,
            }
        })?;
        if !cursor.eat(b',') {
            break;
        }
    }
    if cursor.offset < text.len() {
        Err(cursor.word().error("expected `,` or `)`"))
    } else {
        Ok(())
    }
}

struct Cursor<'text> {
    text: &'text [u8],
    offset: usize,
}

impl<'text> Cursor<'text> {
    fn word(&mut self) -> Word<'text> {
        self.skip_blanks();
        let offset = self.offset;
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        Word {
            text: &self.text[offset..self.offset],
            offset,
        }
    }

    fn eat(&mut self, punctuation: u8) -> bool {
        self.skip_blanks();
        let found = self.text.get(self.offset) == Some(&punctuation);
        self.offset += usize::from(found);
        found
    }

    /// Skips white space and both kinds of comment.
    fn skip_blanks(&mut self) {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace());
            match &self.text[self.offset..] {
                [b';', ..] => self.skip_while(|byte| byte != b'\n' && byte != b'\r'),
                [b'/', b'*', rest @ ..] => match rest.windows(2).position(|pair| pair == b"*/") {
                    Some(length) => self.offset += length + 4,
                    None => return,
                },
                _ => return,
            }
        }
    }

    fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) {
        self.offset += self.text[self.offset..]
            .iter()
            .take_while(|&&byte| skipped(byte))
            .count();
    }
}
