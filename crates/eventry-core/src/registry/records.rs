use std::sync::{Arc, OnceLock};

use eventry_schema::{Format, Origin, Source};
use jiff::Timestamp;
use md5::{Digest, Md5};
use serde::Serialize;
use uuid::Uuid;

use super::{Context, Guid, Metadata, RuleSet, SchemaId, SchemaKey, Subject, VersionNumber};

/// Everything that makes two schemas the same schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub format: Format,
    /// The registry's own rendering, never the submitted bytes.
    pub text: Arc<str>,
    pub references: Vec<Reference>,
    pub metadata: Option<Box<Metadata>>,
    pub rule_set: Option<Box<RuleSet>>,
}

impl Content {
    /// Confluent's hash. It is stored, so a change here makes every pipeline register duplicates.
    pub fn hash(&self) -> Guid {
        self.hash_after(TextDigest::of(&self.text))
    }

    /// Finishes the content's hash from the digest of its text.
    pub(super) fn hash_after(&self, TextDigest(mut hasher): TextDigest) -> Guid {
        for reference in &self.references {
            hasher.update(reference.name.as_bytes());
            hasher.update(reference.subject.as_bytes());
            hasher.update(reference.version.0.to_be_bytes());
        }
        self.metadata.iter().for_each(|metadata| metadata.hash_into(&mut hasher));
        self.rule_set.iter().for_each(|rule_set| rule_set.hash_into(&mut hasher));
        Guid(Uuid::from_bytes(hasher.finalize().into()))
    }

    /// A property of its metadata.
    pub fn property(&self, key: &str) -> Option<&String> {
        self.metadata.as_ref()?.properties.get(key)
    }
}

/// The first and by far the longest step of a content's hash.
#[derive(Clone)]
pub(super) struct TextDigest(Md5);

impl TextDigest {
    pub fn of(text: &str) -> Self {
        Self(Md5::new_with_prefix(text))
    }
}

/// Another subject's version, under the name by which a schema refers to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Reference {
    pub name: String,
    /// The subject as it was written. If it names no context, it is in that of the referring
    /// schema.
    pub subject: String,
    pub version: VersionNumber,
}

impl Reference {
    pub fn target(&self, referrer: &Context) -> Subject {
        referrer.subject(&self.subject)
    }
}

/// A schema with its id. It never changes, and lives as long as some version holds it.
#[derive(Debug)]
pub struct StoredSchema {
    pub key: SchemaKey,
    /// The hash of its content, unless it was imported with the guid that it had elsewhere.
    pub guid: Guid,
    pub hash: Guid,
    pub content: Content,
    /// Filled on first use: the targets of the references cannot change while this exists.
    pub(super) source: OnceLock<Arc<Source>>,
}

impl StoredSchema {
    pub fn new(key: SchemaKey, guid: Guid, hash: Guid, content: Content) -> Self {
        Self { key, guid, hash, content, source: OnceLock::new() }
    }

    pub fn id(&self) -> SchemaId {
        self.key.1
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
    /// When and by whom the version was registered or, once it is soft-deleted, deleted.
    pub written: Stamp,
    /// The number that an event type gave this version, if the subject belongs to one.
    pub revision: Option<semver::Version>,
    pub origin: Origin,
}

/// When a write was made, and by whom.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub at: Timestamp,
    pub by: Arc<str>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guid(text: &str, references: Vec<Reference>) -> String {
        let (format, metadata, rule_set) = (Format::ALL[0], None, None);
        Content { format, text: text.into(), references, metadata, rule_set }.hash().0.to_string()
    }

    #[test]
    fn the_guid_is_confluents() {
        assert_eq!(guid(r#""string""#, Vec::new()), "095d71cf-1255-6b9d-5e33-0ad575b3df5d");
    }

    #[test]
    fn the_guid_covers_the_references() {
        let reference = Reference {
            name: "code.json".into(),
            subject: "code".into(),
            version: VersionNumber(2),
        };
        assert_eq!(
            guid(r#"{"$ref":"code.json"}"#, vec![reference]),
            "45eca9cc-e685-4634-e5a9-4c09b3af147a"
        );
    }
}
