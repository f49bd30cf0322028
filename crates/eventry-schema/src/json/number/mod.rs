//! Exact numbers, for the validator and the checker: a number is the decimal that its text spells,
//! and never the double nearest to it.
//!
//! A number in a `serde_json::Value` is the decimal that the value prints.

mod decimal;
mod equality;
mod limit;

use jsonschema::json::{Json, JsonNumber as _, Node};
use serde_json::Number;

pub use decimal::Decimal;
pub use equality::{are_unique, equals};
pub use limit::{NumericLimit, Relation};

/// Whether a value is a number without a fraction, as `2.0` and `1e30` are.
pub fn is_integer<'a, F: Json>(value: &impl Node<'a, F>) -> bool {
    value.as_number().is_some_and(|number| {
        number.as_u64().is_some()
            || number.as_i64().is_some()
            // Rounding can hide a fraction, but cannot make one.
            || number.is_integer() && Decimal::of(value).is_some_and(|exact| exact.is_integer())
    })
}

/// The value, if it is an integer in the range of a `u32`.
pub fn as_u32<'a, F: Json>(value: &impl Node<'a, F>) -> Option<u32> {
    let nearest = value.as_number()?.as_f64()?;
    (f64::from(nearest as u32) == nearest && is_integer(value)).then_some(nearest as u32)
}

/// Whether a `serde_json::Value` would hold another number than this literal.
pub fn is_rounded(literal: &str) -> bool {
    let held = literal.parse::<Number>();
    held.is_ok_and(|held| Decimal::parse(&held.to_string()) != Decimal::parse(literal))
}

/// False only if a double keeps every number in some JSON text. A double keeps any 15 digits,
/// unless an exponent makes them tiny.
pub fn may_round(text: &str) -> bool {
    let mut run = 0;
    text.bytes().any(|byte| {
        let has_exponent = run > 0 && matches!(byte, b'e' | b'E');
        run = if matches!(byte, b'0'..=b'9' | b'.') { run + 1 } else { 0 };
        has_exponent || run > 15
    })
}
