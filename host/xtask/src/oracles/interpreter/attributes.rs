//! Reading attributes and metadata. One that is not known is an error, so none goes unchecked.

use std::collections::HashMap;

use super::code::{Claims, Facts};
use super::tokens::Tokens;
use super::value::{ADDRESS, ADDRESS_IS_NULL, Captures, PROVENANCE, READ_PROVENANCE, mask};
use crate::Result;

/// The text of each attribute group (`#0`) and metadata node (`!0`).
pub type Definitions<'a> = HashMap<&'a str, &'a str>;

/// The attributes of a parameter, an argument or a result.
pub fn of_value(tokens: &mut Tokens) -> Result<Facts> {
    let mut facts = Facts::default();
    while tokens.peek().starts_with(char::is_alphabetic)
        && !tokens.is_at_type()
        && !matches!(
            tokens.peek(),
            "true" | "false" | "null" | "poison" | "undef"
        )
    {
        match tokens.next() {
            "noundef" => facts.noundef = true,
            "nonnull" => facts.nonnull = true,
            "align" => facts.alignment = Some(tokens.number()?),
            "dereferenceable" => {
                facts.dereferenceable = Some(tokens.parenthesised()?.number()? as usize)
            }
            "dereferenceable_or_null" => {
                facts.dereferenceable_or_null = Some(tokens.parenthesised()?.number()? as usize)
            }
            "range" => {
                let mut range = tokens.parenthesised()?;
                let mask = mask(range.width()?);
                facts
                    .ranges
                    .push((range.number()? & mask, range.number()? & mask));
            }
            "captures" => facts.captures = Some(captures(tokens.parenthesised()?)?),
            "signext" => facts.passing.signext = true,
            "zeroext" => facts.passing.zeroext = true,
            "inreg" => facts.passing.inreg = true,
            "byval" => {
                facts.passing.byval = Some((tokens.parenthesised()?.ty()?.size() as usize, None))
            }
            "internal" | "private" | "dso_local" => {}
            other => return Err(format!("unknown attribute `{other}`").into()),
        }
    }
    if let Some((_, alignment)) = &mut facts.passing.byval {
        *alignment = facts.alignment;
    }
    Ok(facts)
}

/// The metadata that ends a load.
pub fn of_load(tokens: &mut Tokens, definitions: &Definitions) -> Result<Facts> {
    let mut facts = Facts::default();
    while !tokens.peek().is_empty() {
        let kind = tokens.next();
        let mut node = Tokens(
            definitions
                .get(tokens.next())
                .ok_or("unknown metadata node")?,
        );
        let mut operands = Vec::new();
        while node.is_at_type() {
            operands.push(mask(node.width()?) & node.number()?);
        }
        match (kind, &operands[..]) {
            ("!noundef", _) => facts.noundef = true,
            ("!nonnull", _) => facts.nonnull = true,
            ("!align", &[bytes]) => facts.alignment = Some(bytes),
            ("!dereferenceable", &[bytes]) => facts.dereferenceable = Some(bytes as usize),
            ("!range", _) => {
                facts.ranges = operands
                    .chunks_exact(2)
                    .map(|ends| (ends[0], ends[1]))
                    .collect()
            }
            _ => return Err(format!("unknown metadata `{kind}`").into()),
        }
    }
    Ok(facts)
}

/// What follows the parameters of a function.
pub fn of_function(text: &str, definitions: &Definitions) -> Claims {
    let group = text
        .split(' ')
        .find_map(|word| definitions.get(word))
        .unwrap_or(&"");
    let has = |attribute: &str| text.contains(attribute) || group.contains(attribute);
    Claims {
        never_reads: has("memory(none)"),
        never_writes: has("memory(none)") || has("memory(read)"),
        noreturn: has("noreturn"),
        // A function that is convergent only because of what it calls is no event of its own.
        convergent: has("convergent") && has("speculatable"),
    }
}

fn captures(mut tokens: Tokens) -> Result<(Captures, Captures)> {
    let (mut elsewhere, mut returned) = (0, None);
    loop {
        let part = match tokens.next() {
            "" => return Ok((elsewhere, returned.unwrap_or(elsewhere))),
            "ret:" => *returned.insert(0),
            "none" => 0,
            "address" => ADDRESS,
            "address_is_null" => ADDRESS_IS_NULL,
            "provenance" => PROVENANCE,
            "read_provenance" => READ_PROVENANCE,
            other => return Err(format!("unknown part of a pointer `{other}`").into()),
        };
        *returned.as_mut().unwrap_or(&mut elsewhere) |= part;
    }
}
