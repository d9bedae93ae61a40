//! Passes that put the SDK's scalar evolution to work.

use passloom_sdk::prelude::*;

/// Replaces each value by the expansion of its expression, and by its exit value after its loop.
#[pass]
fn expand_everything(function: Function) {
    let mut replacements = Vec::new();
    for inst in function.instructions() {
        let Some(expression) = function
            .scev(inst)
            .filter(|expression| expression.kind() != ScevKind::Opaque)
        else {
            continue;
        };
        let home = inst.block().innermost_loop();
        let last = home.and_then(|home| expression.exit_value(home));
        for used in inst.uses() {
            let is_after = home.is_some_and(|home| !home.contains(used.block()));
            replacements.push((used, last.filter(|_| is_after).unwrap_or(expression)));
        }
    }
    for (used, expression) in replacements {
        let Some(user) = used.user.as_inst() else {
            continue;
        };
        let place = Builder::before(if user.as_phi().is_some() {
            used.block().terminator()
        } else {
            user
        });
        // A phi must take one value from all edges of one block.
        let is_repeated = user.as_phi().is_some_and(|phi| {
            phi.entries()
                .iter()
                .filter(|entry| entry.1 == used.block())
                .count()
                > 1
        });
        if !is_repeated && place.expansion_size(expression).is_some() {
            let (value, ty) = (
                place.expand(expression).expect("it has a size"),
                used.get().ty(),
            );
            // A typed pointer comes out with the type of its base.
            used.set(if value.ty() == ty {
                value
            } else {
                place.cast(Opcode::BitCast, value, ty).into()
            });
            count("expanded");
        }
    }
}

/// Says what is known of the first phi of a loop.
#[pass]
fn describe_counter(counted: Loop) -> Result {
    describe(counted).ok_or("an answer is missing".into())
}

fn describe(counted: Loop) -> Option<()> {
    let say = |text: String| remark!(Warning, "Fact", counted, "{text}");
    let (phi, count) = (counted.header().phis()[0], counted.backedge_count());
    let counter = counted.function().scev(phi)?;
    let ((start, step), exact) = (counter.as_affine_in(counted)?, count.exact?);
    say(format!(
        "counter {counter}: {} from {start} by {}",
        counter.ty(),
        step.as_int()?
    ));
    say(format!(
        "count {exact}, at most {}",
        count.constant_max.clone()?
    ));
    assert_eq!(counted.exit_count(counted.latch()?), count);
    assert_eq!(counted.scev_recurrence(start, step), Some(counter));
    assert_eq!(counted.scev_recurrence(counter, step), None);
    assert_eq!(
        counter.in_round(counted, exact),
        counter.exit_value(counted)
    );
    let rounds = exact.plus(exact.constant(1)?)?;
    say(format!(
        "range {}, below {rounds}: {}",
        counter.range(Signedness::Signed),
        counter.is_known_at(Predicate::Slt, rounds, phi)
    ));
    say(format!(
        "nsw {}, nuw {}",
        counter.never_wraps(Signedness::Signed),
        counter.never_wraps(Signedness::Unsigned)
    ));
    say(format!("left {}", rounds.minus(counter)?));
    say(format!(
        "bytes {}",
        counter
            .resize(64, Signedness::Signed)?
            .times(counted.function().scev(Int::new(64, 4))?)?
    ));
    Some(())
}

/// Uses an expression after erasing a value in it.
#[pass]
fn use_stale_expression(function: Function) {
    let Some(load) = function
        .instructions()
        .into_iter()
        .find(|inst| inst.opcode() == Opcode::Load)
    else {
        return;
    };
    let expression = function.scev(load).expect("it is an integer");
    load.replace_with(load.ty().constant(0));
    assert!(!expression.is_alive());
    expression.range(Signedness::Signed);
}

/// Adds expressions of two widths.
#[pass]
fn mix_widths(function: Function) {
    let [narrow, wide] =
        [8, 64].map(|width| function.scev(Int::one(width)).expect("it is an integer"));
    narrow.plus(wide);
}
