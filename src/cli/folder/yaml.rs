//! Definitions as YAML.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_saphyr::UserMessageFormatter;

use super::files::Files;
use crate::catalog::{Definition, Refusal};

/// The document, and what `check` makes of it.
pub fn definition<D: Definition, T>(
    files: &Files,
    file: &Path,
    check: impl FnOnce(D) -> Result<T, Refusal>,
) -> anyhow::Result<(Value, T)> {
    let text = files.text(file)?;
    let document = read(files, file, &text)?.unwrap_or(Value::Object(Map::new()));
    match D::from_document(document.clone()).and_then(check) {
        Ok(checked) => Ok((document, checked)),
        Err(refusal) => Err(files.fault(file, line_of(&refusal.to_string(), &text), refusal)),
    }
}

/// An empty file holds nothing.
pub fn read<T: DeserializeOwned>(
    files: &Files,
    file: &Path,
    text: &str,
) -> anyhow::Result<Option<T>> {
    parse(text).map_err(|error| {
        let line = error.location().map(|location| location.line() as usize);
        files.fault(
            file,
            line,
            error.without_snippet().render_with_formatter(&UserMessageFormatter),
        )
    })
}

/// JSON is YAML too, and stands in where the YAML would not read back as it was.
pub fn write(document: &Value) -> String {
    let reads_back = |text: &String| parse::<Value>(text).is_ok_and(|read| read == *document);
    serde_saphyr::to_string(document)
        .ok()
        .filter(reads_back)
        .unwrap_or_else(|| format!("{document:#}\n"))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    serde_saphyr::from_str_with_options(text, serde_saphyr::options! { strict_booleans: true })
}

/// A refusal starts with the path of its field, such as `deprecations[1].sunset`. This follows it
/// as far as the text's lines do.
fn line_of(message: &str, text: &str) -> Option<usize> {
    let mut lines = (1..).zip(text.lines().map(str::trim_start));
    let mut found = None;
    for step in message.split([':', ' ']).next()?.split('.') {
        let key = step.split('[').next()?;
        let has_key = |line: &str| {
            line.split_once(':').is_some_and(|it| it.0.trim_matches(['"', '\'', ' ']) == key)
        };
        let Some((line, _)) = lines.find(|(_, line)| has_key(line)) else { break };
        found = Some(line);
        if step != key {
            break;
        }
    }
    found
}
