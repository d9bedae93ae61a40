//! Counted loops whose recurrences end near a limit of their type, for `infer-flags`.
//!
//! ```text
//! [guard] -> head: phis [test] -> [exit on one path only] [inner loop] updates -> latch: [test]
//! ```

use super::writer::{Writer, emit, literal, value};

pub fn write(writer: &mut Writer) {
    let width = writer.pick(&[3, 4, 4, 4, 5, 8, 8, 8, 16, 32, 64]);
    writer.open_case(width);
    write_loop(writer, width, &[], 0);
    writer.close("void");
}

struct Counter {
    width: u32,
    start: String,
    step: String,
    bound: String,
    predicate: &'static str,
    /// How often the body runs, more or less.
    rounds: u64,
}

struct Recurrence {
    phi: String,
    next: String,
    opcode: &'static str,
    start: String,
    step: String,
}

/// `outer` holds the phis of the loops around this one.
fn write_loop(writer: &mut Writer, width: u32, outer: &[String], depth: u32) {
    let [head, body, latch, exit, done, index, next] =
        writer.fresh(["head", "body", "latch", "exit", "done", "i", "next"]);
    let counter = counter(writer, width, outer, depth);
    let recurrences: Vec<Recurrence> = (0..writer.random.u8(1..=3))
        .map(|_| recurrence(writer, width, counter.rounds, outer))
        .collect();
    let (ty, before) = (format!("i{}", counter.width), writer.block.clone());
    let test = |writer: &mut Writer, tested: &str| {
        value!(
            writer,
            "icmp {} {ty} {tested}, {}",
            counter.predicate,
            counter.bound
        )
    };
    if writer.chance(35) {
        let is_entered = test(writer, &counter.start);
        writer.branch(&is_entered, &head, &done);
    } else {
        writer.continue_at(&head);
    }

    emit!(
        writer,
        "{index} = phi {ty} [ {}, {before} ], [ {next}, {latch} ]",
        counter.start
    );
    for Recurrence {
        phi, next, start, ..
    } in &recurrences
    {
        emit!(
            writer,
            "{phi} = phi i{width} [ {start}, {before} ], [ {next}, {latch} ]"
        );
    }
    let (tests_first, steps_first) = (writer.chance(40), writer.chance(25));
    let step = format!(
        "{next} = {} {ty} {index}, {}",
        if writer.chance(8) { "add nsw" } else { "add" },
        counter.step
    );
    if steps_first {
        writer.line(&step);
    }
    if tests_first {
        let goes_on = test(writer, &index);
        writer.branch(&goes_on, &body, &exit);
    }
    if writer.chance(30) {
        side_exit(writer, (&index, counter.width), &exit);
    }
    let mut scope: Vec<String> = outer
        .iter()
        .chain(recurrences.iter().map(|recurrence| &recurrence.phi))
        .cloned()
        .collect();
    scope.push(writer.resized(&index, counter.width, width, "zext"));
    if depth < 2 && counter.rounds < 12 && writer.chance(25) {
        write_loop(writer, width, &scope, depth + 1);
    }
    let updates: Vec<String> = recurrences
        .iter()
        .map(|recurrence| update(writer, width, recurrence, &scope))
        .collect();
    writer.continue_at(&latch);
    for (recurrence, update) in recurrences.iter().zip(updates) {
        // The phi was written before the name of its update was known.
        writer.text = writer.text.replace(
            &format!("[ {}, {latch} ]", recurrence.next),
            &format!("[ {update}, {latch} ]"),
        );
    }
    if !steps_first {
        writer.line(&step);
    }
    if tests_first {
        emit!(writer, "br label {head}");
    } else {
        let tested = if writer.chance(80) { &next } else { &index };
        let goes_on = test(writer, tested);
        emit!(writer, "br i1 {goes_on}, label {head}, label {exit}");
    }
    writer.start(&exit);
    for recurrence in &recurrences {
        writer.keep(&recurrence.phi, width);
    }
    writer.continue_at(&done);
}

fn counter(writer: &mut Writer, width: u32, outer: &[String], depth: u32) -> Counter {
    let rounds = writer.random.u64(1..=8);
    if writer.chance(50) {
        // More rounds than the recurrences' type can count.
        let is_long = depth == 0 && width <= 8 && writer.chance(if width == 8 { 6 } else { 25 });
        let rounds = if is_long {
            rounds + (1 << width)
        } else {
            rounds
        };
        let (own_width, predicate) = (
            writer.pick(&[16, 32, 64]),
            writer.pick(&["ult", "slt", "ne"]),
        );
        return Counter {
            width: own_width,
            start: "0".into(),
            step: "1".into(),
            bound: rounds.to_string(),
            predicate,
            rounds,
        };
    }
    let stride: i64 = writer.pick(&[1, 1, 1, -1, -1, 2, 3, -2]);
    let predicate = match stride {
        _ if writer.chance(15) => writer.predicate(),
        1.. => writer.pick(&["ult", "slt", "ule", "sle", "ne"]),
        _ => writer.pick(&["ugt", "sgt", "uge", "sge", "ne"]),
    };
    let step = if writer.chance(15) {
        writer.operand(width)
    } else {
        literal(stride as u64, width)
    };
    let bound = if !outer.is_empty() && writer.chance(30) {
        writer.pick(outer)
    } else {
        writer.operand(width)
    };
    let distance = stride * rounds as i64 + writer.random.i64(-1..=0) * (stride.abs() - 1);
    let start = match bound.parse::<i64>() {
        _ if width <= 5 && writer.chance(70) => writer.operand(width),
        Ok(bound) => literal(bound.wrapping_sub(distance) as u64, width),
        Err(_) => value!(
            writer,
            "sub i{width} {bound}, {}",
            literal(distance as u64, width)
        ),
    };
    Counter {
        width,
        start,
        step,
        bound,
        predicate,
        rounds,
    }
}

/// Half of them end within a step or so of a limit after `rounds` rounds.
fn recurrence(writer: &mut Writer, width: u32, rounds: u64, outer: &[String]) -> Recurrence {
    let [phi, next] = writer.fresh(["r", "update"]);
    let opcode = writer.pick(&["add", "add", "add", "sub", "sub", "mul", "shl"]);
    let limit = writer.pick(&[1i128 << (width - 1), 1 << width, -(1 << (width - 1))]);
    let rounds = i128::from(rounds) + writer.random.i128(-1..=1);
    let (start, step) = match opcode {
        "add" | "sub" => {
            let step = writer.pick(&[1, 1, 2, 3, 7, -1, -2]);
            (
                limit - rounds * if opcode == "add" { step } else { -step },
                step,
            )
        }
        "mul" => {
            let step = writer.pick(&[2i128, 2, 3, -1, -2]);
            (limit / step.saturating_pow(rounds as u32), step)
        }
        _ => {
            let step = writer.pick(&[1, 1, 2]);
            (limit >> (step * rounds).min(100), step)
        }
    };
    let start = match writer.random.u8(..10) {
        0..=4 => literal((start + writer.random.i128(-1..=1)) as u64, width),
        5 if !outer.is_empty() => writer.pick(outer),
        _ => writer.operand(width),
    };
    let step = if writer.chance(70) {
        literal(step as u64, width)
    } else {
        writer.operand(width)
    };
    Recurrence {
        phi,
        next,
        opcode,
        start,
        step,
    }
}

fn update(
    writer: &mut Writer,
    width: u32,
    Recurrence {
        phi, opcode, step, ..
    }: &Recurrence,
    scope: &[String],
) -> String {
    let apply = |writer: &mut Writer, step: &str| {
        let (left, right) = if writer.chance(15) {
            (step, phi.as_str())
        } else {
            (phi.as_str(), step)
        };
        value!(
            writer,
            "{opcode} {}i{width} {left}, {right}",
            writer.wrap_flags(4)
        )
    };
    let step = if writer.chance(15) {
        writer.pick(scope)
    } else {
        step.clone()
    };
    if writer.chance(70) {
        return apply(writer, &step);
    }
    let tested = if writer.chance(70) {
        phi.clone()
    } else {
        writer.pick(scope)
    };
    let other = if writer.chance(25) {
        step.clone()
    } else {
        writer.operand(width)
    };
    let condition = value!(
        writer,
        "icmp {} i{width} {tested}, {other}",
        writer.predicate()
    );
    let otherwise = match writer.random.u8(..6) {
        0 => writer.operand(width),
        1 => {
            let step = writer.corner(width);
            apply(writer, &step)
        }
        _ => phi.clone(),
    };
    writer.conditional(&condition, width, &otherwise, |writer| apply(writer, &step))
}

/// An early exit that is only tested for some inputs, so it bounds nothing.
fn side_exit(writer: &mut Writer, (index, width): (&str, u32), exit: &str) {
    let [side, rest] = writer.fresh(["side", "rest"]);
    let is_tested = writer.input(1);
    writer.branch(&is_tested, &side, &rest);
    let leaves = value!(
        writer,
        "icmp {} i{width} {index}, {}",
        writer.pick(&["eq", "uge", "sgt"]),
        writer.random.u8(..3)
    );
    emit!(writer, "br i1 {leaves}, label {exit}, label {rest}");
    writer.start(&rest);
}
