//! Random functions of two `i4` parameters, with branches, switches, assumptions and loops.

use std::collections::BTreeSet;

use fastrand::Rng;

/// The text of a module that defines `i4 @f(i4, i4)`.
pub fn random_program(seed: u64) -> String {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        lines: vec![
            "define i4 @f(i4 noundef %a, i4 noundef %b) {".into(),
            "entry:".into(),
        ],
        declarations: BTreeSet::new(),
        block: "entry".into(),
        available: vec![("%a".into(), 4), ("%b".into(), 4)],
        count: 0,
    };
    writer.statements(0);
    let result = writer.operand(4);
    writer.lines.push(format!("ret i4 {result}\n}}"));
    writer.lines.extend(writer.declarations);
    writer.lines.join("\n")
}

struct Writer {
    rng: Rng,
    lines: Vec<String>,
    declarations: BTreeSet<String>,
    block: String,
    /// The values that dominate the end of the text, with their widths.
    available: Vec<(String, u32)>,
    count: usize,
}

impl Writer {
    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..7 - 2 * depth) {
            match self.rng.u32(..if depth < 2 { 20 } else { 13 }) {
                0 => {
                    let test = self.test();
                    self.declarations
                        .insert("declare void @llvm.assume(i1)".into());
                    self.lines
                        .push(format!("call void @llvm.assume(i1 {test})"));
                }
                1..13 => self.operation(),
                13..16 => self.choice(depth),
                _ => self.cycle(depth),
            }
        }
    }

    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.rng.usize(..choices.len())]
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.count += 1;
        format!("{prefix}{}", self.count)
    }

    fn define(&mut self, width: u32, text: String) -> String {
        let name = self.fresh("%v");
        self.lines.push(format!("{name} = {text}"));
        self.available.push((name.clone(), width));
        name
    }

    fn start(&mut self, block: &str) {
        self.lines.push(format!("{block}:"));
        self.block = block.into();
    }

    fn constant(&mut self, width: u32) -> String {
        let bound = if self.rng.bool() {
            4.min(1 << width)
        } else {
            1 << width
        };
        self.rng.u32(..bound).to_string()
    }

    /// A value of this width, most often a recent one.
    fn operand(&mut self, width: u32) -> String {
        let mut candidates = self.available.iter().rev().filter(|value| value.1 == width);
        let chosen = candidates
            .find(|_| self.rng.u32(..5) < 2)
            .map(|value| value.0.clone());
        chosen.unwrap_or_else(|| self.constant(width))
    }

    fn operands(&mut self, width: u32) -> (String, String) {
        (
            self.operand(width),
            if self.rng.bool() {
                self.constant(width)
            } else {
                self.operand(width)
            },
        )
    }

    fn width(&mut self) -> u32 {
        let has_wide = self.available.iter().any(|value| value.1 == 6);
        if has_wide && self.rng.bool() { 6 } else { 4 }
    }

    fn test(&mut self) -> String {
        let text = match self.rng.u32(..12) {
            0 => format!(
                "{} i1 {}, {}",
                self.pick(&["and", "or"]),
                self.test(),
                self.test()
            ),
            1 => format!(
                "select i1 {}, i1 {}, i1 {}",
                self.test(),
                self.test(),
                self.constant(1)
            ),
            2 => format!(
                "select i1 {}, i1 {}, i1 {}",
                self.test(),
                self.constant(1),
                self.test()
            ),
            3 => format!("xor i1 {}, true", self.test()),
            4 => format!("trunc i4 {} to i1", self.operand(4)),
            _ => {
                let width = self.width();
                let (left, right) = self.operands(width);
                let flag = if self.rng.u32(..10) == 0 {
                    "samesign"
                } else {
                    ""
                };
                let predicate = self.pick(&[
                    "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge",
                ]);
                format!("icmp {flag} {predicate} i{width} {left}, {right}")
            }
        };
        self.define(1, text)
    }

    fn operation(&mut self) {
        let width = self.width();
        let (left, right) = self.operands(width);
        let (width, text) = match self.rng.u32(..16) {
            0 => (
                6,
                format!(
                    "{} i4 {} to i6",
                    self.pick(&["zext", "sext", "sext", "zext nneg"]),
                    self.operand(4)
                ),
            ),
            1 => (
                4,
                format!(
                    "trunc {} i6 {} to i4",
                    self.pick(&["", "", "nuw", "nsw"]),
                    self.operand(6)
                ),
            ),
            2 | 3 => (
                width,
                format!(
                    "select i1 {}, i{width} {left}, i{width} {right}",
                    self.test()
                ),
            ),
            4 => (width, format!("freeze i{width} {left}")),
            5 | 6 => {
                let (name, rest) = match self.rng.u32(..6) {
                    0 => (self.pick(&["ctpop", "bitreverse"]), vec![]),
                    1 => (
                        self.pick(&["abs", "ctlz", "cttz"]),
                        vec![(1, self.constant(1))],
                    ),
                    2 => (
                        self.pick(&["fshl", "fshr"]),
                        vec![(width, right), (width, self.operands(width).1)],
                    ),
                    _ => (
                        self.pick(&[
                            "smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat",
                            "ssub.sat",
                        ]),
                        vec![(width, right)],
                    ),
                };
                let types: String = rest
                    .iter()
                    .map(|(width, _)| format!(", i{width}"))
                    .collect();
                let rest: String = rest
                    .iter()
                    .map(|(width, value)| format!(", i{width} {value}"))
                    .collect();
                self.declarations.insert(format!(
                    "declare i{width} @llvm.{name}.i{width}(i{width}{types})"
                ));
                (
                    width,
                    format!("call i{width} @llvm.{name}.i{width}(i{width} {left}{rest})"),
                )
            }
            7 => {
                let opcode = self.pick(&[
                    "udiv",
                    "sdiv",
                    "urem",
                    "srem",
                    "udiv exact",
                    "sdiv exact",
                    "lshr exact",
                    "ashr exact",
                ]);
                (width, format!("{opcode} i{width} {left}, {right}"))
            }
            8..12 => {
                let (opcode, flags) = (
                    self.pick(&["add", "add", "sub", "mul", "shl"]),
                    self.pick(&["", "", "nuw", "nsw", "nuw nsw"]),
                );
                (width, format!("{opcode} {flags} i{width} {left}, {right}"))
            }
            _ => {
                let opcode = self.pick(&["and", "and", "or", "or disjoint", "xor", "lshr", "ashr"]);
                (width, format!("{opcode} i{width} {left}, {right}"))
            }
        };
        self.define(width, text);
    }

    fn choice(&mut self, depth: u32) {
        let [first, second, join] = [(); 3].map(|()| self.fresh("b"));
        let line = if self.rng.u32(..4) == 0 {
            let base = self.rng.u32(..16);
            let mut case = |offset: u32| {
                format!(
                    "i4 {}, label %{}",
                    (base + offset) % 16,
                    self.pick(&[&first, &second, &second])
                )
            };
            let cases = format!("{} {}", case(1), case(3));
            format!(
                "switch i4 {}, label %{first} [i4 {base}, label %{second} {cases}]",
                self.operand(4)
            )
        } else {
            format!("br i1 {}, label %{first}, label %{second}", self.test())
        };
        self.lines.push(line);
        let (width, dominating) = (self.width(), self.available.len());
        let entries = [first, second].map(|arm| {
            self.start(&arm);
            if self.rng.bool() {
                self.statements(depth + 1);
            }
            let entry = format!("[{}, %{}]", self.operand(width), self.block);
            self.lines.push(format!("br label %{join}"));
            self.available.truncate(dominating);
            entry
        });
        self.start(&join);
        self.define(width, format!("phi i{width} {}", entries.join(", ")));
    }

    fn cycle(&mut self, depth: u32) {
        let [header, body, exit] = [(); 3].map(|()| self.fresh("b"));
        let widths: Vec<u32> = (0..self.rng.u32(1..3)).map(|_| self.width()).collect();
        let starts: Vec<_> = widths
            .iter()
            .map(|&width| (width, self.operands(width).1))
            .collect();
        let entry = self.block.clone();
        self.lines.push(format!("br label %{header}"));
        self.start(&header);
        let first_phi = self.lines.len();
        for (width, start) in starts {
            self.define(width, format!("phi i{width} [{start}, %{entry}]"));
        }
        let tests_first = self.rng.bool();
        if tests_first {
            let test = self.test();
            self.lines
                .push(format!("br i1 {test}, label %{body}, label %{exit}"));
            self.start(&body);
        }
        let dominating = self.available.len();
        self.statements(depth + 1);
        for (index, width) in widths.into_iter().enumerate() {
            let entry = format!(", [{}, %{}]", self.operand(width), self.block);
            self.lines[first_phi + index] += &entry;
        }
        if tests_first {
            self.lines.push(format!("br label %{header}"));
            self.available.truncate(dominating);
        } else {
            let test = self.test();
            self.lines
                .push(format!("br i1 {test}, label %{header}, label %{exit}"));
        }
        self.start(&exit);
    }
}
