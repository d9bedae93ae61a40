//! Rewrites a reduction in the narrowest type that gives the same result.
//!
//! ```text
//! loop:                                         loop:
//!   %sum = phi i32 [ 0, .. ], [ %next, .. ]       %sum = phi i8 [ 0, .. ], [ %next, .. ]
//!   %low = and i32 %sum, 255                      %next = add i8 %sum, %byte
//!   %term = zext i8 %byte to i32          =>    exit:
//!   %next = add nuw i32 %low, %term               ret i8 %next
//! exit:
//!   %result = trunc i32 %next to i8
//!   ret i8 %result
//! ```
//!
//! The low bits of a sum, a product or a bitwise operation depend only on the low bits of the
//! operands. So at any width, a narrow chain computes the low bits of the wide one. `width` finds
//! how many of them the rest of the function needs, and `rewrite` builds the chain.

mod casts;
mod rewrite;
mod width;

use passloom_sdk::prelude::*;

use width::{Narrowing, Refusal};

#[options]
struct Options {
    /// Narrow to no fewer bits than this, rounded up to a power of two.
    #[default(1)]
    min_width: u16,
}

/// Rewrites integer reductions in the narrowest type that gives the same result.
#[pass]
fn reduction_shrink(function: Function, options: &Options) {
    let mut narrowings = Vec::new();
    let mut taken = HandleSet::<Inst>::default();
    // Outer loops come first, because the chain of a nested sum includes the inner loop's phi.
    for phi in function
        .loops()
        .into_iter()
        .rev()
        .flat_map(|around| around.header().phis())
    {
        if taken.contains(&phi.into()) {
            continue;
        }
        let Some(reduction) = phi.reduction().filter(|found| !is_counter(found)) else {
            continue;
        };
        count("reductions-found");
        match width::choose(&reduction, options.min_width.into()) {
            Ok(narrowing) => {
                taken.extend(reduction.chain.iter().map(|&(link, _)| link));
                narrowings.push((reduction, narrowing));
            }
            Err(refusal) => refuse(&reduction, refusal),
        }
    }

    // Any edit drops what the host knows about values, so they all come last.
    narrowings.retain(|(reduction, _)| {
        let is_ready = rewrite::make_room_for_start(reduction);
        if !is_ready {
            refuse(reduction, Refusal::NoRoomForCast);
        }
        is_ready
    });
    for user in users_seeing_other_bits(narrowings.iter().map(|(_, narrowing)| narrowing)) {
        user.drop_poison_facts();
    }
    for (reduction, narrowing) in &narrowings {
        let Reduction { phi, kind, .. } = *reduction;
        let reason = if narrowing.cut_short.is_empty() {
            "all that leaves it fits"
        } else {
            "no user needs the other bits"
        };
        remark!(
            Passed,
            "Narrowed",
            reduction.next,
            "the {} reduction {phi} now runs in {} bits: {reason}",
            name_of(kind),
            narrowing.width
        );
        count("reductions-narrowed");
        rewrite::narrow(reduction, narrowing);
    }
}

fn refuse(reduction: &Reduction, refusal: Refusal) {
    let Reduction {
        phi, kind, next, ..
    } = *reduction;
    remark!(
        Missed,
        refusal.name(),
        next,
        "the {} reduction {phi} stays {}: {refusal}",
        name_of(kind),
        phi.ty()
    );
    count("reductions-refused");
}

fn name_of(kind: ReductionKind) -> String {
    format!("{kind:?}").to_lowercase()
}

/// Whether it takes fixed steps and the loop reads all of it. To narrow such a phi would only put
/// casts in the loop, and hide its trip count.
fn is_counter(reduction: &Reduction) -> bool {
    let around = reduction.in_loop;
    let is_read_whole = |escape: &Use| {
        around.defines(escape.user)
            && escape
                .demanded_bits()
                .is_some_and(|bits| bits.is_negative())
    };
    matches!(reduction.kind, ReductionKind::Add | ReductionKind::Sub)
        && reduction
            .terms
            .iter()
            .all(|term| !around.defines(term.get()))
        && reduction.escapes.iter().any(is_read_whole)
}

/// The instructions whose operands may change, though only in bits that do not matter to them. A
/// flag such as `nuw` speaks of those bits too. One walk serves all reductions, which may feed each other.
fn users_seeing_other_bits<'a>(narrowings: impl Iterator<Item = &'a Narrowing>) -> Vec<Inst> {
    let mut pending: Vec<Inst> = narrowings
        .flat_map(|narrowing| narrowing.cut_short.iter().copied())
        .collect();
    let (mut users, mut seen) = (Vec::new(), HandleSet::default());
    while let Some(user) = pending.pop() {
        if seen.insert(user) {
            users.push(user);
            if user.demanded_bits().is_some_and(|bits| !bits.is_all_ones()) {
                pending.extend(user.users());
            }
        }
    }
    users
}
