//! The names and numbers under which the values of one body are written.

use cranelift_entity::EntityRef;
use passloom_ir::{Body, Type, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::output::Output;

/// What is written for an operand that is not in the body, as LLVM does.
pub(super) const DANGLING: &str = "<badref>";

const ABSENT: u32 = u32::MAX;
const NAMED: u32 = u32::MAX - 1;

/// For each value its number, or `NAMED`, or `ABSENT`.
#[derive(Default)]
pub(super) struct LocalNames {
    params: Vec<u32>,
    blocks: Vec<u32>,
    insts: Vec<u32>,
    /// The values whose own name an older value has.
    renamed: FxHashMap<Value, Vec<u8>>,
}

impl LocalNames {
    pub fn assign(&mut self, body: &Body) {
        let mut next = 0;
        let mut slot = |value: Value| {
            if body.name_stamp(value).is_some() {
                return NAMED;
            }
            next += 1;
            next - 1
        };
        self.params.clear();
        self.params
            .extend(body.params().map(|param| slot(param.into())));
        self.blocks.clear();
        self.blocks.resize(body.block_id_bound(), ABSENT);
        self.insts.clear();
        self.insts.resize(body.inst_id_bound(), ABSENT);
        for block in body.blocks() {
            self.blocks[block.index()] = slot(block.into());
            for inst in body
                .insts_and_records(block)
                .filter(|&inst| body.inst(inst).ty != Type::VOID)
            {
                self.insts[inst.index()] = slot(inst.into());
            }
        }
        self.renamed = if body.may_repeat_names() {
            self.rename_repeats(body)
        } else {
            FxHashMap::default()
        };
    }

    /// Writes a value's name or number, without the `%`.
    #[inline]
    pub fn write(&self, out: &mut Vec<u8>, body: &Body, value: Value) {
        match self.slot(value) {
            ABSENT => out.text(DANGLING),
            NAMED => self.write_name(out, body, value),
            number => out.number(number.into()),
        }
    }

    #[inline(never)]
    fn write_name(&self, out: &mut Vec<u8>, body: &Body, value: Value) {
        match self.renamed.get(&value) {
            Some(name) => out.name(name),
            None => out.name(body.local_name(value).unwrap_or_default()),
        }
    }

    #[inline]
    fn slot(&self, value: Value) -> u32 {
        let slot = match value.kind() {
            ValueKind::Inst(inst) => self.insts.get(inst.index()),
            ValueKind::Block(block) => self.blocks.get(block.index()),
            ValueKind::Param(param) => self.params.get(param.index()),
            _ => None,
        };
        slot.copied().unwrap_or(ABSENT)
    }

    /// Gives each later holder of a name the first free one of `name.1`, `name.2`, ...
    fn rename_repeats(&self, body: &Body) -> FxHashMap<Value, Vec<u8>> {
        let values = (body.params().map(Value::from))
            .chain(body.blocks().map(Value::from))
            .chain(body.all_insts().map(Value::from));
        let mut named: Vec<Value> = values.filter(|&value| self.slot(value) == NAMED).collect();
        named.sort_by_key(|&value| body.name_stamp(value));
        let name_of = |value| -> &[u8] { body.local_name(value).unwrap_or_default() };
        let mut taken = FxHashSet::default();
        named.retain(|&value| !taken.insert(name_of(value)));
        // New names cannot clash with each other: each ends in its own suffix, after its own base.
        let mut suffixes = FxHashMap::<&[u8], u64>::default();
        let mut renamed = FxHashMap::default();
        for value in named {
            let suffix = suffixes.entry(name_of(value)).or_default();
            let name = loop {
                *suffix += 1;
                let mut name = [name_of(value), b"."].concat();
                name.number(*suffix);
                if !taken.contains(&name[..]) {
                    break name;
                }
            };
            renamed.insert(value, name);
        }
        renamed
    }
}
