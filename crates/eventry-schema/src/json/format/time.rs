//! Times and durations.

use std::sync::LazyLock;

use jsonschema::formats;
use regex::Regex;

/// Some optional whole amounts, and then the last, which may have a fraction.
macro_rules! amounts {
    ($($unit:literal)* ; $last:literal) => {
        concat!($("(?:-?[0-9]+", $unit, ")?",)* "-?[0-9]+(?:[.,][0-9]+)?", $last)
    };
}

/// ISO 8601's durations, in which any unit may be left out. Java signs each amount, and pydantic
/// and .NET the whole. JavaScript's `Temporal` writes weeks beside other units.
pub const DURATION: &str = concat!(
    "^-?P(?:",
    amounts!(; "Y|"),
    amounts!("Y"; "M|"),
    amounts!("Y" "M"; "W|"),
    amounts!("Y" "M" "W"; "D|"),
    "(?:-?[0-9]+Y)?(?:-?[0-9]+M)?(?:-?[0-9]+W)?(?:-?[0-9]+D)?T(?:",
    amounts!(; "H|"),
    amounts!("H"; "M|"),
    amounts!("H" "M"; "S"),
    "))$"
);

pub fn is_duration(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(DURATION).expect("a regex"));
    PATTERN.is_match(text)
}

/// RFC 3339 lets a space stand for the `T`, and Python's `str` writes one.
pub fn is_date_time(text: &str) -> bool {
    text.split_at_checked(10).is_some_and(|(date, rest)| {
        formats::is_valid_date(date) && rest.strip_prefix(['T', 't', ' ']).is_some_and(is_time)
    })
}

pub fn is_time(text: &str) -> bool {
    formats::is_valid_time(text)
        || in_rfc_3339(text).is_some_and(|time| formats::is_valid_time(&time))
}

/// Java leaves out seconds that are zero. It and Python write those of a historical offset.
fn in_rfc_3339(time: &str) -> Option<String> {
    let (clock, offset) = time.split_at(time.find(['Z', 'z', '+', '-'])?);
    let seconds = if clock.len() == "09:30".len() { ":00" } else { "" };
    let offset = match offset.as_bytes() {
        [_, _, _, _, _, _, b':', b'0'..=b'5', b'0'..=b'9'] => &offset[..6],
        _ => offset,
    };
    Some(format!("{clock}{seconds}{offset}"))
}
