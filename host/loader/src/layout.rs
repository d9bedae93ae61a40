//! Compares our table and descriptor with those that a plugin was built against.
//!
//! `abi_stable` takes the library to be the newer side, and so would refuse every old plugin once
//! either had grown. Here only the fields that both sides know are compared, one by one.

use abi_stable::abi_stability::abi_checking::check_layout_compatibility;
use abi_stable::type_layout::{TLData, TLField, TypeLayout};

/// Checks the slots that both tables have. How they are grouped into topics does not matter.
pub(crate) fn compare_tables(
    ours: &'static TypeLayout,
    theirs: &'static TypeLayout,
) -> Result<(), String> {
    let slots = |table| {
        fields(table)
            .into_iter()
            .skip(1)
            .flat_map(|topic| fields(topic.layout()))
            .collect()
    };
    compare("call", slots(ours), slots(theirs))
}

/// Checks the fields that both descriptors have.
pub(crate) fn compare_descriptors(
    ours: &'static TypeLayout,
    theirs: &'static TypeLayout,
) -> Result<(), String> {
    compare("descriptor field", fields(ours), fields(theirs))
}

fn compare(what: &str, ours: Vec<TLField>, theirs: Vec<TLField>) -> Result<(), String> {
    for (ours, theirs) in ours.iter().zip(&theirs) {
        if ours.name() != theirs.name() {
            return Err(format!(
                "it has the {what} `{}` where this passloom has `{}`",
                theirs.name(),
                ours.name()
            ));
        }
        if check_layout_compatibility(ours.layout(), theirs.layout()).is_err() {
            return Err(format!(
                "its {what} `{}` has another type than in this passloom",
                ours.name()
            ));
        }
    }
    Ok(())
}

fn fields(layout: &'static TypeLayout) -> Vec<TLField> {
    match layout.data() {
        TLData::Struct { fields } => fields.to_vec(),
        _ => Vec::new(),
    }
}
