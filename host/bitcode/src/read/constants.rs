//! Reading a block of constants.
//!
//! A constant may name one that comes later. So those without parts are made as they come, and the
//! others wait for the end of the block.

use passloom_ir::{
    ConstExpr, ConstKind, Detail, Feature, Flags, Global, InRange, InlineAsm, Int, MAX_NESTING,
    Opcode, Symbol, Type, TypeKind, Value,
};

use super::operands::{Operands, bytes, width};
use super::tables::{Tables, Typed, entry};
use crate::codes::constant;
use crate::error::{Locate, Read};
use crate::numbers::{read_flags, read_float, read_predicate, read_signed, read_wide};
use crate::stream::{Block, Record};

/// Stands for a constant that has not been made yet. No constant has these bits.
const WAITING: u32 = 0;

/// A block whose address is taken. It may be in a body that has not been read yet.
pub(super) struct BlockAddress {
    pub function: Global,
    pub block: u32,
    pub key: Symbol,
    pub start: usize,
}

#[derive(Default)]
pub(super) struct ConstantReader {
    pub block_addresses: Vec<BlockAddress>,
    record: Record,
}

/// The constants that have parts, each with its number, in order.
struct Waiting<'r, 'a> {
    tables: &'r Tables<'a>,
    records: &'r [(usize, Record)],
    values: &'r mut [Typed],
    block_addresses: &'r mut Vec<BlockAddress>,
    depth: u32,
}

impl ConstantReader {
    /// Appends the constants of a block to `values`.
    pub fn read(&mut self, tables: &Tables<'_>, block: Block, values: &mut Vec<Typed>) -> Read<()> {
        let (mut ty, mut records) = (Type::I32, Vec::new());
        tables
            .stream
            .open(block)
            .for_each_record(&mut self.record, |record| {
                let mut operands = Operands::of(record);
                if record.code == constant::SET_TYPE {
                    ty = tables.ty(operands.next()?)?;
                    return match ty {
                        Type::VOID | Type::LABEL | Type::METADATA => {
                            Err(damaged!("no constant can have this type"))
                        }
                        _ => Ok(()),
                    };
                }
                let Some(value) = tables.leaf(record.code, ty, &mut operands)? else {
                    records.push((values.len(), record.clone()));
                    values.push(Typed {
                        value: Value::from_bits(WAITING),
                        ty,
                    });
                    return Ok(());
                };
                values.push(Typed { value, ty });
                operands.finish(record.code, "constant")
            })?;
        let mut waiting = Waiting {
            tables,
            records: &records,
            values,
            block_addresses: &mut self.block_addresses,
            depth: 0,
        };
        records
            .iter()
            .try_for_each(|(number, _)| waiting.part(*number as u64).map(drop))
    }
}

impl Tables<'_> {
    /// The constant of a record, unless it names others.
    fn leaf(&self, code: u32, ty: Type, operands: &mut Operands<'_>) -> Read<Option<Value>> {
        let (context, lane) = (self.context, self.context.scalar_type(ty));
        let scalar = match code {
            constant::NULL => return Ok(Some(context.const_zero(ty))),
            constant::UNDEF => return Ok(Some(context.intern_const(ty, ConstKind::Undef))),
            constant::POISON => return Ok(Some(context.poison(ty))),
            constant::STRING | constant::C_STRING => {
                let mut text = bytes(operands.all())?;
                text.extend((code == constant::C_STRING).then_some(0));
                return Ok(Some(
                    context.intern_const(ty, ConstKind::Bytes(text.into())),
                ));
            }
            constant::DATA => {
                let element = context.member_type(ty, 0).ok_or_else(misfit)?;
                let members = operands
                    .all()
                    .iter()
                    .map(|&bits| self.member(element, bits));
                return Ok(Some(self.aggregate(ty, members.collect::<Read<_>>()?)));
            }
            constant::INLINE_ASSEMBLY => return self.inline_assembly(ty, operands).map(Some),
            constant::INTEGER | constant::BYTE => {
                let number = read_signed(operands.next()?);
                self.integer(lane, |width| Int::from_i64(width, number))?
            }
            constant::WIDE_INTEGER | constant::WIDE_BYTE => {
                self.integer(lane, |width| read_wide(width, operands.all()))?
            }
            constant::FLOAT => {
                let TypeKind::Float(format) = *context.type_kind(lane) else {
                    return Err(misfit());
                };
                context.intern_const(
                    lane,
                    ConstKind::Float(read_float(format, operands.next()?, operands.optional())),
                )
            }
            _ => return Ok(None),
        };
        if lane == ty {
            return Ok(Some(scalar));
        }
        self.release.saw(Feature::SplatRecords);
        Ok(Some(context.intern_const(ty, ConstKind::Splat(scalar))))
    }

    #[inline]
    fn integer(&self, ty: Type, of_width: impl FnOnce(u32) -> Int) -> Read<Value> {
        let kind = match self.context.int_width(ty) {
            Some(width) => ConstKind::Int(of_width(width)),
            None => ConstKind::Byte(of_width(self.context.byte_width(ty).ok_or_else(misfit)?)),
        };
        Ok(self.context.intern_const(ty, kind))
    }

    /// A member of an array or vector that is given by its bits.
    fn member(&self, ty: Type, bits: u64) -> Read<Value> {
        match *self.context.type_kind(ty) {
            TypeKind::Float(format) => Ok(self
                .context
                .intern_const(ty, ConstKind::Float(read_float(format, bits, 0)))),
            _ => self.integer(ty, |width| Int::new(width, bits)),
        }
    }

    fn aggregate(&self, ty: Type, members: Box<[Value]>) -> Value {
        let is_uniform = self.context.lanes(ty) == Some((members.len() as u32, false))
            && members.iter().all(|&member| member == members[0]);
        let splat = is_uniform.then(|| self.splat(members[0])).flatten();
        self.context
            .intern_const(ty, splat.unwrap_or(ConstKind::Aggregate(members)))
    }

    /// A `splat` of `lane`, if that is how the release prints such a vector.
    fn splat(&self, lane: Value) -> Option<ConstKind> {
        let is_number = matches!(
            self.context.const_kind(lane)?,
            ConstKind::Int(_) | ConstKind::Float(_)
        );
        (is_number && self.release.stated?.writes(Feature::PrintedSplats))
            .then_some(ConstKind::Splat(lane))
    }

    fn inline_assembly(&self, ty: Type, operands: &mut Operands<'_>) -> Read<Value> {
        // The call says the same.
        let _function_type = operands.next()?;
        let marks = operands.next()?;
        if marks >> 4 != 0 {
            return Err(unknown!("the flags {marks:#x} of inline assembly"));
        }
        let [side_effect, align_stack, intel_dialect, unwind] =
            [0, 1, 2, 3].map(|bit| marks >> bit & 1 == 1);
        let assembly = InlineAsm {
            template: self.context.intern(operands.counted_text()?),
            constraints: self.context.intern(operands.counted_text()?),
            side_effect,
            align_stack,
            intel_dialect,
            unwind,
        };
        Ok(self
            .context
            .intern_const(ty, ConstKind::InlineAsm(Box::new(assembly))))
    }
}

impl Waiting<'_, '_> {
    /// Constant `number`, which is made now if it has not been yet.
    fn part(&mut self, number: u64) -> Read<Value> {
        let Typed { value, ty } = *entry(self.values, number, "value")?;
        if value.is_constant() {
            return Ok(value);
        }
        let position = self.records.binary_search_by_key(&number, |it| it.0 as u64);
        let (_, record) =
            &self.records[position.map_err(|_| damaged!("value {number} is no constant"))?];
        if self.depth > MAX_NESTING {
            return Err(damaged!(
                "a constant holds itself, or is nested past the limit of {MAX_NESTING} levels"
            ));
        }
        self.depth += 1;
        let mut operands = Operands::of(record);
        let value = self.composite(record, ty, &mut operands).at(record.start)?;
        operands.finish(record.code, "constant").at(record.start)?;
        self.depth -= 1;
        self.values[number as usize].value = value;
        Ok(value)
    }

    fn parts(&mut self, numbers: &[u64]) -> Read<Box<[Value]>> {
        numbers.iter().map(|&number| self.part(number)).collect()
    }

    /// A constant that follows its type.
    fn typed_part(&mut self, operands: &mut Operands<'_>) -> Read<Value> {
        operands.next()?;
        self.part(operands.next()?)
    }

    fn composite(&mut self, record: &Record, ty: Type, operands: &mut Operands<'_>) -> Read<Value> {
        let context = self.tables.context;
        let kind = match record.code {
            constant::AGGREGATE => {
                return Ok(self.tables.aggregate(ty, self.parts(operands.all())?));
            }
            constant::DSO_LOCAL_EQUIVALENT => {
                ConstKind::DsoLocalEquivalent(self.typed_part(operands)?)
            }
            constant::NO_CFI => ConstKind::NoCfi(self.typed_part(operands)?),
            constant::BLOCK_ADDRESS => {
                let function = self.typed_part(operands)?.as_global().ok_or_else(misfit)?;
                let block = operands.small()?;
                // No name holds a zero byte.
                let key = context.intern(format!("\0{block}"));
                self.block_addresses.push(BlockAddress {
                    function,
                    block,
                    key,
                    start: record.start,
                });
                ConstKind::BlockAddress { function, key }
            }
            constant::PTRAUTH | constant::DEACTIVATABLE_PTRAUTH => {
                self.tables.release.saw(Feature::PtrAuth);
                let mut parts = self.parts(operands.all())?.into_vec();
                let is_default = |part: &mut Value| {
                    part.as_const()
                        .is_some_and(|it| *part == context.const_zero(context.const_data(it).ty))
                };
                while parts.len() > 2 && parts.pop_if(is_default).is_some() {}
                ConstKind::PtrAuth(parts.into())
            }
            code => {
                let expr = self.expression(code, ty, operands)?;
                self.tables.release.saw(Feature::Instruction(expr.opcode));
                self.scalable_splat(ty, &expr)
                    .unwrap_or_else(|| ConstKind::Expr(Box::new(expr)))
            }
        };
        Ok(context.intern_const(ty, kind))
    }

    fn expression(&mut self, code: u32, ty: Type, operands: &mut Operands<'_>) -> Read<ConstExpr> {
        let (mut detail, mut flags) = (Detail::None, 0);
        let (opcode, parts): (_, Box<[_]>) = match code {
            constant::UNARY => {
                operands.next()?;
                (Opcode::FNeg, self.parts(operands.take(1)?)?)
            }
            constant::BINARY => {
                let (opcode, parts) = (
                    self.tables.binary_opcode(operands.next()?, ty)?,
                    self.parts(operands.take(2)?)?,
                );
                flags = operands.optional();
                (opcode, parts)
            }
            constant::CAST => (
                super::instructions::cast_opcode(operands.next()?)?,
                [self.typed_part(operands)?].into(),
            ),
            constant::COMPARE => {
                let parts = [self.typed_part(operands)?, self.part(operands.next()?)?];
                let opcode;
                (opcode, detail) = read_predicate(operands.next()?)?;
                (opcode, parts.into())
            }
            constant::SELECT => (Opcode::Select, self.parts(operands.take(3)?)?),
            constant::EXTRACT_ELEMENT => (
                Opcode::ExtractElement,
                [self.typed_part(operands)?, self.typed_part(operands)?].into(),
            ),
            constant::INSERT_ELEMENT => {
                let (vector, element) =
                    (self.part(operands.next()?)?, self.part(operands.next()?)?);
                (
                    Opcode::InsertElement,
                    [vector, element, self.typed_part(operands)?].into(),
                )
            }
            constant::SHUFFLE => (Opcode::ShuffleVector, self.parts(operands.take(3)?)?),
            constant::RESIZING_SHUFFLE => {
                (Opcode::ShuffleVector, self.parts(&operands.take(4)?[1..])?)
            }
            constant::PLAIN_GEP
            | constant::INBOUNDS_GEP
            | constant::GEP_WITH_RANGE_OPERAND
            | constant::GEP_WITH_RANGE
            | constant::GEP => return self.gep(code, operands),
            _ => return Err(unknown!("constant record {code}")),
        };
        Ok(ConstExpr {
            opcode,
            flags: read_flags(opcode, flags)?,
            detail,
            operands: parts,
            in_range: None,
        })
    }

    fn gep(&mut self, code: u32, operands: &mut Operands<'_>) -> Read<ConstExpr> {
        let (opcode, source) = (Opcode::GetElementPtr, self.tables.ty(operands.next()?)?);
        let mut in_range = None;
        let flags = match code {
            constant::PLAIN_GEP => Flags::empty(),
            constant::INBOUNDS_GEP => Flags::INBOUNDS,
            constant::GEP_WITH_RANGE_OPERAND => {
                let marks = operands.small()?;
                in_range = Some(InRange::Operand(marks / 2 + 1));
                read_flags(opcode, (marks % 2).into())?
            }
            _ => {
                self.tables.release.saw(Feature::InRangeOffsets);
                read_flags(opcode, operands.next()?)?
            }
        };
        if code == constant::GEP_WITH_RANGE {
            let width = width(operands.next()?)?;
            let (first, end) = operands.range(width)?;
            let (first, end) = first
                .to_i64()
                .zip(end.to_i64())
                .ok_or_else(|| unknown!("so large an `inrange`"))?;
            in_range = Some(InRange::Offsets(first, end));
        }
        let mut parts = vec![self.typed_part(operands)?];
        while !operands.is_empty() {
            parts.push(self.typed_part(operands)?);
        }
        Ok(ConstExpr {
            opcode,
            flags,
            detail: Detail::Gep(source),
            operands: parts.into(),
            in_range,
        })
    }

    /// A scalable `splat` is held as a shuffle that spreads the first lane of an otherwise undefined vector.
    fn scalable_splat(&self, ty: Type, expr: &ConstExpr) -> Option<ConstKind> {
        let kind = |value| self.tables.context.const_kind(value);
        let (Opcode::ShuffleVector, &[vector, other, mask]) = (expr.opcode, &*expr.operands) else {
            return None;
        };
        let (ConstKind::Expr(inner), ConstKind::Zero) = (kind(vector)?, kind(mask)?) else {
            return None;
        };
        let (Opcode::InsertElement, &[base, lane, index]) = (inner.opcode, &*inner.operands) else {
            return None;
        };
        let is_blank = |value| matches!(kind(value), Some(ConstKind::Undef | ConstKind::Poison));
        if !is_blank(base) || !is_blank(other) {
            return None;
        }
        let is_first = self.tables.context.as_int(index)?.is_zero();
        self.tables
            .splat(lane)
            .filter(|_| is_first && self.tables.context.lanes(ty).is_some())
    }
}

fn misfit() -> Box<crate::error::Fault> {
    damaged!("a constant does not fit its type")
}
