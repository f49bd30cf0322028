use axum::http::{HeaderMap, header::ACCEPT};

use crate::http::{ApiError, Code, extract::media_type};

/// The response types, best first. The body is the same for each.
const OFFERED: [&str; 3] = [
    "application/vnd.schemaregistry.v1+json",
    "application/vnd.schemaregistry+json",
    "application/json",
];

/// Picks the response type. The parsing is lenient, since Java's default `Accept` has `*` and
/// `q=.2` in it.
pub fn negotiate(headers: &HeaderMap) -> Result<&'static str, ApiError> {
    let accept = headers.get_all(ACCEPT).iter().filter_map(|header| header.to_str().ok());
    let ranges =
        accept.flat_map(|header| header.split(',')).filter(|range| !range.trim().is_empty());
    let ranges: Vec<_> = ranges.map(MediaRange::parse).collect();
    if ranges.is_empty() {
        return Ok(OFFERED[0]);
    }
    let preference = |offer: &str| {
        let matches =
            ranges.iter().filter_map(|range| Some((range.precision(offer)?, range.weight)));
        matches.max().map(|(precision, weight)| (weight, precision)).filter(|found| found.0 > 0)
    };
    let acceptable =
        OFFERED.into_iter().rev().filter_map(|offer| Some((preference(offer)?, offer)));
    acceptable.max_by_key(|(preference, _)| *preference).map(|(_, offer)| offer).ok_or_else(|| {
        ApiError::new(Code::NotAcceptable, format!("Accept one of {}.", OFFERED.join(", ")))
    })
}

pub(super) fn require_json_body(headers: &HeaderMap) -> Result<(), ApiError> {
    let sent = media_type(headers);
    if OFFERED.contains(&&*sent) || matches!(&*sent, "" | "application/octet-stream") {
        return Ok(());
    }
    let message = format!("Send the body with Content-Type: application/json, not {sent}.");
    Err(ApiError::new(Code::UnsupportedMediaType, message))
}

struct MediaRange<'a> {
    pattern: &'a str,
    /// The `q` parameter, in thousandths.
    weight: u16,
}

impl<'a> MediaRange<'a> {
    fn parse(range: &'a str) -> Self {
        let mut parts = range.split(';').map(str::trim);
        let pattern = parts.next().unwrap_or_default();
        let q = parts.find_map(|parameter| parameter.strip_prefix("q=")?.parse::<f32>().ok());
        Self { pattern, weight: (q.unwrap_or(1.0) * 1000.0) as u16 }
    }

    /// How closely the range names a type, if it covers it at all.
    fn precision(&self, offer: &str) -> Option<u8> {
        match self.pattern {
            "*" | "*/*" => Some(0),
            pattern if pattern.eq_ignore_ascii_case("application/*") => Some(1),
            pattern => pattern.eq_ignore_ascii_case(offer).then_some(2),
        }
    }
}
