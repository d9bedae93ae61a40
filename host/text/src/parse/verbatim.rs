//! Text that is kept and printed back without being understood.
//!
//! Whatever it holds, the printed module must split into the same items as the one that was read.

use std::borrow::Cow;

use super::Parsed;
use super::cursor::{Cursor, error, unescape};
use super::scan::starts_item;
use crate::print::Output;

impl<'s> Cursor<'s> {
    /// Takes one token of any kind, and spells it on one line.
    pub fn kept_token(&mut self) -> Parsed<Cow<'s, [u8]>> {
        let token = self.any_token()?;
        match memchr::memchr(b'"', token) {
            Some(quote) if token.contains(&b'\n') => {
                let mut text = token[..quote].to_vec();
                text.quoted(&unescape(&token[quote + 1..token.len() - 1]));
                Ok(Cow::Owned(text))
            }
            _ => Ok(Cow::Borrowed(token)),
        }
    }

    /// The text inside the parentheses that open here, without comments and with standard spacing.
    pub fn parenthesized_text(&mut self) -> Parsed<Vec<u8>> {
        let open = self.position;
        let unclosed = || error(open..open + 1, "this `(` is never closed");
        self.expect(b'(')?;
        let (mut text, mut depth) = (Vec::new(), 1usize);
        loop {
            match self.peek() {
                b'(' => depth += 1,
                b')' => depth -= 1,
                0 => return Err(unclosed()),
                _ => {}
            }
            let token = self.kept_token()?;
            match (text.last(), token[0]) {
                _ if depth == 0 => return Ok(text),
                _ if starts_item(&token, self) => return Err(unclosed()),
                (Some(b',' | b':'), _) => text.push(b' '),
                (None | Some(b'(' | b'['), _) | (_, b'(' | b')' | b']' | b',' | b':') => {}
                _ => text.push(b' '),
            }
            text.extend_from_slice(&token);
        }
    }
}
