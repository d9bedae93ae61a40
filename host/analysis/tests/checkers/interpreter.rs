//! Runs functions of narrow integers. It has its own arithmetic, so that it shares no mistake with
//! the analyses.

use passloom_ir::{Block, Detail, Flags, Function, Inst, Opcode, Predicate, Value, ValueKind};

/// The bits of an integer, or `None` for poison.
pub type Bits = Option<u64>;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned(Bits),
    UndefinedBehavior,
    /// It was stopped between two blocks.
    TooLong,
}

pub struct Machine<'a> {
    function: Function<'a>,
    arguments: &'a [u64],
    results: Vec<Bits>,
    /// Whether flags such as `nsw` are ignored.
    pub ignores_flags: bool,
    /// An instruction, and the bits that are flipped in each of its results.
    pub flips: Option<(Inst, u64)>,
}

impl<'a> Machine<'a> {
    pub fn new(function: Function<'a>, arguments: &'a [u64]) -> Self {
        Self {
            function,
            arguments,
            results: vec![None; function.inst_id_bound()],
            ignores_flags: false,
            flips: None,
        }
    }

    pub fn get(&self, value: Value) -> Bits {
        match value.kind() {
            ValueKind::Inst(inst) => self.results[inst.as_u32() as usize],
            ValueKind::Param(param) => Some(self.arguments[param.as_u32() as usize]),
            _ => self.function.module.as_int(value)?.to_u64(),
        }
    }

    /// Runs at most `limit` blocks. `observe` is called at the end of each, before its terminator.
    pub fn run(&mut self, limit: usize, mut observe: impl FnMut(&Self, Block)) -> Ending {
        let function = self.function;
        let (mut block, mut previous) = (function.entry_block(), function.entry_block());
        for _ in 0..limit {
            let phis = function.phis(block).map(|phi| {
                (
                    phi,
                    self.get(function.incoming_from(phi, previous).unwrap()),
                )
            });
            for (phi, bits) in phis.collect::<Vec<_>>() {
                self.set(phi, bits);
            }
            let terminator = function.terminator(block).unwrap();
            for inst in function
                .insts(block)
                .filter(|&inst| inst != terminator && function.opcode(inst) != Opcode::Phi)
            {
                let Some(bits) = self.evaluate(inst) else {
                    return Ending::UndefinedBehavior;
                };
                self.set(inst, bits);
            }
            observe(self, block);
            let operands = function.operands(terminator);
            let target = match (
                function.opcode(terminator),
                operands.len(),
                self.get(operands[0]),
            ) {
                (Opcode::Ret, _, bits) => return Ending::Returned(bits),
                (Opcode::Br, 1, _) => operands[0],
                (_, _, None) => return Ending::UndefinedBehavior,
                (Opcode::Br, _, Some(test)) => operands[2 - test as usize],
                (_, _, bits) => operands[2..]
                    .chunks(2)
                    .find(|case| self.get(case[0]) == bits)
                    .map_or(operands[1], |case| case[1]),
            };
            (previous, block) = (block, target.as_block().unwrap());
        }
        Ending::TooLong
    }

    /// What `inst` would give now; `None` if that is undefined behaviour.
    pub fn evaluate(&self, inst: Inst) -> Option<Bits> {
        let (function, data) = (self.function, self.function.inst(inst));
        let call = function.call(inst);
        let operands = call.map_or(function.body.operands(inst), |call| call.arguments());
        let name = match call {
            Some(call) => function
                .module
                .intrinsic_name(call.callee().as_global().unwrap())
                .unwrap(),
            None => data.opcode.keyword().as_bytes(),
        };
        let name = std::str::from_utf8(name).unwrap();
        let name = name.rsplit_once(".i").map_or(name, |parts| parts.0);
        let width = function
            .module
            .int_width(function.type_of(operands[0]))
            .unwrap();
        let operand = |index: usize| {
            operands
                .get(index)
                .map_or(Some(0), |&value| self.get(value))
        };
        let (least, all_ones) = (1 << (width - 1), (1 << width) - 1);
        match (name, operand(0), operand(1)) {
            ("assume", holds, _) => return (holds == Some(1)).then_some(None),
            ("freeze", bits, _) => return Some(bits.or(Some(0x5555))),
            ("select", test, _) => return Some(test.and_then(|test| operand(2 - test as usize))),
            ("udiv" | "sdiv" | "urem" | "srem", _, None | Some(0)) => return None,
            ("sdiv" | "srem", dividend, divisor)
                if divisor == Some(all_ones) && dividend.is_none_or(|bits| bits == least) =>
            {
                return None;
            }
            _ => {}
        }
        let flags = if self.ignores_flags {
            Flags::empty()
        } else {
            data.flags
        };
        let result_width = function.module.int_width(data.ty).unwrap();
        let compute = || {
            compute(
                name,
                flags,
                data.detail,
                (width, result_width),
                [operand(0)?, operand(1)?, operand(2)?],
            )
        };
        Some(compute())
    }

    fn set(&mut self, inst: Inst, bits: Bits) {
        let width = self
            .function
            .module
            .int_width(self.function.inst(inst).ty)
            .unwrap_or(0);
        let flips = self
            .flips
            .filter(|flips| flips.0 == inst)
            .map_or(0, |flips| flips.1);
        self.results[inst.as_u32() as usize] = bits.map(|bits| (bits ^ flips) & ((1 << width) - 1));
    }
}

fn compute(
    name: &str,
    flags: Flags,
    detail: Detail,
    (width, result_width): (u32, u32),
    operands: [u64; 3],
) -> Bits {
    let [a, b, c] = operands.map(|bits| bits as i64);
    let [sa, sb, _] = [a, b, c].map(|bits| bits << (64 - width) >> (64 - width));
    let (size, half, bits) = (
        1i64 << result_width,
        1i64 << (result_width - 1),
        i64::from(width),
    );
    let unless = |flag, is_broken: bool, result: i64| {
        (!(flags.contains(flag) && is_broken)).then_some(result)
    };
    let wrapping = |unsigned: i64, signed: i64| {
        unless(Flags::NUW, !(0..size).contains(&unsigned), 0).and(unless(
            Flags::NSW,
            !(-half..half).contains(&signed),
            unsigned,
        ))
    };
    let result = match name {
        "shl" | "lshr" | "ashr" if b >= bits => None,
        "add" => wrapping(a + b, sa + sb),
        "sub" => wrapping(a - b, sa - sb),
        "mul" => wrapping(a * b, sa * sb),
        "shl" => wrapping(a << b, sa << b),
        "trunc" => wrapping(a, sa),
        "lshr" => unless(Flags::EXACT, a >> b << b != a, a >> b),
        "ashr" => unless(Flags::EXACT, a >> b << b != a, sa >> b),
        "udiv" => unless(Flags::EXACT, a % b != 0, a / b),
        "sdiv" => unless(Flags::EXACT, sa % sb != 0, sa / sb),
        "urem" => Some(a % b),
        "srem" => Some(sa % sb),
        "and" => Some(a & b),
        "or" => unless(Flags::DISJOINT, a & b != 0, a | b),
        "xor" => Some(a ^ b),
        "zext" => unless(Flags::NNEG, sa < 0, a),
        "sext" => Some(sa),
        "icmp" => {
            use Predicate::*;
            let Detail::IntCompare(predicate) = detail else {
                unreachable!()
            };
            let outcomes = [
                (Eq, a == b),
                (Ne, a != b),
                (Ult, a < b),
                (Ule, a <= b),
                (Ugt, a > b),
                (Uge, a >= b),
                (Slt, sa < sb),
                (Sle, sa <= sb),
                (Sgt, sa > sb),
                (Sge, sa >= sb),
            ];
            unless(
                Flags::SAMESIGN,
                (sa < 0) != (sb < 0),
                outcomes.contains(&(predicate, true)).into(),
            )
        }
        "smin" => Some(sa.min(sb)),
        "smax" => Some(sa.max(sb)),
        "umin" => Some(a.min(b)),
        "umax" => Some(a.max(b)),
        "uadd.sat" => Some((a + b).min(size - 1)),
        "usub.sat" => Some((a - b).max(0)),
        "sadd.sat" => Some((sa + sb).clamp(-half, half - 1)),
        "ssub.sat" => Some((sa - sb).clamp(-half, half - 1)),
        "abs" => (b == 0 || sa != -half).then_some(sa.abs()),
        "ctlz" | "cttz" if a == 0 => (b == 0).then_some(bits),
        "ctlz" => Some(i64::from(a.leading_zeros()) - (64 - bits)),
        "cttz" => Some(a.trailing_zeros().into()),
        "ctpop" => Some(a.count_ones().into()),
        "bitreverse" => Some(a.reverse_bits() >> (64 - bits)),
        "fshl" => Some((a << bits | b) << (c % bits) >> bits),
        "fshr" => Some((a << bits | b) >> (c % bits)),
        _ => panic!("the interpreter lacks `{name}`"),
    };
    result.map(|result| (result & (size - 1)) as u64)
}
