//! What the `%` names of one function stand for.

use passloom_ir::{Type, Value};

use super::cursor::Name;
use super::tables::NameTable;

/// A value, or a block that has at least been mentioned.
#[derive(Clone, Copy)]
pub(super) struct Local {
    pub value: Value,
    pub ty: Type,
}

#[derive(Default)]
pub(super) struct Locals<'s> {
    /// Indexed by number, below `dense_limit`.
    dense: Vec<Option<Local>>,
    dense_limit: usize,
    others: NameTable<'s, Local>,
    /// The number of the next value that has none written. Numbers may skip, but never go back.
    pub next_number: u32,
}

impl<'s> Locals<'s> {
    /// Starts on a function whose text has this length, which bounds how many values it can have.
    pub fn reset(&mut self, text_length: usize) {
        self.dense.clear();
        self.dense_limit = text_length;
        self.others.clear();
        self.next_number = 0;
    }

    #[inline(always)]
    pub fn get(&self, name: &Name<'_>) -> Option<Local> {
        match *name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                *self.dense.get(number as usize)?
            }
            _ => self.others.get(name),
        }
    }

    /// Says whether the name is new.
    #[inline(always)]
    pub fn insert(&mut self, name: Name<'s>, local: Local) -> bool {
        match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                let index = number as usize;
                if index >= self.dense.len() {
                    self.dense.resize(index + 64, None);
                }
                self.dense[index].replace(local).is_none()
            }
            _ => self.others.insert(name, local),
        }
    }
}
