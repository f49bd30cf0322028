//! Likely strings and numbers, by what the schema lists and by what the field is called.

use serde_json::{Value, json};

use crate::json::{
    format::StringFormat,
    graph::{Keyword, Types},
    merged::Merged,
};

pub const SAMPLE_UUID: &str = "0b8f6c1e-5d52-4c0a-9a57-3f1f4d7e2a10";
pub const SAMPLE_TIME: &str = "2026-01-31T09:30:00Z";
const SHORT_ID: &str = "8f14e45f";
const MAX_LISTED_TRIED: usize = 8;

/// Sample texts, by the last word of a field's name.
const TEXTS: &[(&[&str], &str)] = &[
    (&["at", "time", "timestamp"], SAMPLE_TIME),
    (&["date", "day", "on"], "2026-01-31"),
    (&["uuid", "guid"], SAMPLE_UUID),
    (&["email"], "alex@example.com"),
    (&["phone"], "+12025550123"),
    (&["url", "uri", "link"], "https://example.com/a"),
    (&["currency"], "USD"),
    (&["country"], "US"),
    (&["locale", "language"], "en-US"),
    (&["region"], "us-east"),
    (&["city"], "Portland"),
    (&["street", "address", "line1"], "12 Main Street"),
    (&["zip", "postcode"], "97201"),
    (&["sku"], "SKU-1042"),
    (&["status", "state"], "active"),
    (&["amount", "price", "total"], "19.99"),
    (&["version"], "1.0.0"),
];

/// Guesses at a field's value, the likeliest first. They are not checked against the schema.
pub fn guesses(merged: &Merged<'_>, name: &str) -> Vec<Value> {
    let default = merged.default().and_then(|text| serde_json::from_str(text).ok());
    let listed = merged.listed_values().unwrap_or_default().iter().take(MAX_LISTED_TRIED).cloned();
    let says_something = |value: &Value| !value.is_null() && *value != "";
    let mut guesses: Vec<_> = default.into_iter().chain(listed).filter(says_something).collect();

    let words = words(name);
    if merged.types.overlaps(Types::STRING) {
        guesses.extend(texts(merged, &words).into_iter().map(Value::from));
    }
    if merged.types.overlaps(Types::NUMBER) {
        guesses.extend(numbers(words.last().map_or("", String::as_str)));
    }
    guesses.extend(merged.types.overlaps(Types::BOOLEAN).then_some(Value::Bool(true)));
    guesses
}

/// A likely string for a field of which only the name is known.
pub fn sample_text(name: &str) -> String {
    let words = words(name);
    known_text(&words).map_or_else(|| made_up_text(&words), str::to_owned)
}

fn texts(merged: &Merged<'_>, words: &[String]) -> Vec<String> {
    let texts_of =
        |keyword| merged.assertions(keyword).filter_map(|assertion| assertion.value.as_str());
    let samples =
        texts_of(Keyword::Format).filter_map(StringFormat::named).map(|format| format.sample);
    let mut texts: Vec<_> = samples.chain(known_text(words)).map(str::to_owned).collect();
    for prefix in texts_of(Keyword::Pattern).filter_map(literal_prefix) {
        texts.extend([SHORT_ID, SAMPLE_UUID, "1042"].map(|rest| format!("{prefix}{rest}")));
    }
    texts.extend([made_up_text(words), SHORT_ID.to_owned(), SAMPLE_UUID.to_owned()]);
    texts
}

fn known_text(words: &[String]) -> Option<&'static str> {
    // In `countryCode`, it is the word before the last that tells.
    let telling = words.iter().rfind(|word| *word != "code")?;
    TEXTS.iter().find(|(names, _)| names.contains(&telling.as_str())).map(|(_, text)| *text)
}

fn made_up_text(words: &[String]) -> String {
    match words {
        [] => "example".to_owned(),
        [id] if id == "id" => SAMPLE_UUID.to_owned(),
        [.., owner, id] if id == "id" => format!("{owner}_{SHORT_ID}"),
        _ => format!("example-{}", words.join("-")),
    }
}

fn numbers(last_word: &str) -> Vec<Value> {
    let likely = match last_word {
        "amount" | "price" | "total" | "subtotal" | "cost" => vec![json!(19.99), json!(1999)],
        "quantity" | "count" | "qty" => vec![json!(2)],
        "version" => vec![json!(1)],
        "year" => vec![json!(2026)],
        "at" | "time" | "timestamp" => vec![json!(1_769_851_800)],
        _ => Vec::new(),
    };
    [likely, vec![json!(42), json!(1)]].concat()
}

/// The literal text that a pattern starts with, such as `evt_` for `^evt_[0-9a-f]+$`.
fn literal_prefix(pattern: &str) -> Option<&str> {
    let is_literal = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | ':');
    pattern.strip_prefix('^')?.split(|c| !is_literal(c)).next().filter(|prefix| !prefix.is_empty())
}

/// The lower-case words of a name in camel case or with separators.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower_case) = (String::new(), false);
    for c in name.chars().take(80) {
        if c.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        follows_lower_case = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}
