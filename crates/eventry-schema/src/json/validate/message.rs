//! The sentence for each kind of violation.

use jsonschema::json::{Array as _, Node as _, Object as _};
use serde_json::Value;

use crate::Violation;
use crate::json::{
    Node,
    graph::{Assertion, Contains, Keyword, Types},
    text_of,
    wording::{brief, listed, plural},
};

const MAX_SHOWN_BYTES: usize = 48;

pub fn wrong_type(expected: Types, value: Node<'_>) -> String {
    format!("expected {expected}, found {}", Types::of(&value))
}

pub fn failed(assertion: &Assertion, value: Node<'_>) -> String {
    let this = shown(value);
    let limit = || brief(assertion.value_text());
    let text = || brief(assertion.value.as_str().unwrap_or_default());
    match assertion.keyword {
        Keyword::Const | Keyword::Enum => {
            not_among(assertion.listed_values().unwrap_or_default(), value)
        }
        Keyword::Minimum => format!("{this} is less than {}", limit()),
        Keyword::ExclusiveMinimum => format!("{this} is not greater than {}", limit()),
        Keyword::Maximum => format!("{this} is greater than {}", limit()),
        Keyword::ExclusiveMaximum => format!("{this} is not less than {}", limit()),
        Keyword::MultipleOf => format!("{this} is not a multiple of {}", limit()),
        Keyword::Pattern => format!("{this} does not match the pattern `{}`", text()),
        Keyword::Format => format!("{this} is not a valid {}", text()),
        Keyword::UniqueItems => "the array has the same item twice".to_owned(),
        Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties => {
            format!("{this} has {}, and needs at least {}", size(value), limit())
        }
        Keyword::MaxLength | Keyword::MaxItems | Keyword::MaxProperties => {
            format!("{this} has {}, and may have at most {}", size(value), limit())
        }
    }
}

pub fn not_among(allowed: &[Value], value: Node<'_>) -> String {
    match allowed {
        [only] => format!("{} is not {}", shown(value), brief(only)),
        _ => format!("{} is not one of {}", shown(value), listed(allowed.iter())),
    }
}

pub fn no_alternative(count: usize, value: Node<'_>) -> String {
    format!("{} matches none of the {count} alternatives", shown(value))
}

/// The keyword and the sentence for an absent key.
pub fn missing(key: &str, because_of: Option<&str>) -> (&'static str, String) {
    let required = format!("the field `{}` is required", brief(key));
    match because_of {
        Some(other) => ("dependentRequired", format!("{required} beside `{}`", brief(other))),
        None => ("required", required),
    }
}

/// The keyword and the sentence for too few or too many matching items.
pub fn contained(bounds: Contains, found: u64) -> (&'static str, String) {
    let (keyword, rule) = match bounds.max {
        Some(max) if found > max => ("maxContains", format!("at most {max} may")),
        _ if bounds.min == 1 => ("contains", "at least 1 must".to_owned()),
        _ => ("minContains", format!("at least {} must", bounds.min)),
    };
    (keyword, format!("{found} of the items match `contains`, and {rule}"))
}

/// A short scalar as it was sent, and anything else by its type.
fn shown(value: Node<'_>) -> String {
    let types = Types::of(&value);
    if types.overlaps(Types::CONTAINERS) || text_of(value).len() > MAX_SHOWN_BYTES {
        format!("the {types}")
    } else {
        text_of(value).to_owned()
    }
}

fn size(value: Node<'_>) -> String {
    let (count, noun) = match (value.as_array(), value.as_object()) {
        (Some(array), _) => (array.len() as u64, "item"),
        (_, Some(object)) => (object.len() as u64, "field"),
        _ => (value.string_length().unwrap_or(0), "character"),
    };
    format!("{count} {noun}{}", plural(count))
}

/// A violation by the payload as a whole.
pub fn at_root(keyword: &str, message: &str) -> Violation {
    Violation { path: String::new(), keyword: keyword.to_owned(), message: message.to_owned() }
}
