//! `hoist`: loop-invariant code motion.
//!
//! ```text
//! preheader:                              preheader:
//!   br header                               %v = call @f(ptr %p)
//! header:                                   br header
//!   br %ok, guarded, latch        =>      header:
//! guarded:                                  br %ok, guarded, latch
//!   %v = call @f(ptr nonnull %p)          guarded:
//! ```
//!
//! Definitions are visited before their uses, so a whole expression leaves in one sweep. Each
//! instruction goes to the outermost loop that it can leave.

use passloom_sdk::Motion;
use passloom_sdk::prelude::*;

use crate::Options;
use crate::branches::Flow;
use crate::motion::{check_movable, check_speculatable, speculate_before};
use crate::refusal::{Reason, Refusals};

/// How many loops an instruction may leave in one round.
const MAX_LEVELS: usize = 8;

pub fn run(flow: &Flow, options: &Options, refusals: &mut Refusals) -> bool {
    let mut plan = Plan::default();
    for inst in flow.function.loop_invariant_instructions() {
        if is_candidate(inst)
            && let Err(reason) = plan.consider(inst)
        {
            refusals.add(inst, reason);
        }
    }
    plan.carry_out(options, refusals)
}

#[derive(Default)]
struct Plan {
    moves: Vec<Move>,
    /// The block that each instruction of `moves` will be in.
    destinations: HandleMap<Inst, Block>,
    /// The loops that get a preheader now, so that the next round can hoist into it.
    entrances: Vec<Entrance>,
    loops_with_entrance: HandleSet<Loop>,
}

struct Move {
    inst: Inst,
    preheader: Block,
    is_certain_to_run: bool,
}

struct Entrance {
    header: Block,
    entering: Vec<Block>,
    wanted_for: Inst,
}

impl Plan {
    /// Plans to take `inst` out of as many loops as it can leave.
    fn consider(&mut self, inst: Inst) -> Result<(), Reason> {
        let sources: Vec<Block> = (inst.operands().into_iter().filter_map(Value::as_inst))
            .map(|operand| {
                self.destinations
                    .get(&operand)
                    .copied()
                    .unwrap_or_else(|| operand.block())
            })
            .collect();
        let is_invariant = |around: &Loop| !sources.iter().any(|&source| around.contains(source));
        let innermost = inst.block().innermost_loop().filter(is_invariant);
        let outer = |inner: &Loop| inner.parent().filter(is_invariant);
        let loops = Vec::from_iter(std::iter::successors(innermost, outer).take(MAX_LEVELS));
        if loops.is_empty() {
            return Ok(());
        }
        check_movable(inst)?;
        let mut outcome = Ok(());
        for around in loops.into_iter().rev() {
            outcome = self.leave(inst, around);
            if self.destinations.contains_key(&inst) {
                break;
            }
        }
        outcome
    }

    fn leave(&mut self, inst: Inst, around: Loop) -> Result<(), Reason> {
        // Any other terminator, such as a `callbr` or `catchret`, does something on the way in.
        let preheader = around
            .preheader()
            .filter(|block| block.terminator().opcode() == Opcode::Br);
        let place = preheader.map_or_else(|| around.header().first_non_phi(), Block::terminator);
        if inst.may_read() && around.may_write_what_is_read_by(inst) {
            return Err(Reason::Overwritten);
        }
        let is_certain_to_run = around.is_certain_to_run(inst);
        if !(is_certain_to_run && may_run_once_for_all(inst)) {
            check_speculatable(inst, place)?;
        }
        if let Some(preheader) = preheader {
            self.destinations.insert(inst, preheader);
            self.moves.push(Move {
                inst,
                preheader,
                is_certain_to_run,
            });
        } else if self.loops_with_entrance.insert(around) {
            self.entrances.push(Entrance {
                header: around.header(),
                entering: around.entering_blocks(),
                wanted_for: inst,
            });
        }
        Ok(())
    }

    fn carry_out(self, options: &Options, refusals: &mut Refusals) -> bool {
        let mut has_changed = !self.moves.is_empty();
        for Move {
            inst,
            preheader,
            is_certain_to_run,
        } in self.moves
        {
            if is_certain_to_run {
                remark!(
                    Passed,
                    "Hoisted",
                    inst,
                    "hoisted {inst} to {preheader}: it is invariant and certain to run, so it keeps its attributes and metadata"
                );
                inst.move_to(Builder::before(preheader.terminator()));
            } else {
                remark!(
                    Passed,
                    "Hoisted",
                    inst,
                    "hoisted {inst} to {preheader}: it is invariant and safe to speculate once stripped"
                );
                speculate_before(inst, preheader.terminator(), options);
            }
            count("hoisted");
        }
        for Entrance {
            header,
            entering,
            wanted_for,
        } in self.entrances
        {
            if let Some(preheader) = header.gather("preheader", &entering) {
                remark!(
                    Passed,
                    "Preheader",
                    header,
                    "made {preheader} for what can leave the loop at {header}"
                );
                count("preheaders-made");
                has_changed = true;
            } else {
                refusals.add(wanted_for, Reason::NoPreheader);
            }
        }
        has_changed
    }
}

/// Whether `inst` computes a value that could be the same in every iteration.
fn is_candidate(inst: Inst) -> bool {
    !inst.is_terminator()
        && inst.opcode() != Opcode::Alloca
        && !inst.ty().is_void()
        && !inst.is(Property::ExceptionPad)
}

/// Whether one run of a movable instruction can stand for all, given that the first is certain.
fn may_run_once_for_all(inst: Inst) -> bool {
    !inst.has_side_effects() && inst.check_motion(Motion::RunOnce).is_ok()
}
