//! Code that is right only behind its test, in the shapes that `attribute-stripper` moves it out of.

use super::writer::{Writer, emit, value};

/// A test, and the instructions that rely on it. `$x` and `$y` are inputs below 16, `$p` may be null
/// or misaligned or near the end of `@data`, `$word` is what `@data` holds at `$cell`, and `$K` is a
/// constant from 1 to 15. `$t`, `$u` and `$c` (the test) and `$v` (the result) are fresh names.
const GUARDED: &[(&str, &str)] = &[
    (
        "$c = icmp ult i32 $x, $K",
        "$v = call i32 @mix(i32 noundef range(i32 0, $K) $x)",
    ),
    (
        "$c = icmp ult i32 $x, $K",
        "$v = call noundef range(i32 0, $K) i32 @same(i32 $x)",
    ),
    (
        "$c = icmp ult i32 $x, $K",
        "$t = call range(i32 0, $K) i32 @same(i32 $x)\n$v = call i32 @mix(i32 noundef $t)",
    ),
    (
        "$c = icmp ult i32 $x, $K",
        "$v = call noundef range(i32 0, $K) i32 @llvm.umax.i32(i32 noundef $x, i32 0)",
    ),
    (
        "$c = icmp uge i32 $x, $y",
        "$t = sub nuw i32 $x, $y\n$v = call noundef i32 @mix(i32 $t)",
    ),
    (
        "$c = icmp ult i32 $x, 8",
        "$t = shl i32 $x, 2\n$u = lshr i32 -1, $t\n$v = call i32 @same(i32 noundef $u)",
    ),
    (
        "$c = icmp ne i32 $x, 0",
        "$v = call noundef range(i32 0, 32) i32 @llvm.cttz.i32(i32 noundef $x, i1 true)",
    ),
    ("$c = icmp ne i32 $y, 0", "$v = udiv i32 $x, $y"),
    ("$c = icmp ne i32 $y, 0", "$v = call i32 @ratio(i32 $y)"),
    (
        "$c = icmp ne i32 $y, 0",
        "$t = call noundef range(i32 1, 16) i32 @same(i32 $y)\n$v = urem i32 $x, $t",
    ),
    (
        "$c = icmp ne i32 $x, 8",
        "$t = shl i32 $x, 28\n$v = sdiv i32 $t, -1",
    ),
    (
        "$c = icmp uge i32 $x, $K",
        "$t = sub nuw i32 $x, $K\n$u = or i32 $t, 1\n$v = udiv i32 $y, $u",
    ),
    (
        "$c = icmp ne ptr $p, null",
        "$v = call i32 @weigh(ptr noundef nonnull $p)",
    ),
    (
        "$c = icmp ne ptr $p, null",
        "$v = call i32 @weigh(ptr dereferenceable(1) $p)",
    ),
    (
        "$c = icmp ne ptr $p, null",
        "$t = load i8, ptr $p\n$v = zext i8 $t to i32",
    ),
    (
        "$c = icmp ne ptr $p, null",
        "$t = call nonnull dereferenceable(1) ptr @pass(ptr $p)\n$u = load i8, ptr $t\n$v = zext i8 $u to i32",
    ),
    (
        "$c = icmp eq i32 $x, 4",
        "$v = call i32 @weigh(ptr noundef align 4 dereferenceable_or_null(32) $p)",
    ),
    (
        "$c = icmp eq i32 $x, 4",
        "$v = call i32 @copied(ptr byval([4 x i8]) align 4 $p, i32 $y)",
    ),
    ("$c = icmp eq i32 $x, 4", "$v = load i32, ptr $p, align 4"),
    (
        "$c = icmp ult i32 $x, $K",
        "$v = call i32 @copied(ptr noundef byval([4 x i8]) align 4 @data, i32 noundef range(i32 0, $K) $x)",
    ),
    (
        "$c = icmp ult i32 $x, $K",
        "$t = trunc i32 $x to i8\n$u = call noundef signext i16 @blend(i8 noundef signext $t, i8 zeroext $t, i32 inreg range(i32 0, $K) $x)\n$v = sext i16 $u to i32",
    ),
    (
        "$c = icmp ult i32 $word, 100",
        "$v = load i32, ptr $cell, align 4, !range !0, !noundef !1",
    ),
    (
        "$c = icmp ult i32 $word, 100",
        "$t = load i32, ptr $cell, align 4, !range !0\n$v = call i32 @mix(i32 noundef $t)",
    ),
    (
        "$c = icmp eq i32 $x, 4",
        "$t = load ptr, ptr $holder, align 8, !nonnull !1, !noundef !1, !align !2, !dereferenceable !2\n$v = load i32, ptr $t, align 4",
    ),
    (
        "$c = icmp ugt i32 $x, 15",
        "$t = getelementptr i8, ptr @data, i64 126\n$v = load i32, ptr $t, align 1",
    ),
    (
        "$c = icmp ugt i32 $x, 15",
        "$t = getelementptr i8, ptr @data, i64 2\n$v = load i32, ptr $t, align 4",
    ),
    (
        "$c = icmp ult i32 $y, $K",
        "$v = load i32, ptr $cell, align 4",
    ),
    (
        "$c = icmp ult i32 $y, $K",
        "$v = load volatile i32, ptr $cell, align 4",
    ),
    (
        "$c = icmp ult i32 $y, $K",
        "$v = call i32 @peek(ptr noundef $cell)",
    ),
    (
        "$c = icmp ult i32 $y, $K",
        "$v = call i32 @together(i32 $x)",
    ),
];

/// A test, and the same operation with what is true where it holds and where it does not.
const TWINS: &[[&str; 3]] = &[
    [
        "$c = icmp ult i32 $x, $K",
        "$v = call i32 @ratio(i32 noundef range(i32 1, 17) $K)",
        "$v = call i32 @ratio(i32 $K)",
    ],
    [
        "$c = icmp ult i32 $x, $K",
        "$v = call i32 @mix(i32 range(i32 0, $K) $x)",
        "$v = call i32 @mix(i32 range(i32 $K, 16) $x)",
    ],
    [
        "$c = icmp ult i32 $x, $K",
        "$v = call noundef range(i32 0, $K) i32 @same(i32 $x)",
        "$v = call noundef i32 @same(i32 $x)",
    ],
    [
        "$c = icmp ne ptr $p, null",
        "$v = call i32 @weigh(ptr noundef nonnull dereferenceable(1) $p)",
        "$v = call i32 @weigh(ptr noundef $p)",
    ],
    [
        "$c = icmp eq i32 $x, 4",
        "$v = call i32 @weigh(ptr align 4 dereferenceable_or_null(32) $p)",
        "$v = call i32 @weigh(ptr align 1 dereferenceable_or_null(1) $p)",
    ],
    [
        "$c = icmp ult i32 $x, $K",
        "$v = call i32 @together(i32 $y)",
        "$v = call i32 @together(i32 $y)",
    ],
];

pub fn write(writer: &mut Writer) {
    writer.open_case(4);
    let (x, y) = if writer.chance(50) {
        ("%a", "%b")
    } else {
        ("%b", "%a")
    };
    emit!(writer, "%holder = alloca ptr, align 8");
    emit!(writer, "%x = zext i4 {x} to i32");
    emit!(writer, "%y = zext i4 {y} to i32");
    emit!(writer, "%offset = mul i32 %x, {}", writer.pick(&[1, 1, 5]));
    emit!(writer, "%base = getelementptr i8, ptr @data, i64 52");
    emit!(writer, "%inside = getelementptr i8, ptr %base, i32 %offset");
    emit!(writer, "%is.absent = icmp ult i32 %x, 3");
    emit!(writer, "%p = select i1 %is.absent, ptr null, ptr %inside");
    emit!(writer, "store ptr %p, ptr %holder, align 8");
    emit!(
        writer,
        "%cell = getelementptr i32, ptr @data, i64 {}",
        2 * writer.random.u8(..16)
    );
    emit!(writer, "%word = load i32, ptr %cell, align 4");
    let outside = if writer.chance(30) {
        piece(writer, false)
    } else {
        "0".to_owned()
    };
    let sum = if writer.chance(20) {
        let (test, body) = instantiate(writer);
        let condition = paste(writer, &test);
        writer.behind_branch(&condition, 32, "1", |writer| {
            write_loop(writer, &outside, Some(&body))
        })
    } else {
        write_loop(writer, &outside, None)
    };
    writer.keep(&sum, 32);
    writer.close("void");
}

/// Sums up pieces. `certain` opens each round, and needs no test of its own.
fn write_loop(writer: &mut Writer, start: &str, certain: Option<&str>) -> String {
    let [head, body, latch, exit, index, next, sum, total] =
        writer.fresh(["head", "body", "latch", "exit", "i", "next", "sum", "total"]);
    let (before, tests_first) = (writer.block.clone(), writer.chance(30));
    let rounds = value!(writer, "and i32 %y, 3");
    writer.continue_at(&head);
    emit!(
        writer,
        "{index} = phi i32 [ 0, {before} ], [ {next}, {latch} ]"
    );
    emit!(
        writer,
        "{sum} = phi i32 [ {start}, {before} ], [ {total}, {latch} ]"
    );
    let mut so_far = sum.clone();
    if tests_first {
        // The loop's own test is the guard.
        let (test, guarded) = instantiate(writer);
        let (holds, has_rounds) = (
            paste(writer, &test),
            value!(writer, "icmp ult i32 {index}, {rounds}"),
        );
        let goes_on = value!(writer, "select i1 {holds}, i1 {has_rounds}, i1 false");
        writer.branch(&goes_on, &body, &exit);
        let part = paste(writer, &guarded);
        so_far = value!(writer, "add i32 {so_far}, {part}");
    }
    let mut parts: Vec<String> = certain
        .map(|text| paste(writer, text))
        .into_iter()
        .collect();
    parts.extend((0..writer.random.u8(1..=2)).map(|_| piece(writer, true)));
    for part in parts {
        so_far = value!(writer, "add i32 {so_far}, {part}");
    }
    match writer.random.u8(..10) {
        0 | 1 => emit!(writer, "store i32 {index}, ptr %cell, align 4"),
        2 => emit!(writer, "call void @poke(ptr %cell, i32 {index})"),
        3 => emit!(writer, "store i32 {so_far}, ptr @out, align 4"),
        _ => {}
    }
    writer.continue_at(&latch);
    emit!(writer, "{total} = mul i32 {so_far}, 5");
    emit!(writer, "{next} = add i32 {index}, 1");
    if tests_first {
        emit!(writer, "br label {head}");
    } else {
        let goes_on = value!(writer, "icmp ult i32 {next}, {rounds}");
        emit!(writer, "br i1 {goes_on}, label {head}, label {exit}");
    }
    writer.start(&exit);
    if tests_first { sum } else { total }
}

/// One guarded computation, and its result.
fn piece(writer: &mut Writer, is_in_loop: bool) -> String {
    let (test, body) = instantiate(writer);
    match writer.random.u8(..10) {
        0 | 1 => diamond(writer),
        2 | 3 => two_tests(writer, &test, &body),
        4 if is_in_loop => {
            let condition = paste(writer, &test);
            emit!(writer, "call void @exit_unless(i1 {condition})");
            paste(writer, &body)
        }
        _ => {
            let condition = paste(writer, &test);
            let is_hard_to_flatten = is_in_loop && writer.chance(30);
            writer.behind_branch(&condition, 32, "7", |writer| {
                let result = paste(writer, &body);
                if is_hard_to_flatten {
                    value!(writer, "sdiv i32 {result}, %offset")
                } else {
                    result
                }
            })
        }
    }
}

/// The second test may be poison unless the first holds.
fn two_tests(writer: &mut Writer, test: &str, body: &str) -> String {
    let [second, both, not_both, join] = writer.fresh(["second", "both", "neither", "join"]);
    let first = paste(writer, test);
    if writer.chance(50) {
        writer.branch(&first, &second, &not_both);
    } else {
        let fails = value!(writer, "xor i1 {first}, true");
        emit!(writer, "br i1 {fails}, label {not_both}, label {second}");
        writer.start(&second);
    }
    let tested = paste(writer, body);
    let holds = value!(
        writer,
        "icmp {} i32 {tested}, {}",
        writer.predicate(),
        writer.random.u8(..12)
    );
    let (if_true, if_false) = if writer.chance(50) {
        (&both, &not_both)
    } else {
        (&not_both, &both)
    };
    emit!(writer, "br i1 {holds}, label {if_true}, label {if_false}");
    for arm in [&both, &not_both] {
        writer.start(arm);
        writer.keep("%x", 32);
        emit!(writer, "br label {join}");
    }
    writer.start(&join);
    value!(writer, "phi i32 [ {tested}, {both} ], [ 11, {not_both} ]")
}

fn diamond(writer: &mut Writer) -> String {
    let [left, right, join] = writer.fresh(["left", "right", "join"]);
    let constant = writer.random.u8(1..16).to_string();
    let [test, mut first, mut second] =
        writer.pick(TWINS).map(|text| text.replace("$K", &constant));
    let mut condition = paste(writer, &test);
    if writer.chance(50) {
        condition = value!(writer, "xor i1 {condition}, true");
        std::mem::swap(&mut first, &mut second);
    }
    emit!(writer, "br i1 {condition}, label {left}, label {right}");
    let [from_left, from_right] =
        [(&left, first, "add"), (&right, second, "xor")].map(|(label, call, opcode)| {
            writer.start(label);
            let result = paste(writer, &call);
            let result = value!(writer, "{opcode} i32 {result}, 9");
            emit!(writer, "br label {join}");
            result
        });
    writer.start(&join);
    value!(
        writer,
        "phi i32 [ {from_left}, {left} ], [ {from_right}, {right} ]"
    )
}

fn instantiate(writer: &mut Writer) -> (String, String) {
    let ((test, body), constant) = (writer.pick(GUARDED), writer.random.u8(1..16).to_string());
    (test.replace("$K", &constant), body.replace("$K", &constant))
}

/// Writes the lines of a template, and returns the last result.
fn paste(writer: &mut Writer, template: &str) -> String {
    let names = writer.fresh(["t", "u", "c", "v"]);
    let text = names.iter().fold(template.to_owned(), |text, name| {
        text.replace(&format!("${} ", &name[1..2]), &format!("{name} "))
    });
    let text = ["t", "u"]
        .iter()
        .zip(&names)
        .fold(text, |text, (stem, name)| {
            text.replace(&format!("${stem}"), name)
        })
        .replace('$', "%");
    text.lines().for_each(|line| writer.line(line));
    let [_, _, test, result] = names;
    if template.starts_with("$c ") {
        test
    } else {
        result
    }
}
