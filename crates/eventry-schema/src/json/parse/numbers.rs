//! A parsed schema holds a number as a 64-bit integer or a double. This keeps the digits of those
//! that do not survive, so that nothing is checked with another number than its author wrote.

use std::{collections::HashMap, ptr, sync::LazyLock};

use jsonschema::json::{Array as _, Node as _, Object as _};
use regex::Regex;
use serde_json::Value;

use crate::{
    InvalidSchema,
    json::{
        Document, Node,
        graph::{Keyword, Types},
        number::{Decimal, is_rounded, may_round},
        text_of,
        wording::brief,
    },
};

/// This is more decimal places than any double has. It bounds the work of dividing by a number, and
/// of reasoning about it.
const MAX_PLACES: u32 = 400;

/// Strings are matched only so that the digits inside them are passed over.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*"#).expect("a regex"));

/// The literals that parsing has rounded, by the address of the value that each became.
#[derive(Default)]
pub struct RoundedNumbers(HashMap<*const Value, String>);

impl RoundedNumbers {
    /// Records the rounded literals of a document. `parsed` must not move afterwards, because its
    /// values are known by their addresses.
    pub fn add(&mut self, text: &str, parsed: &Value) {
        if may_round(text)
            && let Ok(document) = Document::parse(text.as_bytes())
        {
            self.walk(document.root(), parsed);
        }
    }

    fn walk(&mut self, written: Node<'_>, parsed: &Value) {
        if let Some(array) = written.as_array() {
            array.elements().enumerate().for_each(|(at, element)| self.walk(element, &parsed[at]));
        } else if let Some(object) = written.as_object() {
            object.members().for_each(|(key, member)| self.walk(member, &parsed[&*key]));
        } else if parsed.is_f64() && is_rounded(text_of(written)) {
            self.0.insert(parsed, text_of(written).to_owned());
        }
    }

    /// The digits of a keyword's value, if parsing has rounded them. Refuses a number that cannot
    /// be checked as it is written.
    pub fn literal(&self, keyword: Keyword, value: &Value) -> Result<Option<&str>, InvalidSchema> {
        let Some(literal) = self.first_in(value) else { return Ok(None) };
        let places = Decimal::parse(literal).places();
        let fault = match keyword.applies_to() {
            Types::NUMBER | Types::ANY if places > MAX_PLACES => {
                format!("has more than the limit of {MAX_PLACES} decimal places")
            }
            Types::NUMBER | Types::ANY => return Ok(Some(literal)),
            _ if places > 0 => "is not an integer".to_owned(),
            // No payload is large enough to tell so large a size from the next.
            _ => return Ok(None),
        };
        Err(InvalidSchema(format!("the number {} in `{}` {fault}", brief(literal), keyword.name())))
    }

    /// The digits of the first number in a value that parsing has rounded.
    pub fn first_in(&self, value: &Value) -> Option<&str> {
        match value {
            Value::Array(items) => items.iter().find_map(|item| self.first_in(item)),
            Value::Object(members) => members.values().find_map(|member| self.first_in(member)),
            _ => self.0.get(&ptr::from_ref(value)).map(String::as_str),
        }
    }
}

/// A number in some JSON text that would not survive parsing, if there is one.
pub fn rounded_literal(text: &str) -> Option<String> {
    let tokens = may_round(text).then(|| TOKEN.find_iter(text)).into_iter().flatten();
    let mut numbers = tokens.map(|token| token.as_str()).filter(|token| !token.starts_with('"'));
    numbers.find(|literal| may_round(literal) && is_rounded(literal)).map(brief)
}
