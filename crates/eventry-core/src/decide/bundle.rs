//! A whole catalog as one document: what a folder holds, and what an apply takes.

use std::sync::Arc;

use eventry_schema::Format;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

/// Envelopes, event types and schemas that land together or not at all.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "openapi", schema(example = json!({
    "eventTypes": [{"name": "com.example.parcel.lost", "definition": {"publisher": "depot"}}],
    "schemas": [{"subject": "com.example.parcel.lost", "schemaType": "JSON", "schema": r#"{"type": "object"}"#}],
})))]
pub struct Bundle {
    pub envelopes: Vec<BundledDefinition>,
    pub event_types: Vec<BundledDefinition>,
    /// The schemas, each after the ones that it refers to.
    pub schemas: Vec<BundledSchema>,
    /// Whole events, which must be valid once the rest has landed.
    pub examples: Vec<BundledExample>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct BundledDefinition {
    pub name: String,
    /// The file that the definition came from. The answer repeats it.
    pub file: Option<String>,
    /// The definition, as the body of a PUT of this event type or envelope would give it.
    pub definition: Value,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BundledSchema {
    /// For a payload schema, the subject of the event type's version.
    pub subject: String,
    pub file: Option<String>,
    pub schema_type: Format,
    pub schema: Arc<str>,
    #[serde(default)]
    pub references: Vec<BundledReference>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct BundledReference {
    /// The name by which the schema refers to the other one.
    pub name: String,
    pub subject: String,
    /// The version that is referred to. By default it is the one that this document gives the
    /// subject, or else the latest.
    pub version: Option<u32>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BundledExample {
    pub event_type: String,
    pub file: Option<String>,
    /// The whole event, as JSON text.
    pub event: String,
}
