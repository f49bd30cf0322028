use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use md5::{Digest, Md5};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Guid, SchemaId, Subject, VersionNumber};
use crate::schema::{Format, Source};

/// Everything that makes two schemas the same schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub format: Format,
    /// The registry's own rendering, never the submitted bytes.
    pub text: Arc<str>,
    pub references: Vec<Reference>,
}

impl Content {
    /// Confluent's hash. It is stored, so a change here makes every pipeline register duplicates.
    pub fn guid(&self) -> Guid {
        let mut hasher = Md5::new();
        hasher.update(self.text.as_bytes());
        for reference in &self.references {
            hasher.update(reference.name.as_bytes());
            hasher.update(reference.subject.as_bytes());
            hasher.update(reference.version.0.to_be_bytes());
        }
        Guid(Uuid::from_bytes(hasher.finalize().into()))
    }
}

/// Another subject's version, under the name by which a schema refers to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Reference {
    pub name: String,
    pub subject: Subject,
    pub version: VersionNumber,
}

/// A schema with its id. It never changes, and lives as long as some version holds it.
#[derive(Debug)]
pub struct StoredSchema {
    pub id: SchemaId,
    pub guid: Guid,
    pub content: Content,
    /// Filled on first use: the targets of the references cannot change while this exists.
    pub(super) source: OnceLock<Arc<Source>>,
}

impl StoredSchema {
    pub fn new(id: SchemaId, guid: Guid, content: Content) -> Self {
        Self { id, guid, content, source: OnceLock::new() }
    }
}

/// A schema's place in a subject.
#[derive(Clone, Debug)]
pub struct Version {
    pub subject: Subject,
    pub number: VersionNumber,
    pub schema: Arc<StoredSchema>,
    /// Soft-deleted: hidden from lists and checks, but still served by id.
    pub deleted: bool,
    pub written_at: Timestamp,
    /// The number that an event type gave this version, if the subject belongs to one.
    pub revision: Option<semver::Version>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guid(text: &str, references: Vec<Reference>) -> String {
        Content { format: Format::Json, text: text.into(), references }.guid().0.to_string()
    }

    #[test]
    fn the_guid_is_confluents() {
        assert_eq!(guid(r#""string""#, Vec::new()), "095d71cf-1255-6b9d-5e33-0ad575b3df5d");
    }

    #[test]
    fn the_guid_covers_the_references() {
        let reference = Reference {
            name: "code.json".into(),
            subject: Subject::unchecked("code"),
            version: VersionNumber(2),
        };
        assert_eq!(
            guid(r#"{"$ref":"code.json"}"#, vec![reference]),
            "45eca9cc-e685-4634-e5a9-4c09b3af147a"
        );
    }
}
