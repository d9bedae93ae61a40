//! Captures, aliasing and speculation, on examples. What must be refused stands next to what must not.

use fastrand::Rng;
use passloom_analysis::{Aliasing, Annotations, Region};
use passloom_facts::Captures;

use crate::{analyse, seeds};

#[test]
fn each_use_of_a_pointer_captures_what_it_should() {
    const ALL: &str = "address, provenance";
    for (body, expected) in [
        (
            "%x = load i8, ptr %p; store i8 0, ptr %p; %y = atomicrmw add ptr %p, i8 1 seq_cst",
            "none",
        ),
        ("call void %p(); call void %q(ptr byval(i8) %p)", "none"),
        (
            "%o = getelementptr i8, ptr %p, i64 1; %s = select i1 true, ptr %o, ptr %q; store i8 0, ptr %s",
            "none",
        ),
        ("%c = icmp ne ptr null, %p", "address_is_null"),
        (
            "%o = getelementptr i8, ptr %p, i64 1; %c = icmp eq ptr %o, null",
            "address",
        ),
        ("%c = icmp ugt ptr %p, null", "address"),
        ("%a = ptrtoaddr ptr %p to i64", "address"),
        ("ret ptr %p; dead:", "ret: address, provenance"),
        ("call void @tests(ptr %p)", "address_is_null"),
        (
            "%o = getelementptr i8, ptr %p, i64 1; call void @tests(ptr %o)",
            "address",
        ),
        ("%r = call ptr @returns(ptr %p); store i8 0, ptr %r", "none"),
        ("%r = call ptr @returns(ptr %p); store ptr %r, ptr %q", ALL),
        (
            "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 false)",
            "none",
        ),
        (
            "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true)",
            ALL,
        ),
        ("%x = load volatile i8, ptr %p", ALL),
        ("store ptr %p, ptr %p", ALL),
        ("%x = cmpxchg ptr %q, ptr %p, ptr null seq_cst seq_cst", ALL),
        ("%i = ptrtoint ptr %p to i64", ALL),
        (
            "%v = getelementptr i8, ptr %p, <2 x i64> zeroinitializer",
            ALL,
        ),
        ("call void (ptr, ...) @variadic(ptr null, ptr %p)", ALL),
        ("call void @tests(ptr null) [\"deopt\"(ptr %p)]", ALL),
        ("call void @tests(ptr %p, i32 0)", ALL),
        ("call void @tests(ptr brand_new %p)", ALL),
    ] {
        let text = format!(
            "declare void @tests(ptr captures(address_is_null))  declare ptr @returns(ptr captures(ret: address, provenance))
            declare void @variadic(ptr captures(none), ...)  declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
            define ptr @f(ptr %p, ptr %q) {{\n{}\nret ptr null\n}}",
            body.replace(';', "\n")
        );
        analyse(&text, |analyses, named| {
            assert_eq!(
                analyses
                    .pointer_captures(named.value("p"))
                    .captures
                    .to_string(),
                expected,
                "{body}"
            );
        });
    }
}

#[test]
fn an_assumption_about_a_callee_lets_recursion_capture_nothing() {
    analyse(
        "define void @f(ptr %p) {\ncall void @f(ptr %p)\nret void\n}",
        |analyses, named| {
            assert_eq!(
                analyses.pointer_captures(named.value("p")).captures,
                Captures::ALL
            );
            let assuming =
                analyses.pointer_captures_assuming(named.value("p"), |_, _| Some(Captures::NONE));
            assert_eq!(assuming.captures, Captures::NONE);
        },
    );
}

const OBJECTS: &str = "@g = global i32 0  @h = global i32 0  @fixed = constant i32 0  @same = alias i32, ptr @g
    declare ptr @any(ptr)  declare ptr @returns(ptr captures(ret: address, provenance)) memory(none)
    declare i32 @fills(ptr captures(none) writeonly, ptr captures(none) readonly) memory(argmem: readwrite)
    define void @f(ptr %p, ptr %q, ptr noalias %only, i1 %c) {
      %private = alloca i32
      %escaped = alloca i32
      %handed = alloca i32
      %opaque = call ptr @any(ptr %escaped)
      %back = call ptr @returns(ptr %handed)
      %loaded = load ptr, ptr %p
      %either = select i1 %c, ptr %private, ptr @g
      %filled = call i32 @fills(ptr %private, ptr @h)
      %atomic = load atomic i32, ptr %q acquire, align 4
      ret void
    }";

#[test]
fn distinct_objects_do_not_alias() {
    use Aliasing::{May, No};
    analyse(OBJECTS, |analyses, named| {
        for (first, second, expected) in [
            ("p", "q", May),
            ("p", "only", No),
            ("p", "g", May),
            ("g", "h", No),
            ("g", "same", May),
            ("h", "same", No),
            ("escaped", "p", No),
            ("escaped", "loaded", May),
            ("escaped", "opaque", May),
            ("private", "loaded", No),
            ("private", "opaque", No),
            ("handed", "back", May),
            ("either", "h", No),
            ("either", "p", May),
        ] {
            let [one, other] = [first, second].map(|name| Region {
                pointer: named.value(name),
                bytes: Some(4),
            });
            assert_eq!(
                [analyses.alias(one, other), analyses.alias(other, one)],
                [expected; 2],
                "{first} and {second}"
            );
        }
    });
}

#[test]
fn calls_and_atomics_write_only_what_they_can_reach() {
    analyse(OBJECTS, |analyses, named| {
        for (name, writers) in [
            ("private", "filled"),
            ("escaped", "opaque atomic"),
            ("h", "opaque atomic"),
            ("fixed", ""),
        ] {
            let region = Region {
                pointer: named.value(name),
                bytes: Some(4),
            };
            assert_eq!(
                named.those(|inst| analyses.access_to(inst, region).writes()),
                writers,
                "{name}"
            );
        }
        assert_eq!(
            named.those(|inst| analyses.may_write_what_is_read(inst, named.inst("loaded"))),
            "opaque atomic"
        );
    });
}

#[test]
fn offsets_agree_with_the_addresses_of_every_index() {
    let (mut apart, mut readable) = (0, 0);
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let (low, count) = (rng.i64(-3..4), rng.i64(1..5));
        let shapes = [(); 2].map(|()| (rng.i64(-4..24), [0, 1, 4][rng.usize(..3)], rng.i64(1..9)));
        let mut text = format!(
            "define void @f(ptr align 8 dereferenceable(32) %p, i8 noundef range(i8 {low}, {}) %i) {{\n",
            low + count
        );
        for (name, (offset, stride, _)) in ["a", "b"].iter().zip(shapes) {
            text += &format!(
                "%{name}.base = getelementptr i8, ptr %p, i64 {offset}\n%{name} = getelementptr [{stride} x i8], ptr %{name}.base, i8 %i\n"
            );
        }
        analyse(&(text + "ret void\n}"), |analyses, named| {
            let [first, second] = [("a", 0), ("b", 1)].map(|(name, index)| Region {
                pointer: named.value(name),
                bytes: Some(shapes[index].2 as u64),
            });
            let answer = analyses.alias(first, second);
            let (bytes, align) = (
                analyses.dereferenceable_bytes(first.pointer, None) as i64,
                analyses.alignment(first.pointer, None) as i64,
            );
            apart += usize::from(answer == Aliasing::No);
            readable += usize::from(bytes > 0);
            for index in low..low + count {
                let [a, b] = shapes.map(|(offset, stride, size)| {
                    offset + stride * index..offset + stride * index + size
                });
                let actual = match a.start < b.end && b.start < a.end {
                    false => Aliasing::No,
                    true if a.start == b.start => Aliasing::Must,
                    true => Aliasing::Partial,
                };
                assert!(answer == Aliasing::May || answer == actual, "seed {seed}");
                assert!(
                    a.start % align == 0 && (bytes == 0 || a.start >= 0 && a.start + bytes <= 32),
                    "seed {seed}"
                );
            }
        });
    }
    assert!(
        apart > 50 && readable > 50,
        "{apart} apart, {readable} readable"
    );
}

#[test]
fn only_what_cannot_trap_is_speculated() {
    let text = "@weak = extern_weak global i32
        declare i32 @pure(ptr) speculatable memory(none)  declare i32 @strict(ptr noundef) speculatable memory(none)
        declare i32 @copies(ptr byval(i32)) speculatable  declare i32 @plain() nounwind willreturn memory(none)
        define void @f(ptr align 4 dereferenceable(8) %p, ptr align 4 dereferenceable_or_null(4) %maybe, ptr %seen, i32 noundef %n, i32 %any) ATTRIBUTES {
        entry:
          %slot = alloca i32
          store i32 0, ptr %seen
          %nonzero = icmp ne i32 %n, 0
          %nonnull = icmp ne ptr %maybe, null
          %both = and i1 %nonzero, %nonnull
          br i1 %both, label %guarded, label %end
        guarded:
          %second = getelementptr inbounds i32, ptr %p, i64 1
          %third = getelementptr inbounds i32, ptr %p, i64 2
          br label %probe
        probe:
          %inside = load i32, ptr %second
          %local = load i32, ptr %slot
          %beyond = load i32, ptr %third
          %overaligned = load i32, ptr %p, align 8
          %volatile = load volatile i32, ptr %p
          %promised = load i32, ptr %p, !noundef !{}
          %unless.null = load i32, ptr %maybe
          %again = load i32, ptr %seen
          %absent = load i32, ptr @weak
          %by.constant = sdiv i32 %any, 3
          %by.minus.one = sdiv i32 %any, -1
          %by.tested = udiv i32 %any, %n
          %odd = or i32 %any, 1
          %by.poison = udiv i32 1, %odd
          %pure = call i32 @pure(ptr nonnull %maybe)
          %demanding = call i32 @pure(ptr noundef %maybe)
          %declared = call i32 @strict(ptr %seen)
          %convergent = call i32 @pure(ptr null) convergent
          %unknown = call i32 @pure(ptr null) brand_new
          %bundled = call i32 @pure(ptr null) [\"tag\"()]
          %may.trap = call i32 @plain()
          %copy = call i32 @copies(ptr byval(i32) %maybe)
          br label %end
        end:
          ret void
        }";
    for (attributes, block, annotations, expected) in [
        (
            "",
            "entry",
            Annotations::Kept,
            "inside local again by.constant odd pure",
        ),
        (
            "",
            "entry",
            Annotations::Stripped,
            "inside local promised again by.constant odd pure demanding",
        ),
        (
            "",
            "guarded",
            Annotations::Kept,
            "inside local unless.null by.constant by.tested odd pure copy",
        ),
        (
            "sanitize_address",
            "guarded",
            Annotations::Kept,
            "by.constant by.tested odd pure",
        ),
    ] {
        analyse(
            &text.replace("ATTRIBUTES", attributes),
            |analyses, named| {
                let is_safe = |inst| {
                    named.0.block_of(inst) == named.block("probe")
                        && analyses.is_safe_to_speculate(inst, named.end_of(block), annotations)
                };
                assert_eq!(named.those(is_safe), expected);
            },
        );
    }
}

#[test]
fn constants_need_no_function() {
    let module = crate::parse(
        "@g = global [4 x i32] zeroinitializer, align 16  @h = alias i8, getelementptr inbounds (i8, ptr @g, i64 4)",
    );
    let [g, h] = ["g", "h"].map(|name| {
        module
            .global(module.find_global(name).unwrap())
            .operands()
            .next()
            .unwrap()
    });
    passloom_analysis::Analyses::of_constants(&module, |analyses| {
        assert_eq!(
            (
                analyses.dereferenceable_bytes(h, None),
                analyses.alignment(h, None)
            ),
            (12, 4)
        );
        assert!(analyses.is_non_zero(h, None) && analyses.is_guaranteed_defined(g, None));
        assert_eq!(
            analyses.underlying_object(h),
            module.find_global("g").unwrap().into()
        );
    });
}
