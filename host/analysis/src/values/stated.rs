//! What constants, attributes and metadata say outright about a value.

use passloom_facts::{Int, KnownBits, Range};
use passloom_ir::{
    Align, Attachments, Attr, AttrKind, AttrPosition, AttrValue, Detail, Function, Global,
    GlobalKind, Inst, Linkage, MdValue, Module, Opcode, Symbol, Type, Value, ValueKind,
};

use super::Facts;

/// The attributes that describe a parameter, or the result of a call.
pub(crate) fn attributes_of<'a>(
    function: Function<'a>,
    value: Value,
) -> impl Iterator<Item = &'a Attr> + Clone {
    let module = function.module;
    let (first, second): (&[Attr], &[Attr]) = match value.kind() {
        ValueKind::Param(param) => (
            module.attrs_at(
                function.header().attributes,
                AttrPosition::Param(param.as_u32()),
            ),
            &[],
        ),
        ValueKind::Inst(inst) if let Some(call) = function.call(inst) => (
            module.attrs_at(call.site.attributes, AttrPosition::Result),
            module.attrs_at(call.callee_attributes(), AttrPosition::Result),
        ),
        _ => (&[], &[]),
    };
    first.iter().chain(second)
}

/// The number in an attachment such as `!align` or `!dereferenceable`.
pub(crate) fn attached_number(function: Function<'_>, inst: Inst, kind: Symbol) -> Option<u64> {
    match function
        .module
        .node(function.attachment(inst, kind)?)
        .values()
        .next()?
    {
        MdValue::Constant(number) => function.module.as_int(number)?.to_u64(),
        _ => None,
    }
}

/// What the attributes and metadata of a parameter or instruction say.
pub(super) fn annotations(function: Function<'_>, value: Value, width: u32) -> Facts {
    let mut facts = Facts::unknown(width);
    let space = function
        .module
        .address_space(function.module.scalar_type(function.type_of(value)));
    let objects_are_non_null = || space.is_some_and(|space| !function.is_null_valid(space));
    for attr in attributes_of(function, value) {
        facts = match (attr.kind(), &attr.value) {
            (Some(AttrKind::Range), AttrValue::Range(bounds))
                if bounds.0.width() == width
                    && bounds.1.width() == width
                    && bounds.0 != bounds.1 =>
            {
                facts.within(&Range::half_open(bounds.0.clone(), bounds.1.clone()))
            }
            (Some(AttrKind::Align), &AttrValue::Int(bytes)) => aligned(facts, bytes),
            (Some(AttrKind::NonNull), _) => facts.without_zero(),
            (Some(AttrKind::Dereferenceable), AttrValue::Int(1..)) | (Some(AttrKind::ByVal), _)
                if objects_are_non_null() =>
            {
                facts.without_zero()
            }
            _ => facts,
        };
    }
    let Some(inst) = value.as_inst() else {
        return facts;
    };
    let data = function.inst(inst);
    if let Detail::Alloca { align, allocated } = data.detail {
        facts = aligned(facts, written_or_natural(function.module, align, allocated));
        return if objects_are_non_null() {
            facts.without_zero()
        } else {
            facts
        };
    }
    if data.attachments == Attachments::EMPTY {
        return facts;
    }
    if (data.opcode == Opcode::Load || data.opcode.is_call())
        && let Some(range) = attached_range(function, inst, width)
    {
        facts = facts.meet(&range);
    }
    if data.opcode == Opcode::Load && space.is_some() {
        facts = aligned(
            facts,
            attached_number(function, inst, Symbol::ALIGN).unwrap_or(1),
        );
        let is_object = attached_number(function, inst, Symbol::DEREFERENCEABLE) > Some(0);
        if function.attachment(inst, Symbol::NONNULL).is_some()
            || is_object && objects_are_non_null()
        {
            facts = facts.without_zero();
        }
    }
    facts
}

/// What is known about the address of a global.
pub(super) fn address(function: Function<'_>, global: Global, width: u32) -> Facts {
    let (module, data) = (function.module, function.module.global(global));
    let mut facts = Facts::unknown(width);
    match &data.kind {
        GlobalKind::Variable(_) => {
            facts = aligned(
                facts,
                written_or_natural(module, data.align, data.value_type),
            );
        }
        // Some targets keep a mode in the low bits of a function's address.
        GlobalKind::Function(_) => {}
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => return facts,
    }
    let attachments = module.attachments(data.attachments);
    let may_be_null = data.linkage == Linkage::ExternWeak
        || module.address_space(data.pointer_type) != Some(0)
        || attachments
            .iter()
            .any(|entry| module.text(entry.kind) == "absolute_symbol");
    if may_be_null {
        facts
    } else {
        facts.without_zero()
    }
}

/// The values of `facts` that are multiples of `bytes`, a power of two.
pub(super) fn aligned(facts: Facts, bytes: u64) -> Facts {
    if bytes < 2 {
        return facts;
    }
    let bits =
        KnownBits::with_trailing_zeros(facts.width(), bytes.trailing_zeros().min(facts.width()));
    facts.with_bits(&bits)
}

fn written_or_natural(module: &Module, written: Option<Align>, ty: Type) -> u64 {
    let natural = || Some(module.data_layout().of(module, ty)?.align);
    written.map(Align::bytes).or_else(natural).unwrap_or(1)
}

fn attached_range(function: Function<'_>, inst: Inst, width: u32) -> Option<Facts> {
    let node = function
        .module
        .node(function.attachment(inst, Symbol::RANGE)?);
    let bound = |value| -> Option<Int> {
        let MdValue::Constant(value) = value else {
            return None;
        };
        function
            .module
            .as_int(value)
            .filter(|int| int.width() == width)
            .cloned()
    };
    let mut facts = Facts::impossible(width);
    for pair in node.fields.chunks(2) {
        let (start, end) = (bound(pair[0].value)?, bound(pair.get(1)?.value)?);
        facts = facts.join(&Facts::of_range(Range::inclusive(start, end.predecessor())));
    }
    (!facts.is_impossible()).then_some(facts)
}
