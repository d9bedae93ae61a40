//! Writing a module, or a part of one, from the IR.

mod attributes;
mod calls;
mod constants;
mod globals;
mod instructions;
mod locals;
mod metadata;
mod module;
mod output;
mod pieces;
mod plan;
mod printer;
mod types;

use std::cell::RefCell;
use std::convert::Infallible;
use std::io;

use passloom_ir::{Attr, Context, Function, Global, Inst, MdNode, Module, Type, Value};

pub(crate) use output::Output;
use printer::Printer;

/// The text of a module, in chunks.
pub fn print(module: &Module) -> Vec<Vec<u8>> {
    let mut chunks = Vec::new();
    let Ok(()) = module::print_chunks::<Infallible>(module, |chunk| {
        chunks.push(chunk.to_vec());
        Ok(())
    });
    chunks
}

/// Writes the text of a module, holding only a few chunks of it at a time.
pub fn write(module: &Module, writer: &mut impl io::Write) -> io::Result<()> {
    module::print_chunks(module, |chunk| writer.write_all(chunk))
}

/// One global, with its body. Like all parts printed alone, it has its attributes and any new
/// metadata written in place rather than by number.
pub fn print_global(module: &Module, global: Global) -> Vec<u8> {
    let mut printer = Printer::new(module, None);
    printer.global(global, module.function(global));
    printer.out
}

/// One function, whose body may be newer than the module's.
pub fn print_function(function: Function<'_>) -> Vec<u8> {
    let mut printer = Printer::new(function.module, None);
    printer.global(function.id, Some(function));
    printer.out
}

/// A type.
pub fn type_to_string(module: &Module, ty: Type) -> String {
    type_text(module, ty)
}

/// A constant or global, with its type before it.
pub fn constant_to_string(module: &Module, constant: Value) -> String {
    Printer::new(module, None).text_of(|printer| printer.typed(constant))
}

/// The content of a node.
pub fn metadata_to_string(module: &Module, node: MdNode) -> String {
    Printer::new(module, None).text_of(|printer| printer.node_content(node))
}

/// An attribute, as it is spelt on a call or parameter.
pub fn attribute_to_string(module: &Module, attribute: &Attr) -> String {
    Printer::new(module, None).text_of(|printer| printer.attribute(attribute, false))
}

/// Spells the values and instructions of one function, which need not be valid.
pub struct Names<'a>(RefCell<Printer<'a>>);

impl<'a> Names<'a> {
    /// Numbers the function's values.
    pub fn new(function: Function<'a>) -> Self {
        let mut printer = Printer::new(function.module, None);
        printer.enter(function);
        Self(RefCell::new(printer))
    }

    /// A value as an operand, without its type: `%5`, `%for.body`, `@g` or `42`.
    pub fn operand(&self, value: Value) -> String {
        self.0.borrow_mut().text_of(|printer| printer.value(value))
    }

    /// An instruction or debug record, without indentation.
    pub fn instruction(&self, inst: Inst) -> String {
        self.0
            .borrow_mut()
            .text_of(|printer| printer.instruction(inst))
    }
}

pub(crate) fn type_text(context: &Context, ty: Type) -> String {
    let mut out = Vec::new();
    types::write_type(&mut out, context, ty);
    String::from_utf8_lossy(&out).into_owned()
}
