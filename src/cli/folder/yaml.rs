//! Definitions as YAML.

use std::{path::Path, sync::LazyLock};

use eventry_core::{
    Refusal,
    definition::{Definition, UniqueFields},
};
use eventry_schema::json::rounded_literal;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_saphyr::UserMessageFormatter;

use super::{fault::FileFault, files::Files};

/// The file of one definition.
pub struct Document<'a> {
    files: &'a Files,
    file: &'a Path,
    text: String,
    value: Value,
}

impl<'a> Document<'a> {
    pub fn read(files: &'a Files, file: &'a Path) -> anyhow::Result<Self> {
        let text = files.text(file)?;
        let value = read(files, file, &text)?.unwrap_or(Value::Object(Map::new()));
        // To YAML, `1` and `"1"` are two keys.
        read::<UniqueFields>(files, file, &text)?;
        Ok(Self { files, file, text, value })
    }

    pub fn check<D: Definition, T>(
        &self,
        check: impl FnOnce(D) -> Result<T, Refusal>,
    ) -> Result<T, FileFault> {
        let checked = D::from_document(self.value.clone()).and_then(check);
        checked.map_err(|refusal| self.fault(refusal.to_string()))
    }

    /// What the text says and a definition of this name would not.
    pub fn omissions<D: Definition>(&self, name: &str) -> Vec<FileFault> {
        let renaming = D::named(name, self.value.clone()).err();
        let mut faults = Vec::from_iter(renaming.map(|refusal| self.fault(refusal.to_string())));
        if self.value.get("warnings").is_some_and(|given| *given != Value::Array(Vec::new())) {
            faults.push(self.fault("warnings: only the server's answers have them".to_owned()));
        }
        faults.extend(self.rounded_number());
        faults
    }

    /// The definition without its `name`, since an apply takes the name separately.
    pub fn into_definition(mut self) -> Value {
        self.value.as_object_mut().and_then(|fields| fields.shift_remove("name"));
        self.value
    }

    /// The server refuses a number that a double cannot hold, but would be sent only the double.
    fn rounded_number(&self) -> Option<FileFault> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?").expect("the pattern is valid")
        });
        let mut doubles = Vec::new();
        collect_doubles(&self.value, &mut doubles);
        // Digits in a string or a comment have not become one of the doubles.
        let literal = NUMBER.find_iter(&self.text).find(|literal| {
            rounded_literal(literal.as_str()).is_some()
                && literal.as_str().parse().is_ok_and(|double: f64| doubles.contains(&double))
        })?;
        let line = self.text[..literal.start()].split('\n').count();
        let fault = format!("the number {:.40} would be rounded", literal.as_str());
        Some(self.files.fault(self.file, Some(line), fault))
    }

    fn fault(&self, message: String) -> FileFault {
        self.files.fault(self.file, line_of(&message, &self.text), message)
    }
}

fn collect_doubles(value: &Value, doubles: &mut Vec<f64>) {
    match value {
        Value::Number(number) if number.is_f64() => doubles.extend(number.as_f64()),
        Value::Array(items) => items.iter().for_each(|item| collect_doubles(item, doubles)),
        Value::Object(fields) => fields.values().for_each(|field| collect_doubles(field, doubles)),
        _ => {}
    }
}

/// Parses a file's text, and returns `None` if it is empty.
pub fn read<T: DeserializeOwned>(
    files: &Files,
    file: &Path,
    text: &str,
) -> Result<Option<T>, FileFault> {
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

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    let options = serde_saphyr::options! { strict_booleans: true, reject_unsupported_tags: true };
    serde_saphyr::from_str_with_options(text, options)
}

/// A refusal starts with the path of its field, such as `deprecations[1].sunset`. This follows it
/// as far as the text's lines do.
fn line_of(message: &str, text: &str) -> Option<usize> {
    let mut lines = (1..).zip(text.lines().map(str::trim_start));
    let mut found = None;
    for step in message.split([':', ' ']).next()?.split('.') {
        let key = step.split('[').next()?;
        let has_key = |line: &str| {
            line.split_once(':').is_some_and(|(name, _)| name.trim_matches(['"', '\'', ' ']) == key)
        };
        let Some((line, _)) = lines.find(|(_, line)| has_key(line)) else { break };
        found = Some(line);
        if step != key {
            break;
        }
    }
    found
}
