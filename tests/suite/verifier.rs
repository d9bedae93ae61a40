//! Each rule of the verifier beside its valid twin, from `tests/verifier/rules.txt`. LLVM must agree on both.

use passloom_tests::{Outcome, Sandbox, Trial, llvm, trial};

const DEBUG_INFO: &str = r#"
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "g", unit: !1, spFlags: DISPFlagDefinition)
"#;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for text in include_str!("../verifier/rules.txt").split("\n## ").skip(1) {
        let (heading, module) = text.split_once('\n').expect("a rule has a heading");
        let words = heading.strip_prefix("warning: ");
        let rule = Rule {
            words: words.unwrap_or(heading),
            is_warning: words.is_some(),
            module,
        };
        trials.push(trial(format!("verifier::{heading}"), move || {
            rule.tells_the_twins_apart()
        }));
        trials.push(trial(format!("verifier::{heading}::llvm"), move || {
            rule.agrees_with_llvm()
        }));
    }
    trials
}

#[derive(Clone, Copy)]
struct Rule {
    words: &'static str,
    is_warning: bool,
    module: &'static str,
}

impl Rule {
    fn twin(self, valid: bool) -> String {
        let parts = self
            .module
            .split(['«', '»'])
            .map(|part| match part.split_once('¦') {
                Some((good, _)) if valid => good,
                Some((_, bad)) => bad,
                None => part,
            });
        parts.collect::<String>().replace("DEBUG", DEBUG_INFO)
    }

    fn tells_the_twins_apart(self) {
        let sandbox = Sandbox::new();
        let verify = |valid| sandbox.passloom(["verify", "-"]).input(self.twin(valid));
        assert!(!verify(true).succeeds().stderr.contains("warning"));
        verify(false)
            .exits_with(i32::from(!self.is_warning))
            .says(self.words);
    }

    fn agrees_with_llvm(self) -> Outcome {
        llvm::printed(llvm::NEWEST, self.twin(true).as_bytes())?;
        let verdict = llvm::tool("opt", llvm::NEWEST)?
            .process()
            .arg("-S")
            .input(self.twin(false))
            .finish();
        assert_eq!(
            verdict.status == Some(0),
            self.is_warning,
            "{}",
            verdict.stderr
        );
        assert_ne!(verdict.stderr, "");
        Ok(())
    }
}
