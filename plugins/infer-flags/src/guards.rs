//! The argument from the tests that lead to the update.
//!
//! ```text
//! header:                                     outside:
//!   %i = phi [ %start, .. ], [ %next, .. ]      br (%start < %n), header, exit
//!   br (%i < %n), body, exit                  header:
//! body:                                         %i = phi [ %start, .. ], [ %next, .. ]
//!   %next = add %i, 1                           %next = add %i, 1
//!                                               br (%next < %n), header, exit
//! ```
//!
//! In both shapes `%i` is below something, so it is not the greatest value of its type, and adding
//! one cannot wrap. Scalar evolution turns the tests into ranges, by induction for a rotated loop.

use passloom_sdk::prelude::*;

use crate::recurrence::Recurrence;

/// Whether the operands that can reach the update are all such that it does not wrap.
pub fn rule_out_wrapping(recurrence: &Recurrence, signedness: Signedness) -> bool {
    let &Recurrence {
        phi, update, step, ..
    } = recurrence;
    let (Some(values), Some(steps)) = (
        phi.evolution_range(signedness, update),
        step.evolution_range(signedness, update),
    ) else {
        return false;
    };
    let overflow = match update.opcode() {
        Opcode::Add => values.add_overflow(&steps, signedness),
        Opcode::Sub => values.sub_overflow(&steps, signedness),
        Opcode::Mul => values.mul_overflow(&steps, signedness),
        _ => values.shl_overflow(&steps, signedness),
    };
    overflow == Overflow::Never
        || (signedness == Signedness::Unsigned && takes_no_more_than_there_is(recurrence))
}

/// ```text
///   br (%left >=u %step), body, exit
/// body:
///   %next = sub %left, %step
/// ```
fn takes_no_more_than_there_is(
    &Recurrence {
        phi, update, step, ..
    }: &Recurrence,
) -> bool {
    let function = update.function();
    update.opcode() == Opcode::Sub
        && function
            .scev(phi)
            .zip(function.scev(step))
            .is_some_and(|(left, step)| left.is_known_at(Predicate::Uge, step, update))
}
