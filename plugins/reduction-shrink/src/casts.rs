//! The borders of a narrow chain: truncating what enters it and widening what leaves it, without
//! the casts and masks that would undo each other.

use passloom_sdk::Signedness::{Signed, Unsigned};
use passloom_sdk::prelude::*;

/// How many casts and masks around a term are looked through.
const MAX_LAYERS: usize = 4;

/// The width of an integer, or of each lane.
pub fn width_of(value: impl Into<Value>) -> u32 {
    value
        .into()
        .ty()
        .scalar()
        .int_width()
        .expect("the chain holds integers")
}

/// `ty` with no more than `width` bits in each lane.
pub fn at_most(ty: Type, width: u32) -> Type {
    let lane = Type::int(ty.scalar().int_width().map_or(width, |own| own.min(width)));
    let lanes = ty.length().unwrap_or(1) as u32;
    match ty.kind() {
        TypeKind::Vector => Type::vector(lane, lanes),
        TypeKind::ScalableVector => Type::scalable_vector(lane, lanes),
        _ => lane,
    }
}

/// The integer that a constant is, or that all its lanes are.
pub fn constant_of(value: Value) -> Option<Int> {
    value.as_int().or_else(|| value.as_splat()?.as_int())
}

/// The low `width` bits of a term, which is still computed wide.
///
/// ```text
/// %term = zext i8 %byte to i32      =>    %byte
/// %term = and i32 %word, 255        =>    trunc i32 %word to i8
/// ```
pub fn truncate(place: Builder, mut term: Value, width: u32) -> Value {
    let ty = at_most(term.ty(), width);
    if let Some(constant) = constant_of(term) {
        return ty.in_every_lane(
            constant
                .resize(width.min(constant.width()), Unsigned)
                .into(),
        );
    }
    let mut extension = Unsigned;
    for _ in 0..MAX_LAYERS {
        let Some(inst) = term.as_inst().filter(|_| width_of(term) > width) else {
            break;
        };
        (term, extension) = match (inst.opcode(), as_mask(inst)) {
            (Opcode::Trunc | Opcode::ZExt, _) => (inst.operand(0), Unsigned),
            (Opcode::SExt, _) => (inst.operand(0), Signed),
            (_, Some((masked, mask))) if mask.trailing_ones() >= width => (masked, Unsigned),
            _ => break,
        };
    }
    place.resize(term, ty, extension)
}

/// Makes `users` of `wide` use `narrow`. `extension` is the one that gives all of `wide` back; without
/// one, they demand no more than `narrow` has.
///
/// ```text
/// %last = phi i32 [ %wide, %latch ]       =>    %last = phi i8 [ %narrow, %latch ]
/// %byte = trunc i32 %last to i8           =>    %last
/// %low = and i32 %last, 255               =>    zext i8 %last to i32
/// ```
pub fn widen(wide: Inst, narrow: Value, extension: Option<Signedness>, users: Vec<Inst>) {
    let signedness = extension.unwrap_or(Unsigned);
    let (mut pending, mut replaced_phis) = (vec![(wide, narrow, users)], Vec::new());
    while let Some((wide, narrow, users)) = pending.pop() {
        let mut widened = None;
        for user in users {
            if !user.is_alive() || !user.operands().contains(&wide) {
                continue;
            }
            if let Some(phi) = user.as_phi().filter(|&phi| only_passes_on(phi, wide)) {
                let narrow_phi = phi.block().add_phi(narrow.ty());
                for (index, (_, from)) in phi.entries().into_iter().enumerate() {
                    narrow_phi.add_entry(narrow, from);
                    phi.set_operand(index, wide.ty().poison());
                }
                pass_name(user, narrow_phi.into());
                pending.push((user, narrow_phi.into(), user.users()));
                replaced_phis.push(user);
            } else if let Some(direct) = extension_in_place_of(user, narrow, signedness) {
                user.replace_with(Builder::before(user).resize(narrow, user.ty(), direct));
            } else {
                let widened = *widened.get_or_insert_with(|| {
                    let place = Builder::after(wide).expect("there is room for a cast");
                    place.resize(narrow, wide.ty(), signedness)
                });
                for (index, operand) in user.operands().into_iter().enumerate() {
                    if operand == wide {
                        user.set_operand(index, widened);
                    }
                }
            }
        }
        // A variable may be described only by what has all its bits.
        if let Some(widened) = widened.filter(|_| extension.is_some()) {
            wide.replace_uses(widened);
        }
    }
    Inst::erase_all(&replaced_phis);
}

/// Gives `new` the name of `old`, unless it has one.
pub fn pass_name(old: Inst, new: Value) {
    let name = old.name_bytes();
    if !name.is_empty() && new.name_bytes().is_empty() {
        old.set_name("");
        new.set_name(name);
    }
}

/// The value and the constant of `and %value, constant`.
pub fn as_mask(inst: Inst) -> Option<(Value, Int)> {
    let [left, right] =
        (inst.opcode() == Opcode::And).then(|| [inst.operand(0), inst.operand(1)])?;
    constant_of(right)
        .map(|mask| (left, mask))
        .or_else(|| Some((right, constant_of(left)?)))
}

fn only_passes_on(phi: Phi, value: Inst) -> bool {
    phi.operands().iter().all(|&operand| operand == value) && Builder::after(phi).is_some()
}

/// How one cast of `narrow` gives what `user` makes of its extension by `signedness`, if one does.
fn extension_in_place_of(user: Inst, narrow: Value, signedness: Signedness) -> Option<Signedness> {
    match user.opcode() {
        Opcode::Trunc if width_of(user) <= width_of(narrow) => Some(signedness),
        _ if user
            .operands()
            .iter()
            .any(|operand| operand.ty() == narrow.ty()) =>
        {
            None
        }
        Opcode::Trunc | Opcode::SExt => Some(signedness),
        Opcode::ZExt if signedness == Unsigned => Some(Unsigned),
        _ => {
            let (_, mask) = as_mask(user)?;
            (mask == Int::low_bits(mask.width(), width_of(narrow))).then_some(Unsigned)
        }
    }
}
