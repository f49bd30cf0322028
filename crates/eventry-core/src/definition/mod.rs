//! How the definition of an event type, envelope, key or subscription is read from a document.

mod unique_fields;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::unique_fields::{UniqueFields, refuse_repeated_fields};
use crate::Refusal;

/// The fields that answers add to a definition. Writes accept them, so that a client can read a
/// definition, edit it and put it back.
pub const ANSWER_FIELDS: [&str; 2] = ["name", "warnings"];

/// What a team writes to declare something, in a request or in a file.
pub trait Definition: DeserializeOwned {
    /// The definition of what has this name. A `name` in the document must agree.
    fn named(name: &str, document: Value) -> Result<Self, Refusal> {
        match document.get("name").filter(|given| !given.is_null() && **given != name) {
            Some(given) => Err(Refusal::InvalidDefinition(format!(
                "name: {:.200} is not '{name}', and a definition cannot rename; leave it out",
                given.to_string()
            ))),
            None => Self::from_document(document),
        }
    }

    /// Reads a definition. Unknown fields are refused by name, since they are probably typos.
    fn from_document(document: Value) -> Result<Self, Refusal> {
        let Value::Object(mut fields) = document else {
            return Err(Refusal::InvalidDefinition("a definition must be an object".to_owned()));
        };
        fields.retain(|field, _| !ANSWER_FIELDS.contains(&field.as_str()));
        serde_path_to_error::deserialize(Value::Object(fields))
            .map_err(|error| Refusal::InvalidDefinition(error.to_string()))
    }
}
