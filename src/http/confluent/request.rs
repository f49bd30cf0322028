use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_with::{DisplayFromStr, PickFirst, serde_as};
use utoipa::ToSchema;

use super::{media::require_json_body, params::Params};
use crate::{
    http::{ApiError, App, Code, Limits, extract::read_body},
    registry::{
        Registration, RegistryError, SchemaId, Subject, Submission, SubmittedReference,
        VersionSelector,
    },
    schema::Format,
};

/// A JSON object in the request's body.
pub(super) struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, ApiError> {
        let (parts, body) = request.into_parts();
        let body = read_body(&parts.headers, body, app.limits.quoted_schema()).await?;
        require_json_body(&parts.headers)?;
        let malformed = |fault| ApiError::new(Code::BadRequest, format!("Invalid body: {fault}."));
        match body.trim_ascii() {
            b"" | b"null" => Err(ApiError::new(Code::Unprocessable, "The request needs a body.")),
            [b'{', ..] => {
                serde_json::from_slice(&body).map(Self).map_err(|e| malformed(e.to_string()))
            }
            _ => Err(malformed("it is not a JSON object".to_owned())),
        }
    }
}

/// A schema to register, look up or check.
#[serde_as]
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(example = json!({
    "schemaType": "JSON",
    "schema": r#"{"type":"object","properties":{"sku":{"type":"string"}}}"#
}))]
pub(super) struct SchemaRequest {
    /// The schema's text.
    schema: Option<Arc<str>>,
    /// By default `AVRO`.
    schema_type: Option<String>,
    references: Option<Vec<ReferenceRequest>>,
    #[serde_as(as = "Option<PickFirst<(_, DisplayFromStr)>>")]
    id: Option<i32>,
    /// The number that the new version must get, or -1 to make the schema the latest.
    #[serde_as(as = "Option<PickFirst<(_, DisplayFromStr)>>")]
    version: Option<i32>,
    #[schema(ignore, value_type = Option<Object>)]
    metadata: Option<IgnoredAny>,
    #[schema(ignore, value_type = Option<Object>)]
    rule_set: Option<IgnoredAny>,
}

#[serde_as]
#[derive(Deserialize, ToSchema)]
struct ReferenceRequest {
    /// What a `$ref` calls the target.
    name: Option<String>,
    subject: Option<String>,
    /// -1 is the latest.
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
        if self.metadata.is_some() || self.rule_set.is_some() {
            let message = "This server does not support metadata or a ruleSet.";
            return Err(ApiError::new(Code::NotPermitted, message));
        }
        let format = match self.schema_type.as_deref().unwrap_or("AVRO").parse() {
            // Without a text there is nothing for the type to describe.
            Err(_) if text.trim().is_empty() => Format::Json,
            format => format.map_err(RegistryError::from)?,
        };
        let references = self.references.into_iter().flatten().map(ReferenceRequest::complete);
        let references = references.collect::<Option<_>>().ok_or_else(|| {
            RegistryError::invalid_schema("a reference needs a name, a subject and a version")
        })?;
        Ok(Submission { format, text, references, normalize: params.flag("normalize") })
    }

    pub fn into_registration(
        self,
        subject: Subject,
        params: &Params,
        limits: &Limits,
    ) -> Result<Registration, ApiError> {
        let id = self.id.filter(|id| *id >= 0).map(SchemaId);
        let version = self.version.filter(|version| *version != 0);
        let version = version.map(VersionSelector::try_from).transpose()?;
        Ok(Registration { subject, submission: self.into_submission(params, limits)?, id, version })
    }
}

impl ReferenceRequest {
    fn complete(self) -> Option<SubmittedReference> {
        let version = self.version?.try_into().ok()?;
        Some(SubmittedReference { name: self.name?, subject: self.subject?, version })
    }
}
