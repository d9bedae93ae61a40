//! Random functions of nested and consecutive loops on narrow integers.

use std::fmt::Write;

use fastrand::Rng;
use passloom_facts::Predicate;

/// The text of a function `@f(iN %a, iN %b, iN %c, ptr %p)`, where pointers have 16 bits.
pub fn function(rng: &mut Rng, width: u32) -> String {
    let attributes = if rng.u8(..4) == 0 { "mustprogress" } else { "" };
    let values = ["%a", "%b", "%c"].map(String::from).to_vec();
    let mut generator = Generator {
        rng,
        width,
        text: String::new(),
        names: 0,
        block: "entry".into(),
        values,
    };
    generator.arithmetic(3);
    for _ in 0..generator.rng.usize(1..=2) {
        generator.a_loop(0);
        generator.arithmetic(2);
    }
    let body = generator.text;
    format!(
        "target datalayout = \"p:16:16\"\n\
         define void @f(i{width} %a, i{width} %b, i{width} %c, ptr %p) {attributes} {{\nentry:\n{body}  br label %out\nout:\n  ret void\n}}\n\
         declare void @llvm.assume(i1)\ndeclare void @exit_if(i1)\n{}",
        INTRINSICS
            .map(|name| format!("declare i{width} @llvm.{name}.i{width}(i{width}, i{width})\n"))
            .concat()
    )
}

const INTRINSICS: [&str; 6] = ["smin", "smax", "umin", "umax", "usub.sat", "uadd.sat"];

struct Generator<'r> {
    rng: &'r mut Rng,
    width: u32,
    text: String,
    names: u32,
    block: String,
    /// The narrow values that dominate the current point.
    values: Vec<String>,
}

/// A phi and its increment.
struct Counter {
    ty: String,
    phi: String,
    next: String,
    start: String,
    /// What it is tested against.
    bound: String,
    predicate: Predicate,
    increment: String,
}

impl Generator<'_> {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "  {line}").unwrap();
    }

    fn define(&mut self, operation: String) -> String {
        let name = self.name("%v");
        self.line(format!("{name} = {operation}"));
        name
    }

    fn begin(&mut self, block: &str) {
        writeln!(self.text, "{block}:").unwrap();
        self.block = block.into();
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn constant(&mut self) -> String {
        let half = 1 << (self.width - 1);
        let any = self.rng.i64(-half..half);
        self.pick(&[
            0,
            0,
            1,
            1,
            -1,
            2,
            3,
            4,
            -2,
            half - 1,
            half - 2,
            -half,
            1 - half,
            any,
            any,
            any,
        ])
        .to_string()
    }

    fn value(&mut self) -> String {
        let recent = self
            .values
            .len()
            .saturating_sub(if self.rng.bool() { 3 } else { usize::MAX });
        self.values[self.rng.usize(recent..self.values.len())].clone()
    }

    fn operand(&mut self) -> String {
        if self.rng.bool() {
            self.constant()
        } else {
            self.value()
        }
    }

    fn flags(&mut self) -> &'static str {
        self.pick(&["", "", "", "nsw", "nsw", "nuw", "nuw nsw"])
    }

    fn comparison(&mut self) -> String {
        let (predicate, left, right) = (self.pick(&Predicate::ALL), self.value(), self.operand());
        self.define(format!("icmp {predicate} i{} {left}, {right}", self.width))
    }

    fn arithmetic(&mut self, most: usize) {
        for _ in 0..self.rng.usize(..=most) {
            let (ty, left, right) = (format!("i{}", self.width), self.value(), self.operand());
            let small = self.rng.u32(1..self.width);
            let operation = match self.rng.u8(..14) {
                0..4 => format!(
                    "{} {} {ty} {left}, {right}",
                    self.pick(&["add", "add", "sub", "mul"]),
                    self.flags()
                ),
                4 => format!("shl {} {ty} {left}, {small}", self.flags()),
                5 => format!(
                    "{} {ty} {left}, {small}",
                    self.pick(&["lshr", "ashr", "udiv", "urem", "sdiv", "srem"])
                ),
                6 | 7 => format!(
                    "{} {ty} {left}, {}",
                    self.pick(&["and", "and", "or", "or disjoint", "xor"]),
                    self.constant()
                ),
                8 => format!(
                    "call {ty} @llvm.{}.{ty}({ty} {left}, {ty} {right})",
                    self.pick(&INTRINSICS)
                ),
                9 => {
                    let predicate = self.pick(&Predicate::ALL);
                    let (test, other) = (
                        self.define(format!("icmp {predicate} {ty} {left}, {right}")),
                        self.operand(),
                    );
                    let (yes, no) = self.pick(&[(&left, &right), (&right, &left), (&other, &left)]);
                    format!("select i1 {test}, {ty} {yes}, {ty} {no}")
                }
                10 => {
                    let low = self.define(format!("trunc {ty} {left} to i{small}"));
                    format!("{} i{small} {low} to {ty}", self.pick(&["zext", "sext"]))
                }
                11 => {
                    let wide = self.widen(&left);
                    let wide = self.define(format!("add i16 {wide}, {small}"));
                    format!("trunc i16 {wide} to {ty}")
                }
                12 => {
                    let address = self.define(format!("getelementptr i16, ptr %p, {ty} {left}"));
                    format!("ptrtoint ptr {address} to {ty}")
                }
                _ => {
                    let (test, callee) =
                        (self.comparison(), self.pick(&["llvm.assume", "exit_if"]));
                    self.line(format!("call void @{callee}(i1 {test})"));
                    continue;
                }
            };
            let value = self.define(operation);
            self.values.push(value);
        }
    }

    fn widen(&mut self, value: &str) -> String {
        let cast = self.pick(&["zext", "sext", "zext", "sext", "zext nneg"]);
        self.define(format!("{cast} i{} {value} to i16", self.width))
    }

    fn counter(&mut self, earlier: Option<&Counter>) -> Counter {
        let (phi, next, predicate) = (self.name("%i"), self.name("%n"), self.pick(&Predicate::ALL));
        let (ty, start, bound) = (format!("i{}", self.width), self.operand(), self.operand());
        let stride = self
            .pick(&[
                "1", "1", "1", "1", "-1", "-1", "-1", "2", "-2", "3", "-3", "4",
            ])
            .to_string();
        let flags = self.flags();
        let increment = match self.rng.u8(..16) {
            0 => format!(
                "{} {flags} {ty} {phi}, {}",
                self.pick(&["add", "sub"]),
                self.operand()
            ),
            1 => format!("sub {flags} {ty} {phi}, {stride}"),
            2 => format!(
                "{} {ty} {phi}, {}",
                self.pick(&["lshr", "ashr", "shl", "udiv", "sdiv", "mul"]),
                self.rng.u8(1..4)
            ),
            3 if earlier.is_some_and(|earlier| earlier.ty == ty) => format!(
                "add {ty} {}, {}",
                self.pick(&[&phi, &stride]),
                earlier.unwrap().phi
            ),
            4 | 5 => {
                let (flags, element) = (
                    self.pick(&["", "inbounds", "inbounds", "nuw"]),
                    self.pick(&["i8", "i16"]),
                );
                let bound = self.define(format!("getelementptr {element}, ptr %p, {ty} {bound}"));
                let increment = format!("getelementptr {flags} {element}, ptr {phi}, i16 {stride}");
                return Counter {
                    ty: "ptr".into(),
                    phi,
                    next,
                    start: "%p".into(),
                    bound,
                    predicate,
                    increment,
                };
            }
            _ => format!("add {flags} {ty} {phi}, {stride}"),
        };
        Counter {
            ty,
            phi,
            next,
            start,
            bound,
            predicate,
            increment,
        }
    }

    /// Goes on in a new block while some test of the counters holds, else to `exit`.
    fn exit_test(&mut self, counters: &[Counter], after_increment: bool, exit: &str, stay: &str) {
        let test = |generator: &mut Self| {
            let counter = &counters[if generator.rng.u8(..3) == 0 {
                generator.rng.usize(..counters.len())
            } else {
                0
            }];
            let Counter {
                ty,
                bound,
                predicate,
                ..
            } = counter;
            let tested = if after_increment && generator.rng.u8(..4) > 0 {
                &counter.next
            } else {
                &counter.phi
            };
            match generator.rng.u8(..12) {
                0 => generator.comparison(),
                1 | 2 if ty != "ptr" => {
                    let (left, right) = (generator.widen(tested), generator.widen(bound));
                    generator.define(format!("icmp {predicate} i16 {left}, {right}"))
                }
                3 if ty != "ptr" => {
                    let other = generator.value();
                    generator.define(format!("icmp {predicate} {ty} {tested}, {other}"))
                }
                4 => generator.define(format!("icmp samesign {predicate} {ty} {tested}, {bound}")),
                _ => generator.define(format!("icmp {predicate} {ty} {tested}, {bound}")),
            }
        };
        let first = test(self);
        let condition = match self.rng.u8(..12) {
            0 => {
                let (value, case) = (self.value(), self.constant());
                let (default, target) = self.pick(&[(stay, exit), (stay, exit), (exit, stay)]);
                return self.line(format!(
                    "switch i{0} {value}, label %{default} [ i{0} {case}, label %{target} ]",
                    self.width
                ));
            }
            1 => {
                let inverse = self.define(format!("xor i1 {first}, true"));
                return self.line(format!("br i1 {inverse}, label %{exit}, label %{stay}"));
            }
            2..5 => {
                let second = test(self);
                let forms = [
                    format!("and i1 {first}, {second}"),
                    format!("or i1 {first}, {second}"),
                    format!("select i1 {first}, i1 {second}, i1 false"),
                    format!("select i1 {first}, i1 true, i1 {second}"),
                ];
                let form = self.pick(&forms);
                self.define(form)
            }
            _ => first,
        };
        self.line(format!("br i1 {condition}, label %{stay}, label %{exit}"));
    }

    fn a_loop(&mut self, depth: u32) {
        let [header, latch, exit] = ["header", "latch", "exit"].map(|prefix| self.name(prefix));
        let mut counters = Vec::new();
        for _ in 0..self.rng.usize(1..=3) {
            let counter = self.counter(counters.last());
            counters.push(counter);
        }
        for _ in 0..self.rng.u8(..3) {
            let Counter {
                ty,
                start,
                bound,
                predicate,
                ..
            } = &counters[0];
            let other = self.pick(&Predicate::ALL);
            let test = match self.rng.u8(..4) {
                0 => self.comparison(),
                1 => self.define(format!("icmp {other} {ty} {start}, {bound}")),
                _ => self.define(format!("icmp {predicate} {ty} {start}, {bound}")),
            };
            let guarded = self.name("guarded");
            self.line(format!("br i1 {test}, label %{guarded}, label %out"));
            self.begin(&guarded);
        }
        let outside = self.block.clone();
        let second_latch = (self.rng.u8(..6) == 0).then(|| self.name("latch"));
        self.line(format!("br label %{header}"));
        self.begin(&header);
        for Counter {
            ty,
            phi,
            next,
            start,
            ..
        } in &counters
        {
            let second = second_latch
                .as_ref()
                .map_or(String::new(), |second| format!(", [ {next}, %{second} ]"));
            self.line(format!(
                "{phi} = phi {ty} [ {start}, %{outside} ], [ {next}, %{latch} ]{second}"
            ));
        }
        self.values.extend(
            counters
                .iter()
                .filter(|counter| counter.ty != "ptr")
                .map(|counter| counter.phi.clone()),
        );
        self.arithmetic(2);
        let mut after_exit = None;
        let tests_first = self.rng.u8(..3) == 0;
        if tests_first {
            let body = self.name("body");
            self.exit_test(&counters, false, &exit, &body);
            after_exit = Some(self.values.len());
            self.begin(&body);
        }
        if self.rng.u8(..5) == 0 {
            // An exit that is not on every path.
            let (test, side, join, kept) = (
                self.comparison(),
                self.name("side"),
                self.name("join"),
                self.values.len(),
            );
            let before = self.block.clone();
            self.line(format!("br i1 {test}, label %{side}, label %{join}"));
            self.begin(&side);
            self.exit_test(&counters, false, "out", &join);
            self.values.truncate(kept);
            self.begin(&join);
            let copied = self.value();
            let copy = self.define(format!(
                "phi i{} [ {copied}, %{before} ], [ {copied}, %{side} ]",
                self.width
            ));
            self.values.push(copy);
        }
        if depth == 0 && self.rng.u8(..4) == 0 {
            self.a_loop(depth + 1);
        }
        self.arithmetic(2);
        self.line(format!("br label %{latch}"));
        self.begin(&latch);
        for counter in &counters {
            self.line(format!("{} = {}", counter.next, counter.increment));
        }
        self.values.extend(
            counters
                .iter()
                .filter(|counter| counter.ty != "ptr")
                .map(|counter| counter.next.clone()),
        );
        self.arithmetic(1);
        if let Some(second) = &second_latch {
            let test = self.comparison();
            self.line(format!("br i1 {test}, label %{header}, label %{second}"));
            self.begin(second);
        }
        if tests_first && self.rng.u8(..3) > 0 {
            self.line(format!("br label %{header}"));
        } else {
            self.exit_test(&counters, true, &exit, &header);
        }
        self.values.truncate(after_exit.unwrap_or(usize::MAX));
        self.begin(&exit);
    }
}
