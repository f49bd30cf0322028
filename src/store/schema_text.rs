//! A schema's text as its column holds it. Confluent prints a zero byte in a Protobuf string as it
//! is, and PostgreSQL's text cannot have one.

use std::sync::Arc;

use serde_json::Value;

use super::lenient::RowError;

/// No schema starts with this. What follows it is the text as a JSON string.
const QUOTED: char = '\u{1}';

pub fn encode(text: &Arc<str>) -> Arc<str> {
    match text.contains('\0') {
        true => format!("{QUOTED}{}", Value::from(&**text)).into(),
        false => text.clone(),
    }
}

pub fn decode(column: String) -> Result<String, RowError> {
    match column.strip_prefix(QUOTED) {
        Some(quoted) => serde_json::from_str(quoted).map_err(|_| "its text is not JSON".to_owned()),
        None => Ok(column),
    }
}
