//! The printout of scalar evolution.

use passloom_analysis::Loop;
use passloom_analysis::scev::{BackedgeCount, Expr, NoWrap, Operator, ScalarEvolution};
use passloom_facts::Signedness::{Signed, Unsigned};
use passloom_ir::Value;
use serde_json::{Value as Json, json};

use crate::Subject;

/// The counts of each loop, the expression of each value that is more than its own name, and the
/// facts about each value that is a recurrence.
pub(crate) fn scev(subject: &Subject<'_>) -> Json {
    let (scev, loops) = (subject.analyses.scev(), subject.analyses.loops());
    let expression = |value: Value| {
        let expr = scev.expression(value)?;
        let data = scev.data(expr)?;
        (data.operator != Operator::Unknown(value)).then_some((expr, data.operator))
    };
    let counts = loops.iter().map(|id| {
        (
            subject.name(loops.header(id)),
            counts_of(subject, &scev, id),
        )
    });
    json!({
        "loops": counts.collect::<Json>(),
        "values": subject.by_value(|value| Some(text(subject, &scev, expression(value)?.0))),
        "recurrences": subject.by_value(|value| match expression(value)? {
            (expr, Operator::Recurrence(header)) => Some(facts_of(subject, &scev, expr, loops.with_header(header)?)),
            _ => None,
        }),
    })
}

fn counts_of(subject: &Subject<'_>, scev: &ScalarEvolution<'_>, id: Loop) -> Json {
    let describe = |count: BackedgeCount| {
        let unsigned = |expr| match scev.data(expr).map(|data| data.operator) {
            Some(Operator::Constant(value)) => value.unsigned().to_string(),
            _ => text(subject, scev, expr),
        };
        json!({
            "backedge_count": count.exact.map(unsigned),
            "symbolic_max_backedge_count": count.symbolic_max.map(unsigned),
            "max_backedge_count": count.constant_max.map(|bound| bound.unsigned().to_string()),
        })
    };
    let (mut counts, loops) = (describe(scev.backedge_count(id)), subject.analyses.loops());
    if let exiting @ [_, _, ..] = loops.exiting_blocks(id) {
        let exits = exiting
            .iter()
            .map(|&block| (block, scev.exit_count(id, block)));
        let counted = exits.filter(|exit| exit.1 != BackedgeCount::default());
        counts["exits"] = counted
            .map(|(block, count)| (subject.name(block), describe(count)))
            .collect();
    }
    counts
}

fn facts_of(subject: &Subject<'_>, scev: &ScalarEvolution<'_>, expr: Expr, id: Loop) -> Json {
    let readings = [
        (NoWrap::UNSIGNED, "nuw"),
        (NoWrap::SIGNED, "nsw"),
        (NoWrap::UNSIGNED_WITH_SIGNED_STEP, "nusw"),
    ];
    let no_wrap = scev.no_wrap(expr);
    let bounds = |signedness| {
        let range = scev.range(expr, signedness);
        [range.min_value(signedness), range.max_value(signedness)]
            .map(|end| end.to_big(signedness).to_string())
    };
    json!({
        "no_wrap": readings.iter().filter(|reading| no_wrap.contains(reading.0)).map(|reading| reading.1).collect::<Json>(),
        "signed_range": bounds(Signed),
        "unsigned_range": bounds(Unsigned),
        "exit_value": scev.exit_value(expr, id).map(|last| text(subject, scev, last)),
    })
}

fn text(subject: &Subject<'_>, scev: &ScalarEvolution<'_>, expr: Expr) -> String {
    scev.display(expr, |value| subject.name(value))
}
