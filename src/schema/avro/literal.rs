//! Compact JSON, spelled as Java spells it. Guids are hashed from these bytes.

use serde_json::Value;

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
        self.open('"');
        for c in text.chars() {
            match c {
                '"' => self.text.push_str("\\\""),
                '\\' => self.text.push_str("\\\\"),
                '\n' => self.text.push_str("\\n"),
                '\r' => self.text.push_str("\\r"),
                '\t' => self.text.push_str("\\t"),
                '\u{8}' => self.text.push_str("\\b"),
                '\u{c}' => self.text.push_str("\\f"),
                ..' ' => self.text.push_str(&format!("\\u{:04X}", u32::from(c))),
                _ => self.text.push(c),
            }
        }
        self.close('"');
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
            Value::Object(members) => {
                let mut members = Vec::from_iter(members);
                if sort_keys {
                    members.sort_by_key(|(key, _)| *key);
                }
                self.open('{');
                members.into_iter().for_each(|(key, value)| self.key(key).value(value, sort_keys));
                self.close('}');
            }
            scalar => {
                let double = scalar.as_f64().filter(|_| scalar.is_f64());
                self.separate();
                self.text.push_str(&double.map_or_else(|| scalar.to_string(), java_double));
            }
        }
    }

    fn separate(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with(['{', '[', ':']) {
            self.text.push(',');
        }
    }
}

fn java_double(number: f64) -> String {
    if number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        return format!("{number:?}");
    }
    let scientific = format!("{number:E}");
    if scientific.contains('.') { scientific } else { scientific.replace('E', ".0E") }
}

/// Whether this is how Java writes a double that JSON has no number for.
pub fn is_non_finite(text: &str) -> bool {
    matches!(text, "NaN" | "Infinity" | "-Infinity")
}
