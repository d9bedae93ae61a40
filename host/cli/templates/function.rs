use passloom_sdk::pattern::{any, int, mul};
use passloom_sdk::prelude::*;

#[options]
struct Options {
    /// The largest shift to make.
    #[default(16)]
    max_shift: u32,
}

/// Turns multiplications by a power of two into shifts.
#[pass(name = "@NAME@")]
fn run(function: Function, options: &Options) {
    for inst in function.instructions() {
        if let Some((value, factor)) = inst.matches(mul(any(), int()))
            && factor.is_power_of_two()
            && factor.trailing_zeros() <= options.max_shift
        {
            remark!(Passed, "Shifted", inst, "{inst} is now a shift");
            let amount = inst.ty().constant(factor.trailing_zeros());
            inst.replace_with(Builder::before(inst).shl(value, amount));
            count("shifts");
        }
    }
}
