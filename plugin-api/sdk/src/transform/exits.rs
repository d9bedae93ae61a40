//! All the ways out of a function.

use crate::{Block, Builder, Call, Flag, Function, Inst, Opcode, Property, Type};

impl Function {
    /// The last place before each `ret` and `resume`. Before a `musttail` call or a deoptimization,
    /// which nothing may separate from its `ret`, the place is before that call.
    ///
    /// An exception that a plain `call` throws leaves by none of these, unless
    /// [`catch_unwinding`](Self::catch_unwinding) has been called first.
    pub fn exits(self) -> Vec<Builder> {
        let terminators = self.blocks().into_iter().map(Block::terminator);
        let last = terminators.filter(|last| matches!(last.opcode(), Opcode::Ret | Opcode::Resume));
        last.map(|last| Builder::before(last.block().closing_call().map_or(last, Inst::from)))
            .collect()
    }

    /// Makes every call that may throw unwind through a `resume` of this function, so that
    /// [`exits`](Self::exits) are all the ways out but for `longjmp` and `exit`. Says whether it
    /// could: the function needs a personality, and one that uses `landingpad`.
    pub fn catch_unwinding(self) -> bool {
        let instructions = self.instructions();
        let may_leave = |call: &Call| {
            call.opcode() == Opcode::Call
                && call.is(Property::MayThrow)
                && call.intrinsic().is_none()
                && call
                    .callee()
                    .as_inline_assembly()
                    .is_none_or(|assembly| assembly.may_unwind)
                && !call.has_flag(Flag::MustTail)
        };
        let calls: Vec<Call> = instructions
            .iter()
            .filter_map(|inst| inst.as_call())
            .filter(may_leave)
            .collect();
        let pads: Vec<Inst> = instructions
            .into_iter()
            .filter(|inst| inst.is(Property::ExceptionPad))
            .collect();
        if self.has_attribute("nounwind") || (calls.is_empty() && pads.is_empty()) {
            return true;
        }
        if self.personality().is_none() || pads.iter().any(|pad| pad.opcode() != Opcode::LandingPad)
        {
            return false;
        }
        // A pad that only catches some exceptions is passed over by the others.
        pads.iter()
            .for_each(|pad| pad.set_flag(Flag::Cleanup, true));
        if !calls.is_empty() {
            let ty = pads.first().map_or_else(
                || Type::structure(&[Type::pointer(), Type::int(32)]),
                |pad| pad.ty(),
            );
            let cleanup = self.add_block().named("unwind");
            let builder = Builder::at_end(cleanup);
            builder.resume(builder.landing_pad(ty, &[]));
            for call in calls {
                call.into_invoke(cleanup);
            }
        }
        true
    }
}

impl Block {
    /// The call that must stay just before this block's `ret`: a `musttail` call or a deoptimization.
    pub fn closing_call(self) -> Option<Call> {
        let before = self.terminator().previous()?;
        let call = if before.opcode() == Opcode::BitCast {
            before.previous()?
        } else {
            before
        }
        .as_call()?;
        (call.has_flag(Flag::MustTail)
            || call
                .intrinsic()
                .is_some_and(|name| name == "experimental.deoptimize"))
        .then_some(call)
    }
}

impl Call {
    /// Turns this `call` into an `invoke` that unwinds to `unwind`, whose phis are not told.
    pub fn into_invoke(self, unwind: Block) -> Call {
        let head = self.block();
        let normal = self
            .next()
            .expect("a `call` is no terminator")
            .split_block()
            .named_after(head, "cont");
        head.terminator().erase();
        let builder = Builder::at_end(head).located(self.location());
        let invoke = self.rebuild(
            builder,
            (self.function_type(), self.callee()).into(),
            &self.arguments(),
            &[normal, unwind],
        );
        self.replace_with(invoke);
        invoke
    }
}
