//! The callees and calls that must be left alone.

use passloom_sdk::prelude::*;

use crate::outline::Refusal;

/// Attributes that change what a function's instructions mean, or how they are compiled. Code may
/// move only between functions that agree on them, and on every `sanitize_*`.
const MUST_AGREE: [&str; 11] = [
    "strictfp",
    "null_pointer_is_valid",
    "safestack",
    "shadowcallstack",
    "speculative_load_hardening",
    "noimplicitfloat",
    "vscale_range",
    "target-cpu",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "use-soft-float",
];

/// Prefixes of attributes that the caller must have if the callee does, and the other way round.
const FAMILIES: [&str; 3] = ["sanitize_", "no-builtin", "aarch64_"];

pub(super) fn check_callee(callee: Function, calls: &[Call]) -> Result<(), Refusal> {
    let forbids = ["noinline", "optnone", "returns_twice"]
        .iter()
        .any(|name| callee.has_attribute(name));
    Refusal::unless(!forbids, "NoInline", "its attributes forbid inlining")?;
    let is_understood = callee
        .attributes()
        .list()
        .iter()
        .all(|attribute| attribute.is_known);
    Refusal::unless(
        is_understood,
        "UnknownAttribute",
        "it has an attribute that may mean anything",
    )?;
    Refusal::unless(
        !callee.is_replaceable(),
        "Replaceable",
        "the linker may replace it",
    )?;
    Refusal::unless(
        !callee.function_type().is_variadic(),
        "Variadic",
        "it is variadic",
    )?;
    Refusal::unless(
        calls.iter().all(|call| call.function() != callee),
        "Recursive",
        "it calls itself",
    )?;
    let is_special = |index| {
        ["inalloca", "preallocated", "swifterror"]
            .iter()
            .any(|name| callee.parameter_attributes(index).has(name))
    };
    Refusal::unless(
        !(0..callee.arguments().len()).any(is_special),
        "InAlloca",
        "it takes an argument that its caller lays out",
    )?;
    let has_entry_code = [GlobalOperand::Prefix, GlobalOperand::Prologue]
        .into_iter()
        .any(|which| callee.global_operand(which).is_some());
    let is_copyable = callee.can_be_cloned()
        && !has_entry_code
        && callee.blocks().into_iter().all(Block::is_reachable);
    Refusal::unless(
        is_copyable
            && !callee
                .calls()
                .iter()
                .any(|call| call.has_attribute("noduplicate")),
        "NotCopyable",
        "its body cannot be copied",
    )
}

/// `is_plain` tells that the code to be inlined means the same under any rules.
pub(super) fn check_call(call: Call, callee: Function, is_plain: bool) -> Result<(), Refusal> {
    let caller = call.function();
    let is_copied = |attributes: Attributes| {
        attributes
            .list()
            .into_iter()
            .find(|attribute| attribute.name == "byval")
            .map(|attribute| attribute.ty)
    };
    let agrees_on_copies = |index| {
        is_copied(call.argument_attributes(index))
            .is_none_or(|ty| Some(ty) == is_copied(callee.parameter_attributes(index)))
    };
    let matches = call.called_function() == Some(callee)
        && call.convention() == callee.convention()
        && (0..call.arguments().len()).all(agrees_on_copies);
    Refusal::unless(
        matches,
        "TypeMismatch",
        "it does not match the function's type",
    )?;
    Refusal::unless(
        caller.is_selected() && !caller.has_attribute("naked"),
        "CallerNotSelected",
        "its function is to be left alone",
    )?;
    Refusal::unless(
        !call.has_flag(Flag::MustTail),
        "MustTail",
        "it is a musttail call",
    )?;
    Refusal::unless(
        !call.has_attribute("noinline"),
        "NoInline",
        "it is marked noinline",
    )?;
    let lands_plainly = call
        .unwind_target()
        .is_none_or(|pad| pad.first_non_phi().opcode() == Opcode::LandingPad);
    let is_ordinary = call.opcode() != Opcode::CallBr && call.bundles().is_empty() && lands_plainly;
    Refusal::unless(
        is_ordinary,
        "Bundles",
        "it has operand bundles, or is tied to a funclet",
    )?;
    Refusal::unless(
        features(callee).is_subset(&features(caller)),
        "TargetFeatures",
        "its function has fewer target features",
    )?;
    let is_compatible = (is_plain || mode(caller) == mode(callee))
        && caller.string(GlobalString::GarbageCollector)
            == callee.string(GlobalString::GarbageCollector);
    Refusal::unless(
        is_compatible,
        "Incompatible",
        "its function is compiled under other rules",
    )
}

/// The target features that are switched on. Of `+x` and `-x`, the later counts.
fn features(function: Function) -> HandleSet<String> {
    let list = function
        .attributes()
        .get("target-features")
        .and_then(|attribute| attribute.string)
        .unwrap_or_default();
    let mut enabled = HandleSet::default();
    for feature in list.split(',') {
        match feature.split_at_checked(1) {
            Some(("+", name)) => enabled.insert(name.to_owned()),
            Some((_, name)) => enabled.remove(name),
            None => false,
        };
    }
    enabled
}

fn mode(function: Function) -> HandleSet<String> {
    let counts = |name: &str| {
        MUST_AGREE.contains(&name) || FAMILIES.iter().any(|family| name.starts_with(family))
    };
    function
        .attributes()
        .list()
        .into_iter()
        .filter(|attribute| counts(&attribute.name))
        .map(|attribute| attribute.text)
        .collect()
}
