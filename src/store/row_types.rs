//! The rows of the registry's tables as they are read, and the records that they stand for.

use eventry_core::{
    State,
    registry::{
        Content, Context, Guid, Reference, SchemaId, SchemaKey, Stamp, StoredSchema, Subject,
        Version, VersionNumber,
    },
};
use eventry_schema::{Format, Origin};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::FromRow;

use super::lenient::{self, RowError};

#[derive(FromRow)]
pub(super) struct ChangeRow {
    pub sequence: i64,
    pub token: String,
    pub keys: String,
}

#[derive(FromRow)]
pub(super) struct SchemaRow {
    pub context: String,
    pub id: i32,
    pub guid: String,
    pub hash: String,
    pub format: String,
    pub text: String,
    pub metadata: Option<String>,
    pub rule_set: Option<String>,
}

impl SchemaRow {
    pub fn into_schema(
        self,
        key: SchemaKey,
        references: Vec<Reference>,
    ) -> Result<StoredSchema, RowError> {
        let content = Content {
            format: Format::stored(self.format),
            text: super::schema_text::decode(self.text)?.into(),
            references,
            metadata: optional_document(self.metadata.as_deref())?,
            rule_set: optional_document(self.rule_set.as_deref())?,
        };
        Ok(StoredSchema::new(key, parse_guid(&self.guid)?, parse_guid(&self.hash)?, content))
    }
}

#[derive(FromRow)]
pub(super) struct ReferenceRow {
    pub context: String,
    pub schema_id: i32,
    pub name: String,
    pub subject: String,
    pub version: i32,
}

#[derive(FromRow)]
pub(super) struct VersionRow {
    pub subject: String,
    pub version: i32,
    pub context: String,
    pub schema_id: i32,
    pub deleted: bool,
    pub written_at_ms: i64,
    pub written_by: String,
    pub revision: Option<String>,
    pub origin: String,
}

impl VersionRow {
    pub fn to_version(&self, state: &State) -> Result<Version, RowError> {
        let schema = state.registry.schema(&schema_key(&self.context, self.schema_id));
        let revision = self.revision.as_deref().map(str::parse).transpose();
        let written_at = Timestamp::from_millisecond(self.written_at_ms);
        Ok(Version {
            subject: Subject::named(&self.subject),
            number: VersionNumber(self.version),
            schema: schema.ok_or("its schema is missing")?.clone(),
            deleted: self.deleted,
            written: Stamp {
                at: written_at.map_err(|_| "its time is out of range")?,
                by: self.written_by.as_str().into(),
            },
            revision: revision.map_err(|_| "its revision is not in semver")?,
            // An origin that a later release has added loosens no match.
            origin: self.origin.parse().unwrap_or(Origin::Registered),
        })
    }
}

pub(super) fn schema_key(context: &str, id: i32) -> SchemaKey {
    SchemaKey(Context::named(context), SchemaId(id))
}

pub(super) fn parse_guid(text: &str) -> Result<Guid, RowError> {
    text.parse().map(Guid).map_err(|_| "a guid or a hash is no UUID".to_owned())
}

fn optional_document<T: DeserializeOwned>(text: Option<&str>) -> Result<Option<T>, RowError> {
    text.map(|text| lenient::read(lenient::parse(text)?)).transpose()
}
