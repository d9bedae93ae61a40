//! Expressions as text, in the notation of LLVM's printouts.

use std::fmt::Write;

use passloom_facts::Signedness::{Signed, Unsigned};
use passloom_ir::Value;

use super::expr::{Expr, Expressions, Operator};

/// Appends `expr` to `text`. `name` gives a value or a header as an operand is written.
pub(super) fn write_expr(
    exprs: &Expressions,
    expr: Expr,
    name: &mut dyn FnMut(Value) -> String,
    text: &mut String,
) {
    let data = &exprs[expr];
    let (cast, separator) = match data.operator {
        Operator::Constant(ref value) if value.width() == 1 => {
            return text.push(if value.is_one() { '1' } else { '0' });
        }
        Operator::Constant(ref value) => return text.push_str(&value.to_string()),
        Operator::Unknown(value) => return text.push_str(&name(value)),
        Operator::Recurrence(header) => {
            text.push('{');
            let mut rest = expr;
            while let Some((_, start, step)) =
                exprs.as_recurrence(rest).filter(|rest| rest.0 == header)
            {
                write_expr(exprs, start, name, text);
                text.push_str(",+,");
                rest = step;
            }
            write_expr(exprs, rest, name, text);
            return text.extend(["}<", &name(header.into()), ">"]);
        }
        Operator::Truncate => ("trunc", ""),
        Operator::Extend(Unsigned) => ("zext", ""),
        Operator::Extend(Signed) => ("sext", ""),
        Operator::PtrToInt => ("ptrtoint", ""),
        Operator::Add => ("", " + "),
        Operator::Mul => ("", " * "),
        Operator::UDiv => ("", " /u "),
        Operator::Min(Unsigned) => ("", " umin "),
        Operator::Min(Signed) => ("", " smin "),
        Operator::Max(Unsigned) => ("", " umax "),
        Operator::Max(Signed) => ("", " smax "),
        Operator::SequentialUMin => ("", " umin_seq "),
    };
    text.push('(');
    let _ = match &exprs[data.operands[0]] {
        _ if cast.is_empty() => Ok(()),
        source if source.pointer.is_some() => write!(text, "{cast} ptr "),
        source => write!(text, "{cast} i{} ", source.width),
    };
    for (index, &operand) in data.operands.iter().enumerate() {
        text.push_str(if index == 0 { "" } else { separator });
        write_expr(exprs, operand, name, text);
    }
    if !cast.is_empty() {
        let _ = write!(text, " to i{}", data.width);
    }
    text.push(')');
}
