//! An interpreter that takes every flag, attribute and piece of metadata at its word.
//!
//! A processor computes something for `add nsw` that wraps, and ignores `nonnull`. Here the result is
//! poison, which spreads by LLVM's rules and does no harm until it is stored, branched on or
//! called `noundef`. It shares no code with the host, and knows only the generated loops' kind of IR.

mod attributes;
mod code;
mod memory;
mod parser;
mod tokens;
mod value;

use std::ops::Range;

pub use self::code::Module;
use self::code::{Access, Call, Callee, Cast, Facts, Flags, Function, Operation, Slot};
pub use self::memory::Byte;
use self::memory::{Memory, object_at};
use self::value::{ADDRESS, ADDRESS_IS_NULL, Captures, EVERYTHING, Value};
pub use self::value::{mask, signed};

/// Calls nest no deeper. The generated programs stay far from it.
const DEPTH_LIMIT: usize = 200;

/// All that can be seen of one run.
pub struct Outcome {
    pub ending: Ending,
    /// The first global, afterwards.
    pub results: Vec<Byte>,
    /// A hash of the volatile accesses and convergent calls, in order.
    pub events: u64,
    /// How often an operation made poison by breaking its own flag.
    pub broken_flags: u64,
    /// The line of the last instruction that ran.
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Ending {
    Returned,
    Exited,
    OutOfFuel,
    Undefined(&'static str),
}

impl Module {
    /// The index, the name and the width of the parameters of each function that `is_wanted`.
    pub fn entries(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(usize, &str, u32)> {
        let wanted = self
            .functions
            .iter()
            .enumerate()
            .filter(|(_, function)| is_wanted(&function.name));
        wanted
            .filter_map(|(index, function)| {
                Some((index, &*function.name, function.parameters.first()?.0))
            })
            .collect()
    }

    /// Runs a function through at most `fuel` blocks. Every global starts as a copy of `contents`.
    pub fn run(&self, function: usize, arguments: &[u64], contents: &[u8], fuel: u64) -> Outcome {
        let mut machine = Machine {
            module: self,
            memory: Memory::with_globals(&self.globals, contents),
            promises: Vec::new(),
            readable_from: 0,
            writable_from: 0,
            depth: 0,
            fuel,
            events: 0,
            broken_flags: 0,
            line: 0,
        };
        let arguments = arguments.iter().copied().map(Value::new).collect();
        let ending = machine
            .enter(&self.functions[function], arguments)
            .err()
            .unwrap_or(Ending::Returned);
        let Machine {
            memory,
            events,
            broken_flags,
            line,
            ..
        } = machine;
        Outcome {
            ending,
            results: memory.contents(0).to_vec(),
            events,
            broken_flags,
            line,
        }
    }
}

type Step<T = Value> = Result<T, Ending>;

struct Machine<'a> {
    module: &'a Module,
    memory: Memory,
    /// For each `captures` in force: the address that was passed, and the two sets.
    promises: Vec<(u64, Captures, Captures)>,
    /// Under `memory(...)`, only objects that are younger than the call may be touched.
    readable_from: usize,
    writable_from: usize,
    depth: usize,
    fuel: u64,
    events: u64,
    broken_flags: u64,
    line: usize,
}

fn require(condition: bool, otherwise: &'static str) -> Step<()> {
    if condition {
        Ok(())
    } else {
        Err(Ending::Undefined(otherwise))
    }
}

impl Machine<'_> {
    fn enter(&mut self, function: &Function, mut arguments: Vec<Value>) -> Step {
        if self.depth == DEPTH_LIMIT {
            return Err(Ending::OutOfFuel);
        }
        let outer = (self.readable_from, self.writable_from, self.depth);
        let (first_object, first_promise) = (self.memory.object_count(), self.promises.len());
        for (argument, (_, facts)) in arguments.iter_mut().zip(&function.parameters) {
            if let Some((size, _)) = facts.passing.byval {
                let copy = self.memory.allocate(size);
                self.copy(*argument, copy, size)?;
                *argument = copy;
            }
            *argument = self.assume(facts, *argument)?;
            if let Some((elsewhere, returned)) = facts.captures.filter(|_| self.promises.len() < 32)
            {
                argument.promises |= 1 << self.promises.len();
                self.promises.push((argument.bits, elsewhere, returned));
            }
        }
        if function.claims.never_reads {
            self.readable_from = first_object;
        }
        if function.claims.never_writes {
            self.writable_from = first_object;
        }
        if function.claims.convergent {
            self.note(1);
        }
        self.depth += 1;
        let mut frame = function.frame.clone();
        frame[..arguments.len()].copy_from_slice(&arguments);
        let mut result = self.run_blocks(function, &mut frame)?;

        require(!function.claims.noreturn, "a noreturn function returns")?;
        for (index, (_, _, returned)) in self.promises.drain(first_promise..).enumerate() {
            let bit = 1 << (first_promise + index);
            require(
                result.promises & bit == 0 || returned == EVERYTHING,
                "a pointer is returned despite `captures`",
            )?;
            result.promises &= !bit;
        }
        self.memory.free_from(first_object);
        (self.readable_from, self.writable_from, self.depth) = outer;
        self.assume(&function.result, result)
    }

    fn run_blocks(&mut self, function: &Function, frame: &mut [Value]) -> Step {
        let (mut current, mut incoming) = (0, Vec::new());
        loop {
            self.fuel = self.fuel.checked_sub(1).ok_or(Ending::OutOfFuel)?;
            let from = current;
            for instruction in &function.blocks[current].instructions {
                self.line = instruction.line;
                match &instruction.operation {
                    Operation::Jump(target) => current = *target,
                    Operation::Switch {
                        value,
                        default,
                        cases,
                    } => {
                        require(!frame[*value].is_poison, "a branch on poison")?;
                        current = cases
                            .iter()
                            .find(|case| case.0 == frame[*value].bits)
                            .map_or(*default, |case| case.1);
                    }
                    Operation::Return(value) => {
                        return Ok(value.map_or(Value::default(), |slot| frame[slot]));
                    }
                    operation => frame[instruction.result] = self.evaluate(operation, frame)?,
                }
            }
            let phis = &function.blocks[current].phis;
            incoming.clear();
            for (_, entries) in phis {
                let entry = entries
                    .iter()
                    .find(|entry| entry.0 == from)
                    .ok_or(Ending::Undefined("a phi lacks an entry"))?;
                incoming.push(frame[entry.1]);
            }
            for ((result, _), value) in phis.iter().zip(&incoming) {
                frame[*result] = *value;
            }
        }
    }

    #[inline(always)]
    fn evaluate(&mut self, operation: &Operation, frame: &[Value]) -> Step {
        Ok(match *operation {
            Operation::Binary(opcode, flags, width, left, right) => {
                let compute = |flags| {
                    value::binary(opcode, flags, width, frame[left], frame[right])
                        .ok_or(Ending::Undefined("a division traps"))
                };
                let result = compute(flags)?;
                if result.is_poison && !compute(Flags::default())?.is_poison {
                    self.broken_flags += 1;
                }
                result
            }
            Operation::Compare {
                predicate,
                flags,
                width,
                left,
                right,
            } => {
                let (left, right) = (frame[left], frame[right]);
                if left.promises | right.promises != 0 {
                    let is_equality = predicate.if_less == predicate.if_greater;
                    for (pointer, other) in [(left, right), (right, left)] {
                        let is_null_test = is_equality && other.bits == 0;
                        self.capture(pointer, |passed| {
                            if is_null_test && passed == pointer.bits {
                                ADDRESS_IS_NULL
                            } else {
                                ADDRESS
                            }
                        })?;
                    }
                }
                value::compare(predicate, flags, width, left, right)
            }
            Operation::Cast {
                cast,
                flags,
                from,
                to,
                value,
            } => {
                if cast == Cast::PtrToInt {
                    self.capture(frame[value], |_| EVERYTHING)?;
                }
                value::cast(cast, flags, from, to, frame[value])
            }
            Operation::Select(condition, _, _) if frame[condition].is_poison => Value::POISON,
            Operation::Select(condition, if_true, if_false) => {
                frame[if frame[condition].bits == 1 {
                    if_true
                } else {
                    if_false
                }]
            }
            Operation::Freeze(value) => Value {
                is_poison: false,
                ..frame[value]
            },
            Operation::Alloca(size) => self.memory.allocate(size),
            Operation::Offset {
                base,
                bytes,
                ref indices,
                is_in_bounds,
            } => self.offset(frame, base, bytes, indices, is_in_bounds),
            Operation::Load(ref access, ref facts) => {
                let place = self.access(access, frame[access.address], self.readable_from)?;
                self.assume(facts, self.memory.read(place, access.width))?
            }
            Operation::Store(ref access, value) => {
                let place = self.access(access, frame[access.address], self.writable_from)?;
                // A pointer in a stack slot is still followed, so it has not escaped yet.
                if object_at(frame[access.address].bits) < self.module.globals.len() {
                    self.capture(frame[value], |_| EVERYTHING)?;
                }
                self.memory.write(place, frame[value]);
                Value::default()
            }
            Operation::Call(ref call) => self.call(call, frame)?,
            _ => return Err(Ending::Undefined("`unreachable` is reached")),
        })
    }

    fn offset(
        &self,
        frame: &[Value],
        base: Slot,
        bytes: u64,
        indices: &[(Slot, u32, u64)],
        is_in_bounds: bool,
    ) -> Value {
        let base = frame[base];
        let mut result = Value {
            bits: base.bits.wrapping_add(bytes),
            ..base
        };
        for &(index, width, stride) in indices {
            result.bits = result
                .bits
                .wrapping_add((signed(frame[index].bits, width) as u64).wrapping_mul(stride));
            result.is_poison |= frame[index].is_poison;
        }
        let is_inside = || {
            [base, result]
                .iter()
                .all(|&end| self.memory.locate(end, 0).is_some())
        };
        result.is_poison |= is_in_bounds && result.bits != base.bits && !is_inside();
        result
    }

    fn call(&mut self, call: &Call, frame: &[Value]) -> Step {
        let arguments = call
            .arguments
            .iter()
            .map(|(slot, facts)| self.assume(facts, frame[*slot]))
            .collect::<Step<Vec<_>>>()?;
        let line = self.line;
        let result = match call.callee {
            Callee::Defined(index) => {
                let callee = &self.module.functions[index];
                let passed = call.arguments.iter().map(|(_, facts)| facts.passing);
                let agrees = passed.eq(callee.parameters.iter().map(|(_, facts)| facts.passing))
                    && call.result.passing == callee.result.passing;
                require(
                    agrees,
                    "a call and its callee pass a value in different ways",
                )?;
                self.enter(callee, arguments)?
            }
            Callee::Arithmetic(opcode, width) => {
                value::binary(opcode, Flags::default(), width, arguments[0], arguments[1])
                    .expect("no intrinsic divides")
            }
            Callee::Copy => {
                self.copy(arguments[1], arguments[0], arguments[2].bits as usize)?;
                Value::default()
            }
            Callee::LifetimeMarker => {
                self.memory.forget(arguments[arguments.len() - 1]);
                Value::default()
            }
            Callee::Exit => return Err(Ending::Exited),
        };
        self.line = line;
        self.assume(&call.result, result)
    }

    /// The value, or poison if it is not as the facts say.
    fn assume(&self, facts: &Facts, mut value: Value) -> Step {
        let is_in_range =
            |&(low, high): &(u64, u64)| value.bits.wrapping_sub(low) < high.wrapping_sub(low);
        value.is_poison |= (facts.nonnull && value.bits == 0)
            || (facts.passing.byval.is_none()
                && facts
                    .alignment
                    .is_some_and(|alignment| !value.bits.is_multiple_of(alignment)))
            || !(facts.ranges.is_empty() || facts.ranges.iter().any(is_in_range));
        require(
            !(facts.noundef && value.is_poison),
            "a `noundef` value is poison",
        )?;
        let size = facts.dereferenceable.max(
            facts
                .dereferenceable_or_null
                .filter(|_| value.bits != 0 || value.is_poison),
        );
        require(
            size.is_none_or(|size| self.memory.locate(value, size).is_some()),
            "a pointer is not `dereferenceable`",
        )?;
        Ok(value)
    }

    fn access(&mut self, access: &Access, pointer: Value, oldest: usize) -> Step<Range<usize>> {
        require(
            pointer.bits.is_multiple_of(access.alignment),
            "an access is misaligned",
        )?;
        if access.is_volatile {
            self.capture(pointer, |_| ADDRESS)?;
            // Stack slots have other numbers after a pass.
            self.note(pointer.bits as u32 as u64 + 2);
        }
        self.locate(pointer, access.width.div_ceil(8) as usize, oldest)
    }

    fn locate(&self, pointer: Value, size: usize, oldest: usize) -> Step<Range<usize>> {
        let place = self
            .memory
            .locate(pointer, size)
            .ok_or(Ending::Undefined("an access is outside every live object"))?;
        require(
            object_at(pointer.bits) >= oldest,
            "memory is touched despite `memory(...)`",
        )?;
        Ok(place)
    }

    fn copy(&mut self, from: Value, to: Value, size: usize) -> Step<()> {
        let (from, to) = (
            self.locate(from, size, self.readable_from)?,
            self.locate(to, size, self.writable_from)?,
        );
        self.memory.copy(from, to);
        Ok(())
    }

    /// Lets parts of a pointer out. Which they are may depend on the address that was passed.
    fn capture(&self, pointer: Value, parts: impl Fn(u64) -> Captures) -> Step<()> {
        let mut in_force = self
            .promises
            .iter()
            .enumerate()
            .filter(|(index, _)| pointer.promises >> index & 1 == 1);
        let is_allowed = pointer.is_poison
            || in_force.all(|(_, &(passed, allowed, _))| parts(passed) & !allowed == 0);
        require(
            is_allowed,
            "more of a pointer is captured than `captures` allows",
        )
    }

    fn note(&mut self, event: u64) {
        self.events = (self.events ^ event)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29);
    }
}
