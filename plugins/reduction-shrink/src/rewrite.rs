//! Builds the narrow chain beside the wide one, link by link, and erases the wide one.
//!
//! Each new link holds the low bits of its original, or all of them if that is narrow already. It
//! has no flags: a sum that cannot wrap in 32 bits does in 8.

use passloom_sdk::Signedness::{Signed, Unsigned};
use passloom_sdk::prelude::*;

use crate::casts::{as_mask, at_most, constant_of, pass_name, truncate, widen, width_of};
use crate::width::Narrowing;

/// Sees to it that the start value can be truncated at the end of each block that it comes from.
/// That takes a new block if an `invoke` yields it. Says whether it could.
pub fn make_room_for_start(reduction: &Reduction) -> bool {
    let phi = reduction.phi;
    let cramped = phi.entries().into_iter().find(|&(value, from)| {
        let terminator = from.terminator();
        value != reduction.next && (value == terminator || terminator.is(Property::ExceptionPad))
    });
    cramped.is_none_or(|(_, from)| phi.block().gather("preheader", &[from]).is_some())
}

/// Replaces the chain of `reduction` by a narrow one.
pub fn narrow(reduction: &Reduction, narrowing: &Narrowing) {
    let links: Vec<Inst> = reduction.chain.iter().map(|&(link, _)| link).collect();
    let mut chain = NarrowChain {
        narrowing,
        links: HandleMap::default(),
        terms: HandleMap::default(),
        wide_terms: Vec::new(),
    };
    for &link in &links {
        let narrow = chain.build(link);
        pass_name(link, narrow);
        chain.links.insert(*link, narrow);
    }
    for phi in links.iter().filter_map(|link| link.as_phi()) {
        let narrow = chain.links[&phi.into()]
            .as_phi()
            .expect("a phi stays a phi");
        for (value, from) in phi.entries() {
            narrow.add_entry(chain.operand(value, from.terminator()), from);
        }
    }

    // The users are looked up afresh: those of another reduction may have been rewritten.
    let is_link: HandleSet<Inst> = links.iter().copied().collect();
    for &link in &links {
        let mut users = link.users();
        users.retain(|user| !is_link.contains(user));
        widen(
            link,
            chain.links[&*link],
            narrowing.extensions.get(&link).copied(),
            users,
        );
    }
    Inst::erase_all(&links);
    for term in chain.wide_terms {
        term.erase_if_dead();
    }
}

struct NarrowChain<'a> {
    narrowing: &'a Narrowing,
    /// What stands for each link so far.
    links: HandleMap<Value, Value>,
    /// What stands for a term, from some point of a block on.
    terms: HandleMap<(Value, Block), Value>,
    wide_terms: Vec<Inst>,
}

impl NarrowChain<'_> {
    /// What stands for `link`. A phi is left without entries.
    fn build(&mut self, link: Inst) -> Value {
        let place = Builder::before(link);
        let ty = at_most(link.ty(), self.narrowing.width);
        let narrow_width = width_of(link).min(self.narrowing.width);
        match link.opcode() {
            Opcode::Phi => link.block().add_phi(ty).into(),
            Opcode::Trunc | Opcode::ZExt => place.resize(self.operand_at(link, 0), ty, Unsigned),
            Opcode::SExt => place.resize(self.operand_at(link, 0), ty, Signed),
            // Both halves of `ashr (shl %x, n), n` are made at the second.
            Opcode::Shl => self.operand_at(link, 0),
            Opcode::AShr => {
                let amount = constant_of(link.operand(1)).expect("a mask shifts by a constant");
                let kept = width_of(link) - amount.to_u32_at_most(width_of(link));
                let source = self.operand_at(link, 0);
                if kept >= narrow_width {
                    return source;
                }
                let amount = ty.constant(narrow_width - kept);
                place.ashr(place.shl(source, amount), amount).into()
            }
            Opcode::And
                if let Some((masked, mask)) = as_mask(link)
                    && mask.trailing_ones() >= narrow_width =>
            {
                self.operand(masked, link)
            }
            Opcode::ICmp => {
                let predicate = link.predicate().expect("an icmp has a predicate");
                let predicate = self
                    .comparison_of(link.operand(0))
                    .map_or(predicate, |new| predicate.with_signedness(new));
                place
                    .icmp(
                        predicate,
                        self.operand_at(link, 0),
                        self.operand_at(link, 1),
                    )
                    .into()
            }
            Opcode::Select => {
                let condition = link.operand(0);
                let condition = self.links.get(&condition).copied().unwrap_or(condition);
                let select = place.select(
                    condition,
                    self.operand_at(link, 1),
                    self.operand_at(link, 2),
                );
                for kind in ["prof", "unpredictable"] {
                    select.set_attachment(kind, link.attachment(kind));
                }
                select.into()
            }
            Opcode::Call => {
                let mut name = link
                    .intrinsic()
                    .expect("a call in the chain is a minimum or maximum");
                if self.comparison_of(*link) == Some(Unsigned) {
                    name.replace_range(..1, "u");
                }
                let arguments = [self.operand_at(link, 1), self.operand_at(link, 2)];
                place.intrinsic(&name, &[ty], ty, &arguments).into()
            }
            opcode => place
                .binary(opcode, self.operand_at(link, 0), self.operand_at(link, 1))
                .into(),
        }
    }

    /// How `operand` is compared once it is narrow; `None` if it keeps its width.
    fn comparison_of(&self, operand: Value) -> Option<Signedness> {
        (width_of(operand) > self.narrowing.width).then_some(self.narrowing.comparison)
    }

    fn operand_at(&mut self, link: Inst, index: usize) -> Value {
        self.operand(link.operand(index), link)
    }

    /// What stands for a link or term just before `user`.
    fn operand(&mut self, value: Value, user: Inst) -> Value {
        if let Some(&narrow) = self.links.get(&value) {
            return narrow;
        }
        *self.terms.entry((value, user.block())).or_insert_with(|| {
            self.wide_terms.extend(value.as_inst());
            truncate(Builder::before(user), value, self.narrowing.width)
        })
    }
}
