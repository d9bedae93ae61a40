//! Random orders and options of the standard passes.

use fastrand::Rng;

use super::Check;
use crate::Result;

/// Each pass, and the options that it is tried with.
const PASSES: &[(&str, &[&str])] = &[
    ("mem2reg", &[""]),
    ("loop-simplify", &[""]),
    ("lcssa", &[""]),
    ("dce", &[""]),
    ("code-extractor", &["", "aggregate-args = true"]),
    (
        "code-extractor",
        &[
            r#"regions = "cold", min-instructions = 1"#,
            r#"regions = "cold", aggregate-args = true"#,
        ],
    ),
    ("partial-inline", &["", "min-instructions = 1"]),
    ("attribute-stripper", &["", "", r#"policy = "ub-implying""#]),
    ("infer-captures", &[""]),
    ("infer-flags", &[""]),
    ("reduction-shrink", &[""]),
];

/// The steps of a pipeline, each as a table in TOML.
#[derive(Default)]
pub struct Pipeline(Vec<String>);

impl Pipeline {
    /// The named passes, in this order.
    pub fn of(names: &[&str], random: &mut Rng) -> Self {
        let step = |name: &&str| {
            let (_, choices) = PASSES
                .iter()
                .find(|(known, _)| known == name)
                .expect("it is a standard pass");
            step(name, choices[random.usize(..choices.len())])
        };
        Self(names.iter().map(step).collect())
    }

    /// Every pass, in any order. Most have little to do before `mem2reg`, so it usually opens too.
    pub fn shuffled(random: &mut Rng) -> Self {
        let mut steps: Vec<String> = PASSES
            .iter()
            .map(|(name, choices)| step(name, choices[random.usize(..choices.len())]))
            .collect();
        random.shuffle(&mut steps);
        if random.u8(..4) != 0 {
            steps.insert(0, step("mem2reg", ""));
        }
        Self(steps)
    }

    /// First extracts one named block from about a third of the functions of `module`.
    pub fn extracting_blocks_of(mut self, module: &str, random: &mut Rng) -> Self {
        let is_plain = |name: &&str| {
            name.starts_with(char::is_alphabetic)
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "._".contains(letter))
        };
        let mut regions = Vec::new();
        for definition in module.split("\ndefine ").skip(1) {
            let name = definition
                .split_once('@')
                .and_then(|(_, rest)| rest.split_once('('));
            let body = definition.lines().skip(1).take_while(|line| *line != "}");
            let blocks: Vec<&str> = body
                .filter_map(|line| Some(line.split_once(':')?.0))
                .filter(is_plain)
                .collect();
            if let Some((function, block)) = name
                .map(|(name, _)| name)
                .filter(is_plain)
                .zip(random.choice(blocks))
                && random.u8(..3) == 0
            {
                regions.push(format!("{function}:{block}"));
            }
        }
        if !regions.is_empty() {
            self.0.insert(
                0,
                step(
                    "code-extractor",
                    &format!(r#"regions = "blocks", blocks = {regions:?}"#),
                ),
            );
        }
        self
    }

    /// Runs it on a file or a folder, and adds what the passes counted to the check's figures.
    pub fn run(&self, check: &mut Check, input: &str, output: &str) -> Result {
        let file = format!("{}.toml", output.trim_end_matches(".ll"));
        check.job.write(&file, self.0.join("\n"))?;
        let command = check.subject.command(&[
            input,
            "-o",
            output,
            "--pipeline",
            &file,
            "--stats",
            "--quiet",
        ]);
        let finished = check.job.run(&command)?;
        for line in String::from_utf8_lossy(&finished.stderr).lines() {
            if let [count, pass, _version, statistic] =
                line.split_whitespace().collect::<Vec<_>>()[..]
                && let Ok(count) = count.parse()
            {
                check.count(&format!("{pass}: {statistic}"), count);
            }
        }
        Ok(())
    }
}

fn step(pass: &str, options: &str) -> String {
    format!("[[step]]\npass = \"{pass}\"\noptions = {{ {options} }}\n")
}
