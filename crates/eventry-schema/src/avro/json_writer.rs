//! Compact JSON, spelled as Java spells it. Guids are hashed from these bytes.

use serde_json::Value;

use super::lenient_json::big_integer;
use crate::jackson;

#[derive(Default)]
pub struct JsonWriter {
    pub text: String,
}

impl JsonWriter {
    /// Starts an object or an array.
    pub fn open(&mut self, bracket: char) {
        self.separate();
        self.text.push(bracket);
    }

    pub fn close(&mut self, bracket: char) {
        self.text.push(bracket);
    }

    pub fn key(&mut self, key: &str) -> &mut Self {
        self.string(key);
        self.text.push(':');
        self
    }

    pub fn string(&mut self, text: &str) {
        self.separate();
        jackson::write_string(&mut self.text, text);
    }

    pub fn strings(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) {
        self.open('[');
        items.into_iter().for_each(|item| self.string(item.as_ref()));
        self.close(']');
    }

    pub fn value(&mut self, value: &Value, sort_keys: bool) {
        match value {
            Value::String(text) => self.string(text),
            Value::Array(items) => {
                self.open('[');
                items.iter().for_each(|item| self.value(item, sort_keys));
                self.close(']');
            }
            Value::Object(_) if let Some(digits) = big_integer(value) => {
                self.separate();
                self.text.push_str(digits);
            }
            Value::Object(members) => {
                let mut members = Vec::from_iter(members);
                if sort_keys {
                    members.sort_by(|(left, _), (right, _)| jackson::key_order(left, right));
                }
                self.open('{');
                members.into_iter().for_each(|(key, value)| self.key(key).value(value, sort_keys));
                self.close('}');
            }
            scalar => {
                let double = scalar.as_f64().filter(|_| scalar.is_f64());
                self.separate();
                self.text.push_str(&double.map_or_else(|| scalar.to_string(), jackson::double));
            }
        }
    }

    fn separate(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with(['{', '[', ':']) {
            self.text.push(',');
        }
    }
}

/// A value as the stored text spells it.
pub fn spelling(value: &Value) -> String {
    let mut out = JsonWriter::default();
    out.value(value, false);
    out.text
}
