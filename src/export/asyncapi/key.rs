//! Keys that AsyncAPI allows, for names that may hold anything. A key depends on its names alone,
//! so generated code keeps its identifiers as the catalog grows.

use std::ops::Deref;

use eventry_core::events::{Envelope, EventType, EventVersion};
use eventry_schema::json::draft7::confuses_tools;

/// A key of letters, digits, `.`, `-` and `_`. No two entries of a section have the same one.
pub struct Key(String);

impl Key {
    /// The key of a channel, which its message has too.
    pub fn channel(event_type: &EventType, version: EventVersion) -> Self {
        Self(format!("{}.v{version}", escape(&event_type.name, b"-.")))
    }

    pub fn envelope(envelope: &Envelope) -> Self {
        Self(format!("{}.envelope", escape(&envelope.name, b"-.")))
    }

    pub fn parameter(field: &str) -> Self {
        let key = escape(field, b"-");
        // No escaped name ends in an underscore.
        Self(if confuses_tools(&key) { key + "_" } else { key })
    }

    /// The key of this channel's payload schema.
    pub fn payload(&self) -> Self {
        Self(format!("{}.payload", self.0))
    }

    /// The key of an operation on this channel. Dots in the service's name are escaped, so the
    /// first dot ends it.
    pub fn operation(&self, service: &str, action: &str) -> Self {
        Self(format!("{}.{action}.{}", escape(service, b"-"), self.0))
    }
}

impl Deref for Key {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Writes a byte that is no letter, digit or `punctuation` as `__` and two hex digits. An
/// underscore stays where it cannot be taken for the start of that.
fn escape(name: &str, punctuation: &[u8]) -> String {
    let bytes = name.as_bytes();
    let mut key = String::with_capacity(bytes.len());
    for (at, byte) in bytes.iter().enumerate() {
        let joins_words = *byte == b'_' && bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
        if byte.is_ascii_alphanumeric() || punctuation.contains(byte) || joins_words {
            key.push(char::from(*byte));
        } else {
            key += &format!("__{byte:02X}");
        }
    }
    key
}
