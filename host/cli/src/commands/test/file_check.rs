//! Matching text against `CHECK` lines, with the meaning that LLVM's FileCheck gives them.

use std::ops::Range;

use super::pattern::{Pattern, Variables};

/// The lines of a test that have one prefix.
pub(super) struct Checks(Vec<Check>);

/// A line that is malformed or not met.
#[derive(Debug)]
pub(super) struct Mismatch {
    pub message: String,
    /// Where the line is in the test.
    pub span: Range<usize>,
    /// Where in the text the search began, or the forbidden match is.
    pub position: usize,
}

/// `; PREFIX-SUFFIX: text`
pub(super) struct Directive<'a> {
    pub suffix: &'a str,
    pub text: &'a str,
    span: Range<usize>,
}

#[derive(Clone)]
struct Check {
    kind: Kind,
    pattern: Pattern,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Next,
    Same,
    Not,
    Dag,
    Label,
}

/// More repeats than this are a slip of the keyboard.
const MAX_COUNT: usize = 100_000;

/// The comments of a test that start with `prefix`.
pub(super) fn directives<'a>(
    source: &'a str,
    prefix: &'a str,
) -> impl Iterator<Item = Directive<'a>> {
    let mut end = 0;
    source.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let comment = line
            .match_indices(';')
            .map(|(at, _)| line[at + 1..].trim_start())
            .find(|rest| rest.starts_with(prefix))?;
        let (suffix, text) = comment[prefix.len()..].split_once(':')?;
        let is_suffix =
            suffix.is_empty() || (suffix.starts_with('-') && !suffix.contains(char::is_whitespace));
        let start = end - comment.len();
        is_suffix.then(|| Directive {
            suffix,
            text,
            span: start..start + comment.trim_end().len(),
        })
    })
}

impl Checks {
    pub(super) fn read(source: &str, prefix: &str) -> Result<Self, Mismatch> {
        let mut checks = Vec::new();
        for Directive {
            suffix,
            mut text,
            span,
        } in directives(source, prefix)
        {
            let malformed = |message| Mismatch {
                message,
                span: span.clone(),
                position: 0,
            };
            let count = suffix
                .strip_prefix("-COUNT-")
                .and_then(|count| count.parse().ok())
                .filter(|count| (1..=MAX_COUNT).contains(count));
            let kind = match suffix {
                "-EMPTY" => {
                    text = r"{{\n$}}";
                    Kind::Next
                }
                "-NEXT" => Kind::Next,
                "-SAME" => Kind::Same,
                "-NOT" => Kind::Not,
                "-DAG" => Kind::Dag,
                "-LABEL" => Kind::Label,
                _ if suffix.is_empty() || count.is_some() => Kind::Plain,
                _ => {
                    return Err(malformed(format!(
                        "`{prefix}{suffix}` is unknown: there are -NEXT, -SAME, -EMPTY, -NOT, -DAG, -LABEL and -COUNT-N"
                    )));
                }
            };
            let pattern = Pattern::parse(text.trim()).map_err(malformed)?;
            checks.extend(std::iter::repeat_n(
                Check {
                    kind,
                    pattern,
                    span,
                },
                count.unwrap_or(1),
            ));
        }
        Ok(Self(checks))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Labels are found first, and each other line must be met between the labels around it.
    pub(super) fn verify(&self, text: &str) -> Result<(), Mismatch> {
        let (mut variables, mut start) = (Variables::new(), 0);
        for group in self.0.split_inclusive(|check| check.kind == Kind::Label) {
            let label = group.last().filter(|check| check.kind == Kind::Label);
            let end = label.map_or(Ok(text.len()), |label| {
                Ok(label.require(text, start..text.len(), &mut variables)?.end)
            })?;
            verify_group(group, text, start..end, &mut variables)?;
            start = end;
        }
        Ok(())
    }
}

fn verify_group(
    checks: &[Check],
    text: &str,
    mut rest: Range<usize>,
    variables: &mut Variables,
) -> Result<(), Mismatch> {
    let mut forbidden: &[Check] = &[];
    for run in checks.chunk_by(|a, b| a.kind == b.kind && matches!(a.kind, Kind::Dag | Kind::Not)) {
        let found = match run[0].kind {
            Kind::Not => {
                forbidden = run;
                continue;
            }
            Kind::Dag => find_in_any_order(run, text, rest.clone(), variables)?,
            _ => run[0].require_in_place(text, rest.clone(), variables)?,
        };
        forbid(
            std::mem::take(&mut forbidden),
            text,
            rest.start..found.start,
            variables,
        )?;
        rest.start = found.end;
    }
    forbid(forbidden, text, rest, variables)
}

/// Returns the range that covers all the matches, of which no two overlap.
fn find_in_any_order(
    checks: &[Check],
    text: &str,
    within: Range<usize>,
    variables: &mut Variables,
) -> Result<Range<usize>, Mismatch> {
    let mut taken: Vec<Range<usize>> = Vec::new();
    for check in checks {
        let mut found = check.require(text, within.clone(), variables)?;
        while let Some(other) = taken
            .iter()
            .find(|other| other.start < found.end && found.start < other.end)
        {
            found = check.require(text, other.end..within.end, variables)?;
        }
        taken.push(found);
    }
    Ok(taken
        .into_iter()
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        .unwrap_or(within))
}

fn forbid(
    checks: &[Check],
    text: &str,
    within: Range<usize>,
    variables: &mut Variables,
) -> Result<(), Mismatch> {
    checks
        .iter()
        .try_for_each(|check| match check.find(text, within.clone(), variables)? {
            Some(found) => {
                Err(check.mismatch("this was found, though it is forbidden".into(), found.start))
            }
            None => Ok(()),
        })
}

impl Check {
    fn require_in_place(
        &self,
        text: &str,
        within: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Range<usize>, Mismatch> {
        let found = self.require(text, within.clone(), variables)?;
        let lines_on = text[within.start..found.start].matches('\n').count()
            + usize::from(text[found.clone()].starts_with('\n'));
        match (self.kind, lines_on) {
            (Kind::Next, 0 | 2..) => Err(self.mismatch(
                "this is not on the line after the last match".into(),
                within.start,
            )),
            (Kind::Same, 1..) => Err(self.mismatch(
                "this is not on the line of the last match".into(),
                within.start,
            )),
            _ => Ok(found),
        }
    }

    fn require(
        &self,
        text: &str,
        within: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Range<usize>, Mismatch> {
        self.find(text, within.clone(), variables)?
            .ok_or_else(|| self.mismatch("this was not found".into(), within.start))
    }

    fn find(
        &self,
        text: &str,
        within: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, Mismatch> {
        self.pattern
            .find(text, within.clone(), variables)
            .map_err(|message| self.mismatch(message, within.start))
    }

    fn mismatch(&self, message: String, position: usize) -> Mismatch {
        Mismatch {
            message,
            span: self.span.clone(),
            position,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Checks;

    const TEXT: &str =
        "define f\n  %a = add  1\n  %b = mul %a, %a\n\ndefine g\n  %c = sub 2\n  %d = sub 3\n";

    fn holds(lines: &str) -> bool {
        let source: String = lines
            .split(" / ")
            .map(|line| format!("; CHECK{line}\r\n"))
            .collect();
        Checks::read(&source, "CHECK").unwrap().verify(TEXT).is_ok()
    }

    #[test]
    fn each_kind_of_line_accepts_and_refuses() {
        let pairs = [
            (": add 1 / : sub", ": sub / : add"),
            (": add / -NEXT: mul", ": define f / -NEXT: mul"),
            (": %b / -SAME: mul", ": %a = / -SAME: mul"),
            (": mul / -EMPTY: / -NEXT: define g", ": add / -EMPTY:"),
            (
                ": mul / -NOT: add / : sub",
                ": define f / -NOT: add / : mul",
            ),
            (": define g / -NOT: mul", ": define f / -NOT: sub 3"),
            (
                "-DAG: mul / -DAG: add / : define g",
                "-DAG: add / -DAG: add",
            ),
            (
                "-LABEL: define f / : mul / -LABEL: define g",
                "-LABEL: define f / : sub / -LABEL: define g",
            ),
            ("-COUNT-2: sub", "-COUNT-3: sub"),
            (": {{a.d|x}} 1", ": {{^add}}"),
            (
                ": [[X:%[a-z]+]] = add / : mul [[X]]",
                ": [[X:%[a-z]+]] = mul / : [[X]] = sub",
            ),
            (": mul [[X:%.]], [[X]]", ": [[X:%.]] = mul [[X]]"),
        ];
        for (right, wrong) in pairs {
            assert!(holds(right), "{right}");
            assert!(!holds(wrong), "{wrong}");
        }
    }

    #[test]
    fn a_malformed_line_is_an_error() {
        for line in [
            "; CHECK-NXET: a",
            "; CHECK:",
            "; CHECK: {{a",
            "; CHECK: [[X:(]]",
            "; CHECK-COUNT-0: a",
        ] {
            assert!(Checks::read(line, "CHECK").is_err(), "{line}");
        }
    }
}
