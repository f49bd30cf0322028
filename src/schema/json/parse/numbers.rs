//! The library holds a number as a 64-bit integer or a double. A constraint that does not survive
//! this would be checked, and proved, with another number than its author wrote.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use crate::schema::{InvalidSchema, json::wording::brief};

/// Strings are matched only so that the digits inside them are passed over.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*"#).expect("a regex"));

/// The literals that parsing rounds, by the bits of the double that each becomes.
pub struct RoundedNumbers<'a>(HashMap<u64, &'a str>);

impl<'a> RoundedNumbers<'a> {
    pub fn find(texts: &[&'a str]) -> Self {
        let texts = texts.iter().filter(|text| may_round(text));
        let tokens = texts.flat_map(|text| TOKEN.find_iter(text)).map(|token| token.as_str());
        Self(tokens.filter_map(|token| Some((rounded(token)?.to_bits(), token))).collect())
    }

    /// Refuses the value of a keyword if a rounded number is anywhere in it.
    pub fn check(&self, keyword: &str, value: &Value) -> Result<(), InvalidSchema> {
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.check(keyword, item)),
            Value::Object(members) => members.values().try_for_each(|it| self.check(keyword, it)),
            Value::Number(number) if number.is_f64() => {
                match number.as_f64().and_then(|double| self.0.get(&double.to_bits())) {
                    Some(literal) => Err(InvalidSchema(format!(
                        "the number {} in `{keyword}` would be rounded: a constraint takes \
                         integers of up to 64 bits, and other numbers that a double keeps",
                        brief(literal),
                    ))),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }
}

/// A number in some JSON text that would not survive parsing, if there is one.
pub fn rounded_literal(text: &str) -> Option<String> {
    RoundedNumbers::find(&[text]).0.into_values().min().map(brief)
}

/// The same, among the integers alone.
pub fn rounded_integer(text: &str) -> Option<String> {
    let literals = RoundedNumbers::find(&[text]).0.into_values();
    literals.filter(|literal| !literal.contains(['.', 'e', 'E'])).min().map(brief)
}

/// A double keeps any 15 digits, unless an exponent makes them tiny. This spares most schemas the
/// scan.
fn may_round(text: &str) -> bool {
    let mut run = 0;
    text.bytes().any(|byte| {
        let has_exponent = run > 0 && matches!(byte, b'e' | b'E');
        run = if matches!(byte, b'0'..=b'9' | b'.') { run + 1 } else { 0 };
        has_exponent || run > 15
    })
}

/// The double that a number literal becomes, if that is another number.
fn rounded(literal: &str) -> Option<f64> {
    let double: f64 = literal.parse().ok()?;
    let exact = if literal.contains(['.', 'e', 'E']) {
        significant_digits(literal) == significant_digits(&format!("{double:e}"))
    } else {
        literal.parse::<i64>().is_ok() || literal.parse::<u64>().is_ok()
    };
    (!exact).then_some(double)
}

fn significant_digits(literal: &str) -> String {
    let mantissa = literal.chars().take_while(|char| !matches!(char, 'e' | 'E'));
    mantissa.filter(char::is_ascii_digit).collect::<String>().trim_matches('0').to_owned()
}
