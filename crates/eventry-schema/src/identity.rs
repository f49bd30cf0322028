//! Recognizing a schema in any of its spellings.
//!
//! A stored schema has an [`Identity`], and a submitted one has a list of [`MatchKey`]s. They are the
//! same schema if one of the keys fits the identity.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::{Fingerprint, Format, Identity, InvalidSchema, Loader, Schema, Source, json};

/// One way to recognize a submitted schema among stored ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchKey {
    /// A JSON Schema with its keys in one order.
    Layout(Fingerprint),
    Meaning(Fingerprint),
    /// The meaning of a Protobuf descriptor, which may lack some options of its file.
    Compiled(Fingerprint),
    /// The meaning of what Confluent stores for it, which may lack some of what was sent.
    InConfluent(Fingerprint),
    /// The meaning of what 0.1.0 stored for it, which moved groups and sorted enums its own way.
    InFirstRelease(Fingerprint),
}

/// How a version came to be stored, which tells what its text may have lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Origin {
    Registered,
    /// It was imported from Confluent's registry or one like it.
    Imported,
    /// It was stored by 0.1.0, which did not record the origin.
    Unrecorded,
}

/// A schema as a client sent it.
#[derive(Clone, Debug)]
pub struct SentSchema {
    pub source: Arc<Source>,
    pub normalize: bool,
    /// False for a file of a catalog, every part of which is meant, whatever Confluent would drop.
    pub via_confluent_api: bool,
}

impl Identity {
    /// The identity of a source, or `None` if the schema cannot be analysed. It is worked out once
    /// for each source.
    pub fn of(source: &Source, loader: &dyn Loader) -> Option<Self> {
        let identify = || match source.format() {
            Format::Json => json_identity(source),
            _ => match &*loader.load_once(source)? {
                Schema::Avro(schema) => schema.identity(),
                Schema::Protobuf(schema) => schema.identity(source),
                Schema::Json(_) => json_identity(source),
            },
        };
        *source.identity.get_or_init(|| identify().ok())
    }

    /// The result of [`Self::of`], if it has already been worked out.
    pub fn known(source: &Source) -> Option<Option<Self>> {
        source.identity.get().copied()
    }

    pub fn has_layout_of(&self, other: Option<Self>) -> bool {
        other.is_some_and(|other| other.layout == self.layout)
    }

    pub fn fits(&self, key: MatchKey, origin: Origin) -> bool {
        match key {
            MatchKey::Layout(layout) => layout == self.layout,
            MatchKey::Meaning(meaning) => meaning == self.meaning,
            MatchKey::Compiled(meaning) => meaning == self.compiled,
            MatchKey::InConfluent(meaning) => origin == Origin::Imported && meaning == self.loose,
            MatchKey::InFirstRelease(meaning) => {
                origin == Origin::Unrecorded && meaning == self.loose
            }
        }
    }
}

impl SentSchema {
    /// The keys that find the schema among stored ones, the closest first. `rendered` is the form
    /// that would be stored.
    pub fn keys(&self, rendered: &Source, loader: &dyn Loader) -> Vec<MatchKey> {
        let Some(Identity { layout, meaning, .. }) = Identity::of(rendered, loader) else {
            return Vec::new();
        };
        // The order of a JSON Schema's keys counts, unless one side is normalized.
        if rendered.format() == Format::Json {
            let in_any_order = if self.normalize { MatchKey::Meaning } else { MatchKey::Layout };
            return vec![MatchKey::Layout(layout), in_any_order(meaning)];
        }
        let mut keys = vec![MatchKey::Meaning(meaning)];
        match loader.load_once(rendered).as_deref() {
            Ok(Schema::Avro(schema)) => {
                keys.push(MatchKey::InConfluent(schema.meaning_in_confluent(self.normalize)));
            }
            Ok(Schema::Protobuf(schema)) => keys.extend(schema.other_keys(self)),
            _ => {}
        }
        keys
    }
}

/// The identity of a JSON Schema. For a normalized schema the layout equals the meaning.
fn json_identity(source: &Source) -> Result<Identity, InvalidSchema> {
    let digest = |normalize| json::render(source.text(), normalize).map(Fingerprint::of);
    let meaning = digest(true)?;
    Ok(Identity { layout: digest(false)?, meaning, compiled: meaning, loose: meaning })
}
