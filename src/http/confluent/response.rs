use std::sync::Arc;

use axum::{http::StatusCode, response::Response};
use serde::{Serialize, Serializer};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::{
    http::json::json_text,
    node::{Node, Quoted},
    registry::{Guid, Reference, SchemaId, StoredSchema, Subject, Version, VersionNumber},
    schema::Format,
};

/// A schema, with as much about its place as the route tells.
#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SchemaResponse<'a> {
    pub subject: Option<&'a Subject>,
    pub version: Option<VersionNumber>,
    pub id: Option<SchemaId>,
    guid: Guid,
    schema_type: Format,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    references: &'a [Reference],
    /// The registry's own rendering.
    #[serde(serialize_with = "splice")]
    #[schema(value_type = String)]
    schema: Arc<Quoted>,
    /// The highest id given out, with `fetchMaxId`.
    pub max_id: Option<SchemaId>,
    /// When the version was last written, in milliseconds since 1970.
    ts: Option<i64>,
    deleted: Option<bool>,
}

fn splice<S: Serializer>(text: &Arc<Quoted>, serializer: S) -> Result<S::Ok, S::Error> {
    text.json.serialize(serializer)
}

impl<'a> SchemaResponse<'a> {
    /// The answer to a GET.
    pub fn stored(node: &Node, version: &'a Version) -> Self {
        let (ts, deleted) = (version.written_at.as_millisecond(), version.deleted);
        Self { ts: Some(ts), deleted: Some(deleted), ..Self::matched(node, version) }
    }

    /// The answer to a lookup or a registration.
    pub fn matched(node: &Node, Version { subject, number, schema, .. }: &'a Version) -> Self {
        Self {
            subject: Some(subject),
            version: Some(*number),
            id: Some(schema.id),
            guid: schema.guid,
            schema_type: schema.content.format,
            references: &schema.content.references,
            schema: node.caches().quoted(schema),
            max_id: None,
            ts: None,
            deleted: None,
        }
    }
}

/// The schema's text alone, unquoted.
pub(super) fn bare_text(schema: &StoredSchema) -> Response {
    json_text(StatusCode::OK, schema.content.text.to_string())
}

/// Confluent sorts names as Java does, by UTF-16 code unit.
pub(super) fn in_java_order<'a>(subjects: impl Iterator<Item = &'a Subject>) -> Vec<&'a Subject> {
    let mut subjects: Vec<_> = subjects.collect();
    // They come sorted by UTF-8, which differs only past U+FFFF.
    if subjects.iter().any(|subject| !subject.is_ascii()) {
        subjects.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    }
    subjects
}
