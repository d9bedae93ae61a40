//! The words of one line, and types.

use crate::Result;

/// What is left of a line. Commas count as spaces.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a str);

#[derive(Clone)]
pub enum Type {
    /// An integer, a pointer (64) or `void` (0).
    Scalar(u32),
    Array(u64, Box<Type>),
    Struct(Vec<Type>),
}

impl<'a> Tokens<'a> {
    /// The next word or bracket; empty at the end.
    pub fn next(&mut self) -> &'a str {
        let rest = self.0.trim_start_matches([' ', ',', '\n']);
        let is_end = |byte: u8| {
            matches!(
                byte,
                b' ' | b',' | b'\n' | b'(' | b')' | b'[' | b']' | b'{' | b'}'
            )
        };
        let length = rest
            .bytes()
            .position(is_end)
            .map_or(rest.len(), |length| length.max(1));
        let (word, rest) = rest.split_at(length);
        self.0 = rest;
        word
    }

    pub fn peek(mut self) -> &'a str {
        self.next()
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.peek() == word;
        if is_next {
            self.next();
        }
        is_next
    }

    pub fn expect(&mut self, word: &str) -> Result {
        if self.eat(word) {
            Ok(())
        } else {
            Err(format!("expected `{word}`, found `{}`", self.peek()).into())
        }
    }

    /// What stands between the parentheses that come next. They do not nest.
    pub fn parenthesised(&mut self) -> Result<Self> {
        self.expect("(")?;
        let (inside, rest) = self.0.split_once(')').ok_or("expected `)`")?;
        self.0 = rest;
        Ok(Self(inside))
    }

    pub fn number(&mut self) -> Result<u64> {
        number(self.next())
    }

    pub fn is_at_type(self) -> bool {
        let word = self.peek();
        matches!(word, "ptr" | "void" | "[" | "{")
            || word
                .strip_prefix('i')
                .is_some_and(|width| width.parse::<u32>().is_ok())
    }

    /// An aggregate holds only scalars.
    pub fn ty(&mut self) -> Result<Type> {
        if self.eat("[") {
            let length = self.number()?;
            self.expect("x")?;
            let element = Type::Scalar(self.width()?);
            self.expect("]")?;
            Ok(Type::Array(length, Box::new(element)))
        } else if self.eat("{") {
            let mut fields = Vec::new();
            while !self.eat("}") {
                fields.push(Type::Scalar(self.width()?));
            }
            Ok(Type::Struct(fields))
        } else {
            self.width().map(Type::Scalar)
        }
    }

    /// The width of the scalar type that comes next.
    pub fn width(&mut self) -> Result<u32> {
        match self.next() {
            "void" => Ok(0),
            "ptr" => Ok(64),
            word => word
                .strip_prefix('i')
                .and_then(|width| width.parse().ok())
                .filter(|width| (1..=64).contains(width))
                .ok_or_else(|| format!("unknown type `{word}`").into()),
        }
    }
}

pub fn number(word: &str) -> Result<u64> {
    match word {
        "true" => Ok(1),
        "false" | "null" => Ok(0),
        _ => Ok(word
            .parse::<i128>()
            .map_err(|_| format!("expected a number, found `{word}`"))? as u64),
    }
}

impl Type {
    pub fn size(&self) -> u64 {
        match self {
            Self::Scalar(width) => width.div_ceil(8).next_power_of_two().into(),
            Self::Array(length, element) => length * element.size(),
            Self::Struct(fields) => Self::field_offset(fields, fields.len())
                .next_multiple_of(fields.iter().map(Self::size).max().unwrap_or(1)),
        }
    }

    pub fn field_offset(fields: &[Self], index: usize) -> u64 {
        let end = fields[..index].iter().fold(0, |end: u64, field| {
            end.next_multiple_of(field.size()) + field.size()
        });
        end.next_multiple_of(fields.get(index).map_or(1, Self::size))
    }
}
