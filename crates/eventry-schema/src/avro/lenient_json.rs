//! Reads the JSON that Avro's Java library accepts and `serde_json` would refuse or round:
//! comments, `NaN`, and integers of any size.

use std::borrow::Cow;

use serde_json::{Value, json};

use crate::{bom::BOM, jackson};

/// A [`Value`] has no integer beyond 64 bits, so its digits are held in an object under this key.
const BIG_INTEGER: &str = "\0integer";

/// The text as standard JSON, line for line: without comments, and with every number readable.
pub fn standard_json(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches(BOM).trim_end_matches(|c| c <= ' ');
    jackson::replace_tokens(text, |token| {
        if token.starts_with("//") || token.strip_prefix("/*").is_some_and(|t| t.ends_with("*/")) {
            Some(token.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect())
        } else if is_big_integer(token) {
            Some(json!({ BIG_INTEGER: token }).to_string())
        } else {
            token.parse().ok().and_then(non_finite).map(|word| format!("\"{word}\""))
        }
    })
}

/// The digits of a value that was written as an integer beyond 64 bits.
pub fn big_integer(value: &Value) -> Option<&str> {
    let holder = value.as_object().filter(|members| members.len() == 1)?;
    holder.get(BIG_INTEGER)?.as_str().filter(|digits| is_big_integer(digits))
}

fn is_big_integer(token: &str) -> bool {
    let digits = token.strip_prefix('-').unwrap_or(token);
    digits.starts_with(|c| matches!(c, '1'..='9'))
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && token.parse::<i64>().is_err()
        && token.parse::<u64>().is_err()
}

/// The string that Java writes for a double, if JSON has no number for it.
pub fn non_finite(number: f64) -> Option<&'static str> {
    match number {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        _ => number.is_nan().then_some("NaN"),
    }
}

/// Whether this is how Java writes a double that JSON has no number for.
pub fn is_non_finite(text: &str) -> bool {
    matches!(text, "NaN" | "Infinity" | "-Infinity")
}
