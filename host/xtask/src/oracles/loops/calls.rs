//! Functions that hand a pointer down a chain of calls, for `infer-captures` and the outlining passes.
//!
//! Each has an early return, a loop, stack slots, and a few uses of its pointer.

use super::writer::{Writer, emit, value};

pub fn write(writer: &mut Writer) {
    let count = writer.random.usize(1..=3);
    let callees: Vec<Callee> = (0..count)
        .map(|index| Callee {
            name: format!("{}.level{index}", writer.name),
            is_by_value: writer.chance(15),
        })
        .collect();
    writer.open_case(3);
    emit!(writer, "%n = zext i3 %a to i32");
    emit!(writer, "%offset = zext i3 %b to i64");
    emit!(
        writer,
        "%inside = getelementptr i64, ptr @data, i64 %offset"
    );
    emit!(writer, "%is.absent = icmp eq i3 %b, 0");
    emit!(writer, "%p = select i1 %is.absent, ptr null, ptr %inside");
    let result = callees[0].call(writer, "%p", "%n");
    let is_same = value!(writer, "icmp eq ptr {result}, %p");
    writer.keep(&is_same, 1);
    let word = value!(writer, "load i64, ptr %inside, align 8");
    writer.keep(&word, 64);
    let sum = value!(writer, "call i32 {}.pure(i32 %n)", writer.name);
    writer.keep(&sum, 32);
    writer.close("void");
    for index in 0..count {
        write_callee(writer, &callees, index);
    }
    write_pure(writer);
}

/// `ptr @NAME(ptr %p, i32 %n)`, where `%n` bounds the work.
struct Callee {
    name: String,
    is_by_value: bool,
}

impl Callee {
    fn passing(&self) -> &'static str {
        if self.is_by_value {
            "byval([8 x i8]) align 8 "
        } else {
            ""
        }
    }

    fn call(&self, writer: &mut Writer, pointer: &str, work: &str) -> String {
        value!(
            writer,
            "call ptr {}(ptr {}{pointer}, i32 {work})",
            self.name,
            self.passing()
        )
    }
}

fn write_callee(writer: &mut Writer, callees: &[Callee], index: usize) {
    let (callee, linkage) = (&callees[index], writer.pick(&["", "internal "]));
    writer.open(&format!(
        "{linkage}ptr {}(ptr {}%p, i32 %n)",
        callee.name,
        callee.passing()
    ));
    let has_slot = writer.chance(40);
    if has_slot {
        emit!(writer, "%slot = alloca i32, align 4");
    }
    let leaves = if writer.chance(25) {
        value!(writer, "icmp eq ptr %p, null")
    } else {
        value!(writer, "icmp ult i32 %n, 2")
    };
    emit!(writer, "br i1 {leaves}, label %done, label %work");
    writer.start("%work");
    if has_slot {
        emit!(writer, "store i32 %n, ptr %slot, align 4");
    }
    emit!(writer, "%less = lshr i32 %n, 1");
    writer.continue_at("%head");
    emit!(writer, "%i = phi i32 [ 0, %work ], [ %next, %latch ]");
    let mut pointers = vec!["%p".to_owned()];
    // The address of a slot that is made in the loop is read after it.
    let has_late_slot = writer.chance(10);
    if has_late_slot {
        emit!(writer, "%late = alloca i32, align 4");
        emit!(writer, "store i32 %i, ptr %late, align 4");
    }
    if callee.is_by_value {
        emit!(writer, "store i32 %i, ptr %p, align 4");
    }
    for _ in 0..writer.random.u8(1..=3) {
        use_pointer(writer, &mut pointers, callees, index);
    }
    if has_slot {
        let old = value!(writer, "load i32, ptr %slot, align 4");
        let new = value!(writer, "add i32 {old}, %i");
        emit!(writer, "store i32 {new}, ptr %slot, align 4");
    }
    let (is_last, left_from) = (
        value!(writer, "icmp eq i32 %i, {}", writer.random.u8(1..4)),
        writer.block.clone(),
    );
    emit!(writer, "br i1 {is_last}, label %done, label %latch");
    writer.start("%latch");
    emit!(writer, "%next = add i32 %i, 1");
    emit!(writer, "%more = icmp ult i32 %next, %less");
    emit!(writer, "br i1 %more, label %head, label %after");
    writer.start("%after");
    for slot in [
        has_slot.then_some("%slot"),
        has_late_slot.then_some("%late"),
    ]
    .into_iter()
    .flatten()
    {
        let content = value!(writer, "load i32, ptr {slot}, align 4");
        writer.keep(&content, 32);
    }
    writer.continue_at("%done");
    // The address of a copy means nothing to the caller.
    let [early, late] = [(); 2].map(|()| {
        if !callee.is_by_value && writer.chance(35) {
            writer.pick(&pointers)
        } else {
            "@data".to_owned()
        }
    });
    let result = value!(
        writer,
        "phi ptr [ null, %entry ], [ {early}, {left_from} ], [ {late}, %after ]"
    );
    writer.close(&format!("ptr {result}"));
}

/// No outcome depends on an address, but for its lowest bits.
fn use_pointer(writer: &mut Writer, pointers: &mut Vec<String>, callees: &[Callee], index: usize) {
    let pointer = if writer.chance(50) {
        pointers[pointers.len() - 1].clone()
    } else {
        writer.pick(pointers)
    };
    let is_copy = callees[index].is_by_value;
    match writer.random.u8(..16) {
        0 | 1 if !is_copy => {
            pointers.push(value!(writer, "getelementptr i8, ptr {pointer}, i64 8"))
        }
        2 => {
            let is_odd = value!(writer, "trunc i32 %n to i1");
            pointers.push(value!(
                writer,
                "select i1 {is_odd}, ptr {pointer}, ptr @data"
            ));
        }
        3..=5 => {
            let other = writer.pick(&["null", "null", "@data"]);
            let is_equal = value!(writer, "icmp eq ptr {pointer}, {other}");
            writer.keep(&is_equal, 1);
        }
        6 => {
            let address = value!(writer, "ptrtoint ptr {pointer} to i3");
            writer.keep(&address, 3);
        }
        7 => emit!(writer, "store ptr {pointer}, ptr @escaped, align 8"),
        8 => emit!(writer, "store i32 %n, ptr {pointer}, align 4"),
        9 | 10 => {
            let word = value!(
                writer,
                "load {}i32, ptr {pointer}, align 4",
                writer.pick(&["", "volatile "])
            );
            writer.keep(&word, 32);
        }
        11 => emit!(
            writer,
            "call void @llvm.memcpy.p0.p0.i64(ptr @escaped, ptr {pointer}, i64 4, i1 false)"
        ),
        12 => {
            let is_small = value!(writer, "icmp ult i32 %n, 7");
            let [fine, fatal] = writer.fresh(["fine", "fatal"]);
            emit!(writer, "br i1 {is_small}, label {fine}, label {fatal}");
            writer.start(&fatal);
            writer.keep("%i", 32);
            emit!(writer, "call void @exit(i32 0)");
            emit!(writer, "unreachable");
            writer.start(&fine);
        }
        _ => {
            let next = if index + 1 < callees.len() && writer.chance(80) {
                index + 1
            } else {
                writer.random.usize(..callees.len())
            };
            pointers.push(callees[next].call(writer, &pointer, "%less"));
        }
    }
}

/// It touches only its own stack, but its loop touches a stack that is no longer the loop's.
fn write_pure(writer: &mut Writer) {
    let effects = writer.pick(&["memory(none)", "memory(read)"]);
    writer.open(&format!(
        "i32 {}.pure(i32 %n) nounwind willreturn {effects}",
        writer.name
    ));
    emit!(writer, "%slot = alloca i32, align 4");
    emit!(writer, "store i32 1, ptr %slot, align 4");
    writer.continue_at("%head");
    emit!(writer, "%i = phi i32 [ 0, %entry ], [ %next, %head ]");
    emit!(writer, "%old = load i32, ptr %slot, align 4");
    emit!(
        writer,
        "%new = {} i32 %old, %n",
        writer.pick(&["add", "mul", "xor"])
    );
    emit!(writer, "store i32 %new, ptr %slot, align 4");
    emit!(writer, "%next = add i32 %i, 1");
    emit!(writer, "%more = icmp ult i32 %next, %n");
    emit!(writer, "br i1 %more, label %head, label %done");
    writer.start("%done");
    emit!(writer, "%last = load i32, ptr %slot, align 4");
    emit!(writer, "%both = add i32 %last, %old");
    writer.close("i32 %both");
}
