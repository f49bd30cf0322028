use std::{borrow::Cow, sync::Arc};

use axum::{http::StatusCode, response::Response};
use eventry_core::{
    Refusal,
    registry::{
        Guid, Metadata, Reference, Registry, RegistryError, RuleSet, SchemaId, Subject, Version,
        VersionNumber,
    },
};
use eventry_schema::{Format, Style};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::params::Params;
use crate::http::{ApiError, App, Code, json::json_text};

/// A stored schema. Whether its subject, version and id are included depends on the route.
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
    #[schema(value_type = Vec<Reference>)]
    references: Cow<'a, [Reference]>,
    metadata: Option<&'a Metadata>,
    rule_set: Option<&'a RuleSet>,
    /// The schema's text, as the registry formats it.
    #[schema(value_type = String)]
    schema: Arc<RawValue>,
    /// The highest id that the schema's context has given out. It is present with
    /// `fetchMaxId=true`.
    pub max_id: Option<SchemaId>,
    /// The subjects that are aliases of this one. They are listed with `aliases=true`.
    pub aliases: Option<&'a [&'a Subject]>,
    /// When the version was last written, in milliseconds since 1970.
    ts: Option<i64>,
    deleted: Option<bool>,
    /// The revision number, if the version is or was an event type's revision. It is present with
    /// `revisions=true`.
    #[schema(value_type = Option<String>)]
    revision: Option<&'a semver::Version>,
}

impl SchemaResponse<'_> {
    /// Drops `ts` and `deleted`, as Confluent does when it answers with the request's own schema.
    pub fn without_status_if(self, is_exact: bool) -> Self {
        if is_exact { Self { ts: None, deleted: None, ..self } } else { self }
    }
}

/// Shows schemas in the way that a request asks.
pub(super) struct Presenter {
    app: Arc<App>,
    style: Option<Style>,
    qualifies_references: bool,
    shows_revisions: bool,
}

impl Presenter {
    pub fn new(app: &Arc<App>, params: &Params) -> Result<Self, ApiError> {
        let is = |name, word: &str| {
            params.text(name).is_some_and(|value| value.eq_ignore_ascii_case(word))
        };
        if is("format", "logical") || params.text("findTags").is_some() {
            return Err(ApiError::new(
                Code::InvalidSchema,
                "format=logical and findTags are not supported.",
            ));
        }
        let style = params.text("format").and_then(|style| style.parse().ok());
        Ok(Self {
            app: app.clone(),
            style,
            qualifies_references: is("referenceFormat", "qualified"),
            shows_revisions: params.flag("revisions"),
        })
    }

    pub fn version<'v>(
        &self,
        registry: &Registry,
        version: &'v Version,
    ) -> Result<SchemaResponse<'v>, Refusal> {
        let Version { subject, number, schema, deleted, written, revision, .. } = version;
        let mut references = Cow::from(&schema.content.references);
        if self.qualifies_references {
            references.to_mut().iter_mut().for_each(|reference| {
                reference.subject = reference.target(&schema.key.0).to_string()
            });
        }
        let text = self.app.node.caches().quoted(registry.source(schema), self.style);
        Ok(SchemaResponse {
            subject: Some(subject),
            version: Some(*number),
            id: Some(schema.id()),
            guid: schema.guid,
            schema_type: schema.content.format,
            references,
            metadata: schema.content.metadata.as_deref(),
            rule_set: schema.content.rule_set.as_deref(),
            schema: text.map_err(|fault| RegistryError::Unanalysable(schema.id(), fault))?,
            max_id: None,
            aliases: None,
            ts: Some(written.at.as_millisecond()),
            deleted: Some(*deleted),
            revision: revision.as_ref().filter(|_| self.shows_revisions),
        })
    }

    /// The schema's text alone, unquoted.
    pub fn bare_text(&self, registry: &Registry, version: &Version) -> Result<Response, Refusal> {
        let text = self.app.node.caches().text(registry.source(&version.schema), self.style);
        let text = text.map_err(|fault| RegistryError::Unanalysable(version.schema.id(), fault))?;
        Ok(json_text(StatusCode::OK, text.to_string()))
    }
}

/// Confluent sorts names as Java does, by UTF-16 code unit.
pub(super) fn in_java_order<'a>(subjects: impl Iterator<Item = &'a Subject>) -> Vec<&'a Subject> {
    let mut subjects: Vec<_> = subjects.collect();
    // The order of UTF-8 is quicker to find, and differs only past U+FFFF.
    match subjects.iter().all(|subject| subject.is_ascii()) {
        true => subjects.sort(),
        false => subjects.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16())),
    }
    subjects.dedup();
    subjects
}
