//! Writing attributes and flags.

use passloom_ir::{Attr, AttrKind, AttrName, AttrSet, AttrValue, Flags};

use super::output::Output;
use super::pieces::Key;
use super::printer::Printer;

impl Printer<'_> {
    /// Each attribute of a set, after a space.
    #[inline(always)]
    pub fn attributes(&mut self, set: AttrSet, in_group: bool) {
        let write = |printer: &mut Self| {
            for attribute in printer.module.attrs(set) {
                printer.out.push(b' ');
                printer.attribute(attribute, in_group);
            }
        };
        match set {
            AttrSet::EMPTY => {}
            _ if in_group => write(self),
            _ => self.piece(Key::attributes(set), write),
        }
    }

    /// The attributes of a function, call or variable: by the number of their group, if they have one.
    #[inline]
    pub fn attribute_group(&mut self, set: AttrSet) {
        match self.plan.and_then(|plan| plan.group_numbers.get(&set)) {
            Some(&number) => {
                self.text(" #");
                self.out.number(number.into());
            }
            None => self.attributes(set, false),
        }
    }

    pub fn attribute(&mut self, attribute: &Attr, in_group: bool) {
        match attribute.name {
            AttrName::Known(kind) => self.text(kind.keyword()),
            AttrName::Unknown(word) => self.symbol(word),
            AttrName::String(key) => self.string(key),
        }
        let (open, close) = match (&attribute.value, attribute.kind()) {
            (AttrValue::None, _) => return,
            (AttrValue::String(_), _) => ("=", ""),
            (_, Some(AttrKind::Align | AttrKind::AlignStack)) if in_group => ("=", ""),
            (_, Some(AttrKind::Align)) => (" ", ""),
            _ => ("(", ")"),
        };
        self.text(open);
        match &attribute.value {
            AttrValue::None => {}
            AttrValue::Int(number) => self.out.number(*number),
            AttrValue::Type(ty) => self.ty(*ty),
            AttrValue::String(value) => self.string(*value),
            AttrValue::Text(text) => self.symbol(*text),
            AttrValue::Memory(effects) => self.out.display(effects),
            AttrValue::Captures(captures) => self.out.display(captures),
            AttrValue::Range(bounds) => {
                self.ty(self.module.int_type(bounds.0.width()));
                self.out.push(b' ');
                self.integer(&bounds.0);
                self.text(", ");
                self.integer(&bounds.1);
            }
        }
        self.text(close);
    }

    /// Each flag that follows an opcode, after a space.
    #[inline]
    pub fn flags(&mut self, flags: Flags) {
        if flags.is_empty() {
            return;
        }
        let mut left = flags;
        if flags.contains(Flags::INBOUNDS) {
            left -= Flags::NUSW;
        }
        for &(keyword, flag) in Flags::KEYWORDS {
            if left.contains(flag) {
                self.out.push(b' ');
                self.text(keyword);
                left -= flag;
            }
        }
    }
}
