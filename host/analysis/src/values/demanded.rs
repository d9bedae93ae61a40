//! Demanded bits: which bits of a result can matter to what the function does.
//!
//! Demands flow backwards from users, to the least fixed point. A question solves all that its
//! instruction feeds, which is exact, so the answers for those instructions are kept too.

use std::cell::RefCell;

use passloom_facts::Int;
use passloom_facts::Signedness::Unsigned;
use passloom_ir::{AttrKind, Function, Inst, Intrinsic, Opcode, Symbol, Use};
use rustc_hash::{FxHashMap, FxHashSet};

use super::splat;
use crate::{Analyses, Dependence, Kind, Stamp};

type Demands = FxHashMap<Inst, Int>;

#[derive(Default)]
pub(super) struct Cache(RefCell<(Stamp, Demands)>);

impl Analyses<'_> {
    /// The bits of an integer result, or of each lane, that its users may depend on.
    ///
    /// The others may be changed freely, if the [users that then see other
    /// bits](Analyses::users_seeing_undemanded_bits) lose their flags.
    pub fn demanded_bits(self, inst: Inst) -> Option<Int> {
        let function = self.function;
        int_width(function, inst)?;
        let mut state = self.cache.values.demanded.0.borrow_mut();
        let stamp = Dependence::Values.stamp(function);
        if state.0 != stamp {
            *state = (stamp, Demands::default());
        }
        let ledger = self.ledger();
        let Some(known) = state.1.get(&inst) else {
            return Some(ledger.miss(Kind::DemandedBits, || solve(function, inst, &mut state.1)));
        };
        ledger.hit(Kind::DemandedBits);
        if ledger.verifies() {
            ledger.check(Kind::DemandedBits.name(), || {
                let uses = function.uses(inst.into());
                let demands = uses.map(|used| of_use(function, used, known.width(), &state.1));
                demands.fold(Int::zero(known.width()), |all, demand| all.or(&demand)) == *known
            });
        }
        Some(known.clone())
    }

    /// The bits of one integer operand, or of each lane, that its user may depend on.
    pub fn demanded_bits_of_use(self, used: Use) -> Option<Int> {
        let (function, module) = (self.function, self.function.module);
        let operand = *function.operands(used.user).get(used.index)?;
        let width = module.int_width(module.scalar_type(function.type_of(operand)))?;
        let result = self
            .demanded_bits(used.user)
            .filter(|_| passes_demand_on(function, used.user));
        Some(result.map_or_else(
            || Int::all_ones(width),
            |result| of_operand(function, used, width, &result),
        ))
    }

    /// The instructions whose operands may change when undemanded bits of `inst` do. Flags such as
    /// `nsw`, `exact` and `disjoint` on them may then be untrue.
    pub fn users_seeing_undemanded_bits(self, inst: Inst) -> Vec<Inst> {
        let (mut users, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![inst]);
        while let Some(changed) = pending.pop() {
            if self
                .demanded_bits(changed)
                .is_some_and(|bits| !bits.is_all_ones())
            {
                let fresh = self.function.uses(changed.into()).map(|used| used.user);
                pending.extend(
                    fresh
                        .filter(|&user| seen.insert(user))
                        .inspect(|&user| users.push(user)),
                );
            }
        }
        users
    }
}

fn solve(function: Function<'_>, root: Inst, demands: &mut Demands) -> Int {
    let zero = |inst| Int::zero(int_width(function, inst).unwrap_or(1));
    let mut pending = vec![root];
    demands.insert(root, zero(root));
    let mut next = 0;
    while let Some(&inst) = pending.get(next) {
        next += 1;
        for Use { user, .. } in function.uses(inst.into()) {
            if !demands.contains_key(&user) && passes_demand_on(function, user) {
                demands.insert(user, zero(user));
                pending.push(user);
            }
        }
    }
    let open: FxHashSet<Inst> = pending.iter().copied().collect();
    for &inst in pending.iter().rev() {
        let nothing = zero(inst);
        let demands_made = function
            .uses(inst.into())
            .map(|used| of_use(function, used, nothing.width(), demands));
        let demand = demands_made.fold(nothing.clone(), |all, demand| all.or(&demand));
        demands.insert(inst, demand);
    }
    while let Some(user) = pending.pop() {
        for (index, operand) in function.operands(user).iter().enumerate() {
            let Some(operand) = operand.as_inst().filter(|operand| open.contains(operand)) else {
                continue;
            };
            let old = &demands[&operand];
            let demand = of_use(function, Use { user, index }, old.width(), demands);
            if !demand.is_subset_of(old) {
                demands.insert(operand, old.or(&demand));
                pending.push(operand);
            }
        }
    }
    demands[&root].clone()
}

fn int_width(function: Function<'_>, inst: Inst) -> Option<u32> {
    function
        .module
        .int_width(function.module.scalar_type(function.inst(inst).ty))
}

/// Whether `inst` needs its operands only for the sake of its own integer result.
fn passes_demand_on(function: Function<'_>, inst: Inst) -> bool {
    use Opcode::*;
    let data = function.inst(inst);
    let is_transparent = match data.opcode {
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | Trunc | ZExt | SExt | Phi
        | Select | Freeze | ExtractElement | InsertElement | ShuffleVector => true,
        Call => function.call(inst).is_some_and(|call| {
            use Intrinsic::{BSwap, BitReverse, Fshl, Fshr};
            let restricts = |list| {
                let list = function.module.attr_list(list);
                let sets = [&list.result].into_iter().chain(&list.params);
                sets.flat_map(|&set| function.module.attrs(set))
                    .any(|attr| attr.kind() != Some(AttrKind::NoUndef))
            };
            matches!(call.intrinsic(), Some(BSwap | BitReverse | Fshl | Fshr))
                && call.site.bundles.is_empty()
                && function.attachment(inst, Symbol::RANGE).is_none()
                && !restricts(call.site.attributes)
                && !restricts(call.callee_attributes())
        }),
        _ => false,
    };
    is_transparent && data.unknown_flags.is_none() && int_width(function, inst).is_some()
}

fn of_use(function: Function<'_>, used: Use, width: u32, demands: &Demands) -> Int {
    match demands.get(&used.user) {
        Some(result) if passes_demand_on(function, used.user) => {
            of_operand(function, used, width, result)
        }
        _ => Int::all_ones(width),
    }
}

/// The bits of an operand that the bits `result` of its user depend on. It grows with `result`.
fn of_operand(function: Function<'_>, Use { user, index }: Use, width: u32, result: &Int) -> Int {
    use Opcode::*;
    let operands = function.operands(user);
    let constant = |index: usize| {
        splat(function.module, *operands.get(index)?).filter(|int| int.width() == width)
    };
    let amount = || {
        constant(1)
            .map(|amount| amount.to_u32_at_most(width))
            .filter(|&amount| amount < width)
    };
    let and_below = |bits: &Int| Int::low_bits(width, width - bits.leading_zeros());
    let and_above = |bits: &Int| Int::high_bits(width, width - bits.trailing_zeros());
    let sign_if = |is_demanded: bool| Int::high_bits(width, u32::from(is_demanded));
    match (function.opcode(user), index) {
        (Trunc | ZExt, _) => result.resize(width, Unsigned),
        (SExt, _) => result
            .resize(width, Unsigned)
            .or(&sign_if(!result.fits(width, Unsigned))),
        _ if result.width() != width => Int::all_ones(width),
        (Add | Sub, _) => and_below(result),
        (Mul, _) => and_below(result)
            .lshr(constant(index ^ 1).map_or(0, |factor| factor.trailing_zeros().min(width - 1))),
        (And, _) => constant(index ^ 1).map_or_else(|| result.clone(), |mask| result.and(mask)),
        (Or, _) => {
            constant(index ^ 1).map_or_else(|| result.clone(), |mask| result.and(&mask.not()))
        }
        (Shl, 0) => amount().map_or_else(|| and_below(result), |amount| result.lshr(amount)),
        (LShr, 0) => amount().map_or_else(|| and_above(result), |amount| result.shl(amount)),
        (AShr, 0) => amount().map_or_else(
            || and_above(result),
            |amount| {
                result
                    .shl(amount)
                    .or(&sign_if(result.leading_zeros() < amount))
            },
        ),
        (Xor | Phi | Freeze, _)
        | (Select, 1 | 2)
        | (ExtractElement, 0)
        | (InsertElement | ShuffleVector, 0 | 1) => result.clone(),
        (Call, 1 | 2) => {
            let intrinsic = function.call(user).and_then(|call| call.intrinsic());
            let shift = constant(3)
                .and_then(Int::to_u64)
                .map(|shift| (shift % u64::from(width)) as u32);
            // How far the first argument moves up; the second moves down by the rest of the width.
            let up = match (intrinsic, shift) {
                (Some(Intrinsic::BitReverse), _) => return result.reverse_bits(),
                (Some(Intrinsic::BSwap), _) if width.is_multiple_of(8) => {
                    return result.swap_bytes();
                }
                (Some(Intrinsic::Fshl), Some(shift)) => shift,
                (Some(Intrinsic::Fshr), Some(shift)) => width - shift,
                _ => return Int::all_ones(width),
            };
            if index == 1 {
                result.lshr(up)
            } else {
                result.shl(width - up)
            }
        }
        _ => Int::all_ones(width),
    }
}
