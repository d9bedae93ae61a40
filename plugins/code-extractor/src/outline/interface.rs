//! How values get into the new function and back out.
//!
//! An input is a parameter. An output is written through a pointer to a slot in the caller's
//! frame. With `aggregate-args`, all of them whose size is fixed share one struct there instead.

use passloom_sdk::prelude::*;

use super::Region;

pub(super) struct Interface {
    inputs: Vec<(Value, Passing)>,
    outputs: Vec<Inst>,
    output_passings: Vec<Passing>,
    /// What the caller passes: inputs and slots.
    arguments: Vec<Value>,
    /// The slots that the caller has made.
    slots: Vec<Inst>,
    /// The struct's type, and the position of its address among the arguments.
    aggregate: Option<(Type, usize)>,
}

#[derive(Clone, Copy)]
enum Passing {
    /// It, or for an output its address, is the argument with this position.
    Argument(usize),
    /// It is this field of the struct.
    Field(usize),
}

impl Interface {
    /// Decides how each value is passed, and makes the slots.
    pub(super) fn new(region: &Region, aggregates: bool) -> Self {
        let caller = region.header().function();
        let (mut arguments, mut fields, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        let mut pass = |value: Value, is_output: bool| {
            if aggregates && value.ty().layout().is_some() {
                fields.push(value.ty());
                return Passing::Field(fields.len() - 1);
            }
            slots.extend(is_output.then(|| {
                caller
                    .add_stack_slot(value.ty())
                    .named(suffixed(value, "slot"))
            }));
            arguments.push(if is_output {
                slots[slots.len() - 1].into()
            } else {
                value
            });
            Passing::Argument(arguments.len() - 1)
        };
        let inputs = region
            .inputs()
            .into_iter()
            .map(|input| (input, pass(input, false)))
            .collect();
        let outputs = region.outputs();
        let output_passings = outputs.iter().map(|&output| pass(*output, true)).collect();
        let aggregate = (!fields.is_empty()).then(|| {
            let ty = Type::structure(&fields);
            slots.push(caller.add_stack_slot(ty).named("arguments"));
            arguments.push(slots[slots.len() - 1].into());
            (ty, arguments.len() - 1)
        });
        Self {
            inputs,
            outputs,
            output_passings,
            arguments,
            slots,
            aggregate,
        }
    }

    pub(super) fn outputs(&self) -> &[Inst] {
        &self.outputs
    }

    pub(super) fn parameter_types(&self) -> Vec<Type> {
        self.arguments
            .iter()
            .map(|argument| argument.ty())
            .collect()
    }

    /// In the new function: says what stands for each input, and returns the address of each output.
    pub(super) fn unpack(
        &self,
        function: Function,
        builder: Builder,
        mapping: &mut Mapping,
    ) -> Vec<Value> {
        let parameters = function.arguments();
        parameters
            .iter()
            .zip(&self.arguments)
            .for_each(|(parameter, argument)| parameter.set_name(argument.name_bytes()));
        for &(input, passing) in &self.inputs {
            let found = self.locate(passing, &parameters, builder);
            match passing {
                Passing::Argument(_) => mapping.set_value(input, found),
                Passing::Field(_) => mapping.set_value(
                    input,
                    builder.load(input.ty(), found).named(input.name_bytes()),
                ),
            }
        }
        self.output_passings
            .iter()
            .map(|&passing| self.locate(passing, &parameters, builder))
            .collect()
    }

    /// In the caller: makes the call, and lets what it wrote take the place of the outputs.
    pub(super) fn call(&self, function: Function, builder: Builder) -> Call {
        for &slot in &self.slots {
            builder.lifetime_start(slot);
        }
        for &(input, passing) in &self.inputs {
            if let Passing::Field(_) = passing {
                builder.store(input, self.locate(passing, &self.arguments, builder));
            }
        }
        let call = builder.call(function, &self.arguments);
        for (&output, &passing) in self.outputs.iter().zip(&self.output_passings) {
            let reloaded =
                builder.load(output.ty(), self.locate(passing, &self.arguments, builder));
            output.replace_uses(reloaded.named(suffixed(*output, "reload")));
        }
        for &slot in &self.slots {
            builder.lifetime_end(slot);
        }
        call
    }

    /// An argument, or the address of a field, given the arguments on one side of the call.
    fn locate(&self, passing: Passing, arguments: &[Value], builder: Builder) -> Value {
        match (passing, self.aggregate) {
            (Passing::Field(field), Some((ty, position))) => builder
                .member_address(ty, arguments[position], field)
                .into(),
            (Passing::Argument(position) | Passing::Field(position), _) => arguments[position],
        }
    }
}

fn suffixed(value: Value, suffix: &str) -> String {
    match value.name() {
        name if name.is_empty() => name,
        name => format!("{name}.{suffix}"),
    }
}
