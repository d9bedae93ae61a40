//! Writing attributes.

use bstr::ByteSlice;
use passloom_ir::{
    Attr, AttrArgument, AttrKind, AttrListData, AttrName, AttrPosition, AttrSet, AttrValue,
    Feature, FunctionHeader, GlobalData, Symbol,
};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::shapes;
use crate::attribute_arguments::{number_of, ranges_of, write_memory};
use crate::codes::{attribute, bit};
use crate::error::Written;
use crate::numbers::{write_range, write_signed};
use crate::stream::Writer;

/// The sets of a list that are not empty, each with the number of its position.
pub(super) fn groups_of(list: &AttrListData) -> impl Iterator<Item = (u64, AttrSet)> {
    let params = (1..).zip(list.params.iter().copied());
    let all = [(bit::FUNCTION_POSITION, list.function), (0, list.result)]
        .into_iter()
        .chain(params);
    all.filter(|group| group.1 != AttrSet::EMPTY)
}

impl Plan<'_> {
    pub fn write_attributes(&self, out: &mut Writer) -> Written<()> {
        // LLVM's parser moves this to the function itself. A variable keeps it as an attribute.
        let has_alignment = |header: &FunctionHeader| {
            self.module
                .find_attr(header.attributes, AttrPosition::Function, AttrKind::Align)
                .is_some()
        };
        let globals = self.module.globals().map(|id| self.module.global(id));
        if globals
            .filter_map(GlobalData::as_function)
            .any(has_alignment)
        {
            return Err(unwritable!("`align` among the attributes of a function"));
        }
        let lists = self.attribute_lists.order()[1..]
            .iter()
            .map(|&list| self.module.attr_list(list));
        let mut ids = FxHashMap::default();
        let block = out.enter(&shapes::ATTRIBUTE_GROUPS);
        for group @ (position, set) in lists.clone().flat_map(groups_of) {
            let next = ids.len() as u64 + 1;
            if *ids.entry(group).or_insert(next) == next {
                let mut values = vec![next, position];
                for attribute in self.module.attrs(set) {
                    self.attribute(attribute, &mut values)?;
                }
                out.record(attribute::GROUP, &values);
            }
        }
        out.leave(block);
        let block = out.enter(&shapes::ATTRIBUTE_LISTS);
        for list in lists {
            out.record(
                attribute::LIST,
                &groups_of(list).map(|group| ids[&group]).collect::<Vec<_>>(),
            );
        }
        out.leave(block);
        Ok(())
    }

    fn attribute(&self, attribute: &Attr, values: &mut Vec<u64>) -> Written<()> {
        match (attribute.name, &attribute.value) {
            (AttrName::Known(kind), value) => (self.known_attribute(kind, value, values))
                .ok_or_else(|| unwritable!("this argument of the attribute `{}`", kind.keyword())),
            (AttrName::Unknown(word), _) => {
                Err(unwritable!("the attribute `{}`", self.module.text(word)))
            }
            (AttrName::String(key), &AttrValue::String(value))
                if !self.module.text(value).is_empty() =>
            {
                values.push(attribute::KEY_AND_VALUE);
                self.terminated_text(key, values)
                    .and_then(|()| self.terminated_text(value, values))
            }
            (AttrName::String(key), _) => {
                values.push(attribute::KEY);
                self.terminated_text(key, values)
            }
        }
    }

    fn known_attribute(
        &self,
        kind: AttrKind,
        value: &AttrValue,
        values: &mut Vec<u64>,
    ) -> Option<()> {
        let (dialect, number) = (self.module.dialect(), kind.bitcode_number());
        let is_flag = match kind {
            AttrKind::UwTable => !dialect.reads(Feature::UnwindTableKinds),
            AttrKind::DeadOnReturn => !dialect.reads(Feature::SizedDeadOnReturn),
            _ => kind.properties().argument == AttrArgument::None,
        };
        let integer = match *value {
            _ if is_flag => {
                return (*value == AttrValue::None)
                    .then(|| values.extend([attribute::FLAG, number]));
            }
            AttrValue::Type(ty) => {
                values.extend([attribute::TYPE, number, self.types.number(ty)]);
                return Some(());
            }
            AttrValue::Range(ref bounds) => {
                values.extend([attribute::RANGE, number, bounds.0.width().into()]);
                write_range(&bounds.0, &bounds.1, values);
                return Some(());
            }
            AttrValue::Text(text) if kind == AttrKind::Initializes => {
                let bounds = ranges_of(self.module.text(text).to_str().ok()?)?;
                values.extend([
                    attribute::RANGES,
                    number,
                    bounds.len() as u64 / 2,
                    i64::BITS.into(),
                ]);
                values.extend(bounds.into_iter().map(write_signed));
                return Some(());
            }
            AttrValue::Int(integer) => integer,
            AttrValue::Memory(effects) => write_memory(effects, dialect)?,
            AttrValue::Captures(captures) => captures.to_bits().into(),
            AttrValue::None => number_of(kind, None)?,
            AttrValue::Text(text) => number_of(kind, Some(self.module.text(text).to_str().ok()?))?,
            AttrValue::String(_) => return None,
        };
        values.extend([attribute::INTEGER, number, integer]);
        Some(())
    }

    fn terminated_text(&self, text: Symbol, values: &mut Vec<u64>) -> Written<()> {
        let text = self.module.text(text);
        if text.contains(&0) {
            return Err(unwritable!("a zero byte in a string attribute"));
        }
        values.extend(text.iter().chain(&[0]).map(|&byte| u64::from(byte)));
        Ok(())
    }
}
