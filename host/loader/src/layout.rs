//! Compares our table and descriptor with those that a plugin was built against.
//!
//! `abi_stable` takes the library to be the newer side, and so would refuse every old plugin once
//! either had grown. Here only the fields that both sides know are compared, one by one.
//!
//! Its check also starts afresh for each field, which would take most of a short run. So it is asked
//! only about the fields that are not plainly the same on both sides.

use abi_stable::abi_stability::abi_checking::check_layout_compatibility;
use abi_stable::type_layout::{TLData, TLField, TLFields, TLFunction, TypeLayout};
use rustc_hash::FxHashSet;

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
    let mut same = SameTypes::default();
    for (ours, theirs) in ours.iter().zip(&theirs) {
        if ours.name() != theirs.name() {
            return Err(format!(
                "it has the {what} `{}` where this passloom has `{}`",
                theirs.name(),
                ours.name()
            ));
        }
        if !same.layouts(ours.layout(), theirs.layout())
            && check_layout_compatibility(ours.layout(), theirs.layout()).is_err()
        {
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

/// The pairs of types, by address, that have the same names and shapes throughout.
#[derive(Default)]
struct SameTypes(FxHashSet<(*const TypeLayout, *const TypeLayout)>);

impl SameTypes {
    /// None of our types holds itself, so this ends.
    fn layouts(&mut self, ours: &'static TypeLayout, theirs: &'static TypeLayout) -> bool {
        let pair = (std::ptr::from_ref(ours), std::ptr::from_ref(theirs));
        if self.0.contains(&pair) {
            return true;
        }
        let outline = |ty: &TypeLayout| (ty.name(), ty.size(), ty.alignment(), ty.repr_attr());
        let is_same = outline(ours) == outline(theirs)
            && self.fields(ours.phantom_fields(), theirs.phantom_fields())
            && match (ours.data(), theirs.data()) {
                (TLData::Primitive(ours), TLData::Primitive(theirs)) => ours == theirs,
                (TLData::Struct { fields: ours }, TLData::Struct { fields: theirs }) => {
                    self.fields(ours, theirs)
                }
                (TLData::Opaque, TLData::Opaque) => true,
                _ => false,
            };
        is_same && self.0.insert(pair)
    }

    fn fields(&mut self, ours: TLFields, theirs: TLFields) -> bool {
        ours.len() == theirs.len()
            && ours.iter().zip(theirs.iter()).all(|(ours, theirs)| {
                let (our_calls, their_calls) = (ours.function_range(), theirs.function_range());
                ours.name() == theirs.name()
                    && self.layouts(ours.layout(), theirs.layout())
                    && our_calls.len() == their_calls.len()
                    && (our_calls.iter().zip(their_calls.iter()))
                        .all(|(ours, theirs)| self.signatures(&ours, &theirs))
            })
    }

    fn signatures(&mut self, ours: &TLFunction, theirs: &TLFunction) -> bool {
        let outline = |call: &TLFunction| {
            (
                call.param_type_layouts.len(),
                call.return_type_layout().is_some(),
                call.fn_qualifs,
            )
        };
        let parameters = ours
            .param_type_layouts
            .iter()
            .zip(theirs.param_type_layouts.iter());
        let results = ours.return_type_layout().zip(theirs.return_type_layout());
        outline(ours) == outline(theirs)
            && parameters
                .chain(results)
                .all(|(ours, theirs)| self.layouts(ours(), theirs()))
    }
}
