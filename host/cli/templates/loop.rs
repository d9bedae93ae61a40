use passloom_sdk::prelude::*;

#[options]
struct Options {
    /// Leave loops alone that are nested less deeply.
    #[default(1)]
    min_depth: usize,
}

/// Moves bitwise operations that are the same in every round out of their loop.
#[pass(name = "@NAME@")]
fn run(the_loop: Loop, options: &Options) {
    if the_loop.depth() < options.min_depth {
        return;
    }
    for inst in the_loop.instructions() {
        if matches!(inst.opcode(), Opcode::And | Opcode::Or | Opcode::Xor)
            && !inst.operands().into_iter().any(|operand| the_loop.defines(operand))
            && let Some(preheader) = the_loop.ensure_preheader()
        {
            remark!(Passed, "Hoisted", inst, "{inst} left its loop");
            inst.move_to(Builder::before(preheader.terminator()));
            inst.forget_location();
            count("hoisted");
        }
    }
}
