//! Reads a valid module with one instruction to a line, as the generators and passloom write it.

use std::collections::HashMap;

use super::attributes::{self, Definitions};
use super::code::{
    Access, Binary, Block, Call, Callee, Cast, Flags, Function, Instruction, Module, Operation,
    Predicate, Slot,
};
use super::memory::address_of;
use super::tokens::{Tokens, Type, number};
use super::value::{Value, mask};
use crate::Result;

impl Module {
    /// Anything that the interpreter does not know is an error.
    pub fn parse(text: &str) -> Result<Self> {
        let (mut symbols, mut globals) = (Symbols::default(), Vec::new());
        for line in text.lines().filter(|line| !line.starts_with(' ')) {
            if let Some(name) = line
                .strip_prefix("define ")
                .and_then(|header| header[header.find('@')?..].split('(').next())
            {
                symbols.functions.insert(name, symbols.functions.len());
            } else if let Some((name, ty)) = line.split_once(" = global ") {
                symbols.globals.insert(name, address_of(globals.len()));
                globals.push(Tokens(ty).ty()?.size() as usize);
            } else if let Some((name, body)) = line
                .split_once(" = !{")
                .or_else(|| line.strip_prefix("attributes ")?.split_once(" = {"))
            {
                symbols.definitions.insert(name, body);
            }
        }
        let (mut functions, mut reader) = (Vec::new(), None::<Reader>);
        let mut lines = text.split_inclusive('\n').zip(1..);
        while let Some((line, number)) = lines.next() {
            let mut line = line.split(';').next().unwrap_or_default().trim();
            if line.ends_with('[') {
                let start = line.as_ptr().addr() - text.as_ptr().addr();
                line = text[start..]
                    .split_inclusive(']')
                    .next()
                    .unwrap_or_default();
                lines
                    .by_ref()
                    .take(line.matches('\n').count())
                    .for_each(drop);
            }
            let outcome = match (&mut reader, line) {
                (None, _) if line.starts_with("define ") => {
                    reader.insert(Reader::new(&symbols)).header(Tokens(line))
                }
                (None, _) | (_, "") => Ok(()),
                (Some(_), "}") => {
                    functions.extend(reader.take().map(|reader| reader.function));
                    Ok(())
                }
                (Some(reader), _) => reader.line(line, number),
            };
            outcome
                .map_err(|error| format!("the interpreter cannot read line {number}: {error}"))?;
        }
        Ok(Self { functions, globals })
    }
}

#[derive(Default)]
struct Symbols<'a> {
    functions: HashMap<&'a str, usize>,
    globals: HashMap<&'a str, u64>,
    definitions: Definitions<'a>,
}

/// Reads one function. Values and blocks are numbered when they are first mentioned.
struct Reader<'a> {
    symbols: &'a Symbols<'a>,
    function: Function,
    slots: HashMap<&'a str, Slot>,
    blocks: HashMap<&'a str, usize>,
    current: usize,
}

impl<'a> Reader<'a> {
    fn new(symbols: &'a Symbols<'a>) -> Self {
        Self {
            symbols,
            function: Function::default(),
            slots: HashMap::new(),
            blocks: HashMap::new(),
            current: 0,
        }
    }

    fn header(&mut self, mut tokens: Tokens<'a>) -> Result {
        tokens.expect("define")?;
        self.function.result = attributes::of_value(&mut tokens)?;
        tokens.width()?;
        self.function.name = tokens.next().trim_start_matches('@').to_owned();
        tokens.expect("(")?;
        while !tokens.eat(")") {
            self.function
                .parameters
                .push((tokens.width()?, attributes::of_value(&mut tokens)?));
            self.slot(tokens.next());
        }
        self.function.claims = attributes::of_function(tokens.0, &self.symbols.definitions);
        Ok(())
    }

    fn line(&mut self, text: &'a str, line: usize) -> Result {
        if let Some(label) = text.strip_suffix(':') {
            self.current = self.block(label);
            return Ok(());
        }
        if self.function.blocks.is_empty() {
            return Err("the entry block has no name".into());
        }
        let (name, text) = text.split_once(" = ").unwrap_or(("", text));
        let (result, mut tokens) = (self.slot(name), Tokens(text));
        if tokens.eat("phi") {
            let (width, mut entries) = (tokens.width()?, Vec::new());
            while tokens.eat("[") {
                let value = self.operand(&mut tokens, width)?;
                entries.push((self.block(tokens.next()), value));
                tokens.expect("]")?;
            }
            self.function.blocks[self.current]
                .phis
                .push((result, entries));
        } else {
            let operation = self.operation(&mut tokens)?;
            self.function.blocks[self.current]
                .instructions
                .push(Instruction {
                    result,
                    operation,
                    line,
                });
        }
        Ok(())
    }

    fn operation(&mut self, tokens: &mut Tokens<'a>) -> Result<Operation> {
        tokens.eat("tail");
        let opcode = tokens.next();
        let is_in_bounds = tokens.eat("inbounds");
        let is_volatile = tokens.eat("volatile");
        let flags = flags(tokens);
        Ok(match opcode {
            "icmp" => {
                let predicate = predicate(tokens.next());
                let (width, left) = self.typed(tokens)?;
                Operation::Compare {
                    predicate,
                    flags,
                    width,
                    left,
                    right: self.operand(tokens, width)?,
                }
            }
            "trunc" | "zext" | "sext" | "ptrtoint" => {
                let cast = match opcode {
                    "trunc" => Cast::Trunc,
                    "zext" => Cast::ZExt,
                    "sext" => Cast::SExt,
                    _ => Cast::PtrToInt,
                };
                let (from, value) = self.typed(tokens)?;
                tokens.expect("to")?;
                Operation::Cast {
                    cast,
                    flags,
                    from,
                    to: tokens.width()?,
                    value,
                }
            }
            "select" => Operation::Select(
                self.typed(tokens)?.1,
                self.typed(tokens)?.1,
                self.typed(tokens)?.1,
            ),
            "freeze" => Operation::Freeze(self.typed(tokens)?.1),
            "alloca" => Operation::Alloca(tokens.ty()?.size() as usize),
            "getelementptr" => self.offset(tokens, is_in_bounds)?,
            "load" => {
                let width = tokens.width()?;
                let access = self.access(tokens, width, is_volatile)?;
                Operation::Load(
                    access,
                    Box::new(attributes::of_load(tokens, &self.symbols.definitions)?),
                )
            }
            "store" => {
                let (width, value) = self.typed(tokens)?;
                Operation::Store(self.access(tokens, width, is_volatile)?, value)
            }
            "call" => Operation::Call(Box::new(self.call(tokens)?)),
            "br" if tokens.peek() == "label" => Operation::Jump(self.target(tokens)?),
            "br" => Operation::Switch {
                value: self.typed(tokens)?.1,
                cases: vec![(1, self.target(tokens)?)],
                default: self.target(tokens)?,
            },
            "switch" => {
                let (value, default, mut cases) =
                    (self.typed(tokens)?.1, self.target(tokens)?, Vec::new());
                tokens.expect("[")?;
                while !tokens.eat("]") {
                    cases.push((
                        mask(tokens.width()?) & tokens.number()?,
                        self.target(tokens)?,
                    ));
                }
                Operation::Switch {
                    value,
                    default,
                    cases,
                }
            }
            "ret" if tokens.eat("void") => Operation::Return(None),
            "ret" => Operation::Return(Some(self.typed(tokens)?.1)),
            "unreachable" => Operation::Unreachable,
            _ => {
                let opcode = binary(opcode)?;
                let (width, left) = self.typed(tokens)?;
                Operation::Binary(opcode, flags, width, left, self.operand(tokens, width)?)
            }
        })
    }

    fn offset(&mut self, tokens: &mut Tokens<'a>, is_in_bounds: bool) -> Result<Operation> {
        let mut ty = Type::Array(0, Box::new(tokens.ty()?));
        let (base, mut bytes, mut indices) = (self.typed(tokens)?.1, 0, Vec::new());
        while tokens.is_at_type() {
            let (width, index) = self.typed(tokens)?;
            ty = match ty {
                Type::Array(_, element) => {
                    indices.push((index, width, element.size()));
                    *element
                }
                Type::Struct(fields) => {
                    let field = self.function.frame[index].bits as usize;
                    let ty = fields.get(field).ok_or("no such field")?.clone();
                    bytes += Type::field_offset(&fields, field);
                    ty
                }
                Type::Scalar(_) => return Err("too many indices".into()),
            };
        }
        Ok(Operation::Offset {
            base,
            bytes,
            indices,
            is_in_bounds,
        })
    }

    fn access(&mut self, tokens: &mut Tokens<'a>, width: u32, is_volatile: bool) -> Result<Access> {
        let address = self.typed(tokens)?.1;
        let alignment = if tokens.eat("align") {
            tokens.number()?
        } else {
            Type::Scalar(width).size()
        };
        Ok(Access {
            address,
            width,
            alignment,
            is_volatile,
        })
    }

    fn call(&mut self, tokens: &mut Tokens<'a>) -> Result<Call> {
        let (result, width, name) = (
            attributes::of_value(tokens)?,
            tokens.width()?,
            tokens.next(),
        );
        let callee = match name
            .strip_prefix("@llvm.")
            .and_then(|name| name.split('.').next())
        {
            Some("memcpy") => Callee::Copy,
            Some("lifetime") => Callee::LifetimeMarker,
            Some(intrinsic) => Callee::Arithmetic(binary(intrinsic)?, width),
            None if name == "@exit" => Callee::Exit,
            None => Callee::Defined(
                *self
                    .symbols
                    .functions
                    .get(name)
                    .ok_or("the callee has no body")?,
            ),
        };
        let mut arguments = Vec::new();
        tokens.expect("(")?;
        while !tokens.eat(")") {
            let (width, facts) = (tokens.width()?, attributes::of_value(tokens)?);
            arguments.push((self.operand(tokens, width)?, facts));
        }
        Ok(Call {
            callee,
            arguments,
            result,
        })
    }

    fn typed(&mut self, tokens: &mut Tokens<'a>) -> Result<(u32, Slot)> {
        let width = tokens.width()?;
        Ok((width, self.operand(tokens, width)?))
    }

    fn operand(&mut self, tokens: &mut Tokens<'a>, width: u32) -> Result<Slot> {
        let constant = match tokens.next() {
            word if word.starts_with('%') => return Ok(self.slot(word)),
            word if word.starts_with('@') => {
                Value::new(*self.symbols.globals.get(word).ok_or("unknown global")?)
            }
            "poison" | "undef" => Value::POISON,
            word => Value::new(number(word)? & mask(width)),
        };
        self.function.frame.push(constant);
        Ok(self.function.frame.len() - 1)
    }

    fn slot(&mut self, name: &'a str) -> Slot {
        *self.slots.entry(name).or_insert_with(|| {
            self.function.frame.push(Value::POISON);
            self.function.frame.len() - 1
        })
    }

    fn target(&mut self, tokens: &mut Tokens<'a>) -> Result<usize> {
        tokens.expect("label")?;
        Ok(self.block(tokens.next()))
    }

    fn block(&mut self, name: &'a str) -> usize {
        *self
            .blocks
            .entry(name.trim_start_matches('%'))
            .or_insert_with(|| {
                self.function.blocks.push(Block::default());
                self.function.blocks.len() - 1
            })
    }
}

fn flags(tokens: &mut Tokens) -> Flags {
    let mut flags = Flags::default();
    loop {
        match tokens.peek() {
            "nsw" => flags.nsw = true,
            "nuw" => flags.nuw = true,
            "exact" | "disjoint" | "nneg" | "samesign" => flags.other = true,
            _ => return flags,
        }
        tokens.next();
    }
}

fn predicate(name: &str) -> Predicate {
    Predicate {
        is_signed: name.starts_with('s'),
        if_less: name == "ne" || name.contains('l'),
        if_equal: name != "ne" && name.contains('e'),
        if_greater: name == "ne" || name.contains('g'),
    }
}

fn binary(name: &str) -> Result<Binary> {
    Ok(match name {
        "add" => Binary::Add,
        "sub" => Binary::Sub,
        "mul" => Binary::Mul,
        "shl" => Binary::Shl,
        "lshr" => Binary::LShr,
        "ashr" => Binary::AShr,
        "and" => Binary::And,
        "or" => Binary::Or,
        "xor" => Binary::Xor,
        "udiv" => Binary::UDiv,
        "sdiv" => Binary::SDiv,
        "urem" => Binary::URem,
        "srem" => Binary::SRem,
        "umin" => Binary::UMin,
        "umax" => Binary::UMax,
        "smin" => Binary::SMin,
        "smax" => Binary::SMax,
        "cttz" => Binary::CountTrailingZeros,
        _ => return Err(format!("unknown operation `{name}`").into()),
    })
}
