//! The ABI as lines of text. A line that has been released must stay true for ever.

use std::collections::HashSet;

use passloom_abi::abi_stable::StableAbi;
use passloom_abi::abi_stable::type_layout::{TLData, TLField, TypeLayout};
use passloom_abi::description::{Shape, TypeDescription};
use passloom_abi::{C_ENTRY_SYMBOL, Context, HostApi, List, Optional, PassDescriptor, manifest};

/// A line for each slot, field, record and code.
pub fn current() -> Vec<String> {
    let mut lines = vec![
        format!("entry {C_ENTRY_SYMBOL}"),
        format!(
            "manifest {} {} {}",
            manifest::SECTION_NAMES.join(" "),
            manifest::OWNER.escape_ascii(),
            manifest::PASS_NOTE_TYPE
        ),
    ];
    for layout in [
        Context::LAYOUT,
        PassDescriptor::LAYOUT,
        List::<u8>::LAYOUT,
        Optional::<u8>::LAYOUT,
    ] {
        lines.extend(fields_of(layout));
    }
    for ty in super::all_types() {
        match ty {
            TypeDescription::Named {
                name,
                shape: Shape::Handle,
                ..
            } => lines.push(format!("handle {name}")),
            TypeDescription::Named {
                name,
                shape: Shape::Code(constants),
                ..
            } => {
                lines.extend(constants.iter().map(|constant| {
                    format!("code {name}::{} = {}", constant.name, constant.value)
                }));
            }
            TypeDescription::Named {
                name,
                shape: Shape::Record(fields),
                ..
            } => {
                let fields: Vec<String> = fields
                    .iter()
                    .map(|field| format!("{}: {}", field.name, spell(field.ty)))
                    .collect();
                lines.push(format!("record {name} {{ {} }}", fields.join(", ")));
            }
            _ => {}
        }
    }
    for (index, slot) in HostApi::slots().enumerate() {
        let parameters: Vec<String> = slot
            .parameters
            .iter()
            .map(|parameter| spell(parameter.ty))
            .collect();
        lines.push(format!(
            "slot {index} {}({}) -> {}",
            slot.name,
            parameters.join(", "),
            spell(slot.result)
        ));
    }
    lines
}

/// `frozen` with the lines that are new at its end. It is an error if one of its own is no longer true.
pub fn extended(frozen: &str, current: &[String]) -> Result<String, String> {
    let known: HashSet<&str> = frozen.lines().collect();
    if let Some(broken) = frozen
        .lines()
        .find(|line| !line.starts_with('#') && !current.iter().any(|other| other == line))
    {
        return Err(format!(
            "the ABI may only grow, but this is no longer true: {broken}"
        ));
    }
    let new = current.iter().filter(|line| !known.contains(line.as_str()));
    if new.clone().next().is_some() && !new.clone().any(|line| line.starts_with("slot ")) {
        return Err("the ABI's level counts slots, so whatever is added comes with one".into());
    }
    Ok(new.fold(frozen.to_owned(), |text, line| text + line + "\n"))
}

pub fn spell(ty: &TypeDescription) -> String {
    match ty {
        TypeDescription::Primitive(name) | TypeDescription::Named { name, .. } => {
            (*name).to_owned()
        }
        TypeDescription::Text => "Text".to_owned(),
        TypeDescription::List(inner) => format!("List<{}>", spell(inner)),
        TypeDescription::Optional(inner) => format!("Optional<{}>", spell(inner)),
    }
}

fn fields_of(layout: &'static TypeLayout) -> Vec<String> {
    let TLData::Struct { fields } = layout.data() else {
        return Vec::new();
    };
    let line = |(index, field): (usize, TLField)| {
        format!(
            "field {} {index} {}: {}",
            layout.name(),
            field.name(),
            field.full_type()
        )
    };
    fields.iter().enumerate().map(line).collect()
}
