use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use eventry_core::registry::{
    Guid, Metadata, Registration, RegistryError, RuleSet, SchemaId, Submission, SubmittedReference,
    Tagging, VersionSelector,
};
use eventry_schema::{Format, Origin, SchemaTags};
use serde::{Deserialize, de::DeserializeOwned};
use serde_with::{DisplayFromStr, PickFirst, serde_as};
use utoipa::ToSchema;

use super::{media::require_json_body, params::Params};
use crate::http::{ApiError, App, Code, Limits, extract::read_body};

/// A JSON object in the request's body.
pub(super) struct Body<T>(pub T);

impl<T: DeserializeOwned + Send + 'static> FromRequest<Arc<App>> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, ApiError> {
        let (parts, body) = request.into_parts();
        let body = read_body(body, app.limits.quoted_schema()).await?;
        require_json_body(&parts.headers)?;
        app.node.decode(body, decode).await?.map(Self)
    }
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let malformed = |fault| ApiError::new(Code::BadRequest, format!("Invalid body: {fault}."));
    match body.trim_ascii() {
        b"" | b"null" => Err(ApiError::new(Code::Unprocessable, "The request needs a body.")),
        [b'{', ..] => serde_json::from_slice(body).map_err(|error| malformed(error.to_string())),
        _ => Err(malformed("it is not a JSON object".to_owned())),
    }
}

/// A schema to register, look up or check.
#[serde_as]
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(example = json!({
    "schemaType": "JSON",
    "schema": r#"{"type":"object","properties":{"sku":{"type":"string"}}}"#,
    "metadata": {"properties": {"owner": "checkout"}}
}))]
pub(super) struct SchemaRequest {
    /// The schema's text.
    schema: Option<Arc<str>>,
    /// The schema's format: `AVRO`, which is the default, `JSON` or `PROTOBUF`.
    schema_type: Option<String>,
    references: Option<Vec<ReferenceRequest>>,
    #[serde_as(as = "Option<PickFirst<(_, DisplayFromStr)>>")]
    id: Option<i32>,
    /// The number that the new version must get, or -1 to make the schema the latest.
    #[serde_as(as = "Option<PickFirst<(_, DisplayFromStr)>>")]
    version: Option<i32>,
    /// In `IMPORT` mode, the guid that the schema has in the source registry.
    guid: Option<Guid>,
    /// In `IMPORT` mode, the revision number that the schema has in the source Eventry.
    #[schema(value_type = Option<String>)]
    revision: Option<semver::Version>,
    /// In `IMPORT` mode, the origin that the version has in the source Eventry. It is `imported`
    /// if it is left out.
    origin: Option<Origin>,
    /// The schema's metadata. If it is left out, the latest version's is kept. Send `{}` for none.
    metadata: Option<Metadata>,
    rule_set: Option<RuleSet>,
    /// Inline tags that a registration adds to the schema.
    schema_tags_to_add: Option<Vec<SchemaTags>>,
    /// Inline tags that a registration removes from the schema.
    schema_tags_to_remove: Option<Vec<SchemaTags>>,
    /// Whether a registration carries the latest version's inline tags over to the new schema.
    propagate_schema_tags: Option<bool>,
}

#[serde_as]
#[derive(Deserialize, ToSchema)]
struct ReferenceRequest {
    /// The name by which the schema refers to the target, such as a `$ref` or an import path.
    name: Option<String>,
    subject: Option<String>,
    /// The version of the subject that is referred to, or -1 for its latest.
    #[serde_as(as = "Option<PickFirst<(_, DisplayFromStr)>>")]
    version: Option<i32>,
}

impl SchemaRequest {
    pub fn into_submission(self, params: &Params, limits: &Limits) -> Result<Submission, ApiError> {
        let text = self.schema.unwrap_or_default();
        if text.len() > limits.max_schema_bytes {
            let message = format!("The schema is over {}.", limits.schema());
            return Err(ApiError::new(Code::SchemaTooLarge, message));
        }
        let format = self
            .schema_type
            .as_deref()
            .map_or(Ok(Format::Avro), str::parse)
            .map_err(RegistryError::from)?;
        let references = self.references.into_iter().flatten().map(ReferenceRequest::complete);
        let references = references.collect::<Option<_>>().ok_or_else(|| {
            RegistryError::invalid_schema("a reference needs a name, a subject and a version")
        })?;
        let (metadata, rule_set) = (self.metadata, self.rule_set);
        Ok(Submission {
            format,
            text,
            references,
            metadata,
            rule_set,
            normalize: params.flag("normalize"),
            via_confluent_api: true,
        })
    }

    pub fn into_registration(
        mut self,
        params: &Params,
        limits: &Limits,
    ) -> Result<Registration, ApiError> {
        let (id, guid) = (self.id.filter(|id| *id >= 0).map(SchemaId), self.guid);
        // An imported rule set may be older than these checks, and is a part of its schema's guid.
        self.rule_set.iter().filter(|_| id.is_none()).try_for_each(RuleSet::check)?;
        let add = self.schema_tags_to_add.take().unwrap_or_default();
        let remove = self.schema_tags_to_remove.take().unwrap_or_default();
        let edits_tags = !add.is_empty() || !remove.is_empty();
        let (propagate, max_bytes) =
            (self.propagate_schema_tags == Some(true), limits.max_schema_bytes);
        let tagging =
            (edits_tags || propagate).then_some(Tagging { add, remove, propagate, max_bytes });
        // As in Confluent, a schema whose tags are edited becomes the latest.
        let version = self.version.or(edits_tags.then_some(-1)).filter(|version| *version != 0);
        let version = version.map(VersionSelector::try_from).transpose()?;
        let (revision, origin) = (self.revision.clone(), self.origin);
        let submission = self.into_submission(params, limits)?;
        Ok(Registration { submission, id, guid, revision, origin, version, tagging })
    }
}

impl ReferenceRequest {
    fn complete(self) -> Option<SubmittedReference> {
        let version = self.version?.try_into().ok()?;
        Some(SubmittedReference { name: self.name?, subject: self.subject?, version })
    }
}
