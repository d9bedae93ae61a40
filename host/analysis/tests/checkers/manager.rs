//! What the caches keep and drop.

use std::sync::Arc;
use std::time::Duration;

use passloom_analysis::{Analyses, Dependence, FunctionAnalyses, ModuleAnalyses};
use passloom_ir::{Editor, Flags, Module, Use};

use crate::{Named, function, parse};

const TEXT: &str = "define i8 @f(i8 range(i8 0, -128) %x) {
    entry:
      %sum = add i8 %x, 1
      br label %next
    next:
      br label %end
    end:
      ret i8 %sum
    }";

fn edit(module: &mut Module, change: impl FnOnce(&mut Editor<'_>, Named<'_>)) {
    let before = module.clone();
    let function = function(&before, "f");
    module.edit_body(function.id, |editor| change(editor, Named(function)));
}

fn add_flag(editor: &mut Editor<'_>, named: Named<'_>) {
    editor.update(named.inst("sum"), |data| data.flags |= Flags::NSW);
}

fn skip_a_block(editor: &mut Editor<'_>, named: Named<'_>) {
    editor.set_operand(
        Use {
            user: named.end_of("entry").unwrap(),
            index: 0,
        },
        named.value("end"),
    );
}

#[test]
fn a_flag_drops_value_facts_but_not_dominators() {
    let (mut module, cache) = (parse(TEXT), FunctionAnalyses::new(true));
    let ask = |module: &Module| {
        let named = Named(function(module, "f"));
        let analyses = Analyses::new(named.0, &cache);
        (
            analyses.dominators(),
            analyses
                .known_bits(named.value("sum"), None)
                .unwrap()
                .is_non_negative(),
        )
    };
    let (tree, is_non_negative) = ask(&module);
    assert!(!is_non_negative);
    edit(&mut module, add_flag);
    let (same, is_non_negative) = ask(&module);
    assert!(Arc::ptr_eq(&tree, &same) && is_non_negative);
    assert_eq!(cache.take_stats().get("dominators").misses, 1);
    edit(&mut module, skip_a_block);
    assert!(
        !ask(&module)
            .0
            .is_reachable(Named(function(&module, "f")).block("next"))
    );
    assert_eq!(cache.take_mismatch(), None);
}

#[test]
fn a_body_in_mid_edit_can_be_analysed() {
    let (mut module, cache) = (parse(TEXT), FunctionAnalyses::default());
    edit(&mut module, |editor, named| {
        editor.erase(named.end_of("next").unwrap());
        editor.insert_block(None);
        let analyses = Analyses::new(editor.function(), &cache);
        assert_eq!(analyses.post_dominators().ends(), [named.block("next")]);
        editor.erase_block(named.block("next"));
        let analyses = Analyses::new(editor.function(), &cache);
        assert_eq!(analyses.dominators().preorder(), [named.block("entry")]);
        assert!(analyses.loops().is_empty());
    });
}

fn named(name: &str) -> passloom_analysis::ExternalName<'_> {
    passloom_analysis::ExternalName { name, library: 1 }
}

#[test]
fn external_results_last_as_long_as_what_they_depend_on() {
    let (mut module, cache, whole) = (
        parse(TEXT),
        FunctionAnalyses::default(),
        ModuleAnalyses::default(),
    );
    let kinds = [
        ("flow", Dependence::ControlFlow),
        ("values", Dependence::Values),
        ("all", Dependence::Anything),
    ];
    for (name, depends_on) in kinds {
        Analyses::new(function(&module, "f"), &cache).store_external(
            named(name),
            depends_on,
            Arc::from([1]),
            Duration::ZERO,
        );
        whole.store_external(
            &module,
            named(name),
            depends_on,
            Arc::from([1]),
            Duration::ZERO,
        );
    }
    let kept = |module: &Module| {
        let kept = kinds.map(|(name, _)| {
            Analyses::new(function(module, "f"), &cache)
                .external(named(name))
                .is_some()
        });
        assert_eq!(
            kept,
            kinds.map(|(name, _)| whole.external(module, named(name)).is_some())
        );
        kept
    };
    assert_eq!(kept(&module), [true, true, true]);
    edit(&mut module, |editor, named| {
        editor.set_name(named.value("x"), b"y")
    });
    assert_eq!(kept(&module), [true, true, false]);
    edit(&mut module, add_flag);
    assert_eq!(kept(&module), [true, false, false]);
    edit(&mut module, skip_a_block);
    assert_eq!(kept(&module), [false, false, false]);
    assert_eq!(cache.take_stats().get("flow").hits, 3);
}

#[test]
fn verifying_finds_a_result_that_depends_on_more_than_it_says() {
    let (module, cache) = (parse(TEXT), FunctionAnalyses::new(true));
    let analyses = Analyses::new(function(&module, "f"), &cache);
    for (result, is_wrong) in [(1, false), (1, false), (2, true)] {
        assert_eq!(analyses.external(named("count")), None);
        analyses.store_external(
            named("count"),
            Dependence::ControlFlow,
            Arc::from([result]),
            Duration::ZERO,
        );
        assert_eq!(
            cache
                .take_mismatch()
                .is_some_and(|text| text.contains("`count`")),
            is_wrong
        );
    }
}
