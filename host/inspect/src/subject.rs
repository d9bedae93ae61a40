//! The function being described, with the means to name its parts.

use std::sync::Arc;

use passloom_analysis::{Analyses, CallGraph};
use passloom_ir::{Block, Function, Global, Inst, Type, Value};
use passloom_text::Names;
use serde_json::Value as Json;

type LazyCallGraph<'a> = &'a (dyn Fn() -> Arc<CallGraph> + Sync);

pub(crate) struct Subject<'a> {
    pub(crate) analyses: Analyses<'a>,
    pub(crate) function: Function<'a>,
    pub(crate) names: Names<'a>,
    pub(crate) call_graph: LazyCallGraph<'a>,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(analyses: Analyses<'a>, call_graph: LazyCallGraph<'a>) -> Self {
        let function = analyses.function();
        Self {
            analyses,
            function,
            names: Names::new(function),
            call_graph,
        }
    }

    /// The function's key in JSON.
    pub(crate) fn title(&self) -> String {
        self.title_of(self.function.id)
    }

    /// A global's name or number, without `@`. A name is quoted only if it could not be told from
    /// another otherwise.
    pub(crate) fn title_of(&self, global: Global) -> String {
        match std::str::from_utf8(self.function.module.global_name(global)) {
            Ok(name)
                if !name.bytes().all(|byte| byte.is_ascii_digit()) && !name.starts_with('"') =>
            {
                name.to_owned()
            }
            _ => self.name(global).split_off(1),
        }
    }

    /// A value or block, as an operand.
    pub(crate) fn name(&self, value: impl Into<Value>) -> String {
        self.names.operand(value.into())
    }

    pub(crate) fn list<T: Into<Value> + Copy>(&self, values: &[T]) -> Json {
        values.iter().map(|&value| self.name(value)).collect()
    }

    /// The name of an instruction's result, or the whole instruction if it has none.
    pub(crate) fn label(&self, inst: Inst) -> String {
        if self.function.inst(inst).ty == Type::VOID {
            self.names.instruction(inst)
        } else {
            self.name(inst)
        }
    }

    /// The reachable blocks, as they are written.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = Block> + use<'a> {
        let cfg = self.analyses.cfg();
        self.function
            .body
            .blocks()
            .filter(move |&block| cfg.is_reachable(block))
    }

    /// The reachable instructions, as they are written.
    pub(crate) fn insts(&self) -> impl Iterator<Item = Inst> + use<'a> {
        let body = self.function.body;
        self.blocks().flat_map(move |block| body.insts(block))
    }

    /// An object with an entry for each reachable block.
    pub(crate) fn by_block<T: Into<Json>>(&self, describe: impl Fn(Block) -> T) -> Json {
        self.blocks()
            .map(|block| (self.name(block), describe(block)))
            .collect()
    }

    /// An object with an entry for each parameter and reachable result of which `describe` has something to say.
    pub(crate) fn by_value<T: Into<Json>>(&self, describe: impl Fn(Value) -> Option<T>) -> Json {
        let results = self
            .insts()
            .filter(|&inst| self.function.inst(inst).ty != Type::VOID);
        let values = self
            .function
            .params()
            .map(Value::from)
            .chain(results.map(Value::from));
        values
            .filter_map(|value| describe(value).map(|entry| (self.name(value), entry)))
            .collect()
    }
}
