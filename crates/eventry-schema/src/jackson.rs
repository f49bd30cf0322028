//! JSON as Jackson reads and writes it. Confluent's texts come from that library, and guids are
//! hashed from them, so every spelling here is stored format.

use std::{borrow::Cow, cmp::Ordering, sync::LazyLock};

use regex::Regex;

/// Matches a string, a comment, a number or a word such as `NaN`. An unclosed string or comment
/// runs to the end of the text.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#""(?:[^"\\]|\\.)*"?"#;
    let comment = r"//[^\r\n]*|/\*(?s:.*?)(?:\*/|\z)";
    let number = r"NaN|[-+]?Infinity|[-+]INF|-?[0-9][0-9.eE+-]*";
    Regex::new(&[string, comment, number].join("|")).expect("the pattern is valid")
});

/// Replaces each comment or number in a JSON-like text for which `replacement` gives a new text.
pub fn replace_tokens(text: &str, replacement: impl Fn(&str) -> Option<String>) -> Cow<'_, str> {
    let (mut out, mut copied) = (String::new(), 0);
    for token in TOKEN.find_iter(text).filter(|token| !token.as_str().starts_with('"')) {
        if let Some(new) = replacement(token.as_str()) {
            out.extend([&text[copied..token.start()], &new]);
            copied = token.end();
        }
    }
    if copied == 0 { text.into() } else { (out + &text[copied..]).into() }
}

/// The JSON string that stands for a double such as `NaN`, which Python writes without quotes.
pub fn quote_non_finite(token: &str) -> Option<String> {
    let word = match token {
        "NaN" => "NaN",
        "Infinity" | "+Infinity" | "+INF" => "Infinity",
        "-Infinity" | "-INF" => "-Infinity",
        _ => return None,
    };
    Some(format!("\"{word}\""))
}

/// Orders keys as Java does, by UTF-16 code unit.
pub fn key_order(left: &str, right: &str) -> Ordering {
    left.encode_utf16().cmp(right.encode_utf16())
}

pub fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            ..' ' => out.push_str(&format!("\\u{:04X}", u32::from(c))),
            _ => out.push(c),
        }
    }
    out.push('"');
}

/// A finite number as `Double.toString` spells it.
pub fn double(number: f64) -> String {
    if number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        return format!("{number:?}");
    }
    let shortest = format!("{number:E}");
    if shortest.contains('.') { shortest } else { format!("{number:.1E}") }
}

/// A JSON number as `BigDecimal.toString` spells it, which keeps every digit.
pub fn big_decimal(literal: &str) -> String {
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let Ok(exponent) = exponent.parse::<i32>() else { return literal.to_owned() };
    let unsigned = mantissa.trim_start_matches('-');
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let written = [whole, fraction].concat();
    let (sign, digits) = match written.trim_start_matches('0') {
        "" => ("", "0"),
        digits => (if mantissa.starts_with('-') { "-" } else { "" }, digits),
    };
    let places = fraction.len() as i64 - i64::from(exponent);
    let point = digits.len() as i64 - places;
    if places == 0 {
        format!("{sign}{digits}")
    } else if places < 0 || point < -5 {
        let (first, rest) = digits.split_at(1);
        let dot = if rest.is_empty() { "" } else { "." };
        format!("{sign}{first}{dot}{rest}E{:+}", point - 1)
    } else if point > 0 {
        let (whole, fraction) = digits.split_at(point as usize);
        format!("{sign}{whole}.{fraction}")
    } else {
        format!("{sign}0.{}{digits}", "0".repeat(-point as usize))
    }
}
