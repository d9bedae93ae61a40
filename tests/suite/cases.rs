//! Runs the pass `PASS` on every `tests/cases/PASS/*.ll`, or else the list on its `; PASSES:` line.
//!
//! The result must match each `; EXPECT: REGEX` line of the case and no `; FORBID: REGEX` line.
//! That is tested on our own text, which needs no LLVM, and on LLVM's print of it. LLVM must also
//! accept the result, and the program must print what it printed before.

use std::path::{Path, PathBuf};

use fancy_regex::Regex;
use passloom_tests::{Outcome, Sandbox, Trial, llvm, project_path, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for folder in sorted_entries(&project_path("tests/cases")) {
        for path in sorted_entries(&folder) {
            if path.extension().is_some_and(|extension| extension == "ll") {
                let case = Case {
                    pass: stem(&folder),
                    path,
                };
                let name = format!("cases::{}::{}", case.pass, stem(&case.path));
                let same_case = case.clone();
                trials.push(trial(format!("{name}::llvm"), move || {
                    same_case.satisfies_llvm()
                }));
                trials.push(trial(name, move || case.meets_expectations(&case.result())));
            }
        }
    }
    trials
}

#[derive(Clone)]
struct Case {
    pass: String,
    path: PathBuf,
}

impl Case {
    fn source(&self) -> String {
        std::fs::read_to_string(&self.path).expect("a case is text")
    }

    /// The module after the pass, printed afresh so that it holds none of the case's comments.
    fn result(&self) -> String {
        Sandbox::new()
            .passloom(["fmt", "-"])
            .input(self.output())
            .succeeds()
            .text()
    }

    fn output(&self) -> Vec<u8> {
        let source = self.source();
        let listed = source
            .lines()
            .find_map(|line| line.strip_prefix("; PASSES: "));
        let passes = listed.unwrap_or(&self.pass);
        Sandbox::new()
            .passloom(["run", "--verify-analyses", "--passes", passes])
            .arg(&self.path)
            .succeeds()
            .stdout
    }

    fn satisfies_llvm(&self) -> Outcome {
        let output = self.output();
        self.meets_expectations(&llvm::printed(llvm::NEWEST, &output)?);
        let before = llvm::program_output(llvm::NEWEST, self.source().as_bytes())?;
        assert_eq!(llvm::program_output(llvm::NEWEST, &output)?, before);
        Ok(())
    }

    fn meets_expectations(&self, module: &str) {
        for line in self.source().lines() {
            for (rule, must_match) in [("; EXPECT: ", true), ("; FORBID: ", false)] {
                let Some(pattern) = line.strip_prefix(rule) else {
                    continue;
                };
                let pattern = Regex::new(&format!("(?m){pattern}")).expect(line);
                let matches = pattern.is_match(module).expect(line);
                assert!(matches == must_match, "not met: {line}\n{module}");
            }
        }
    }
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries
        .map(|entry| entry.expect("the folder can be read").path())
        .collect();
    paths.sort();
    paths
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
