//! Validation of a bare payload against any stored schema, in any format.

use std::sync::Arc;

use axum::{extract::Request, response::Response};
use eventry_core::{
    RequestFault,
    registry::{Registry, RegistryError, Requested, SchemaId, Version, Visibility},
    validate::{BarePayload, Verdict},
};
use eventry_schema::{Format, bom};

use super::{
    examples,
    request::is_json,
    verdict::{ValidateOptions, parse, reply},
};
use crate::{
    http::{
        ApiError, App, AppState,
        extract::{Path, Query, media_type, read_bytes},
    },
    node::Input,
};

const TAG: &str = "Validation";

/// Validate a bare payload against a subject's version
///
/// A body that is sent as JSON is read in the format's JSON encoding. With any other content type,
/// such as `application/octet-stream`, it is read in the binary encoding, with or without
/// Confluent's framing.
#[utoipa::path(post, path = "/subjects/{subject}/versions/{version}/validate", tag = TAG,
    params(
        ("subject" = String, Path, example = "com.acmeretail.price.changed"),
        ("version" = String, Path, example = "latest"),
        ("strict" = Option<bool>, Query),
        ("message" = Option<String>, Query, description = "The name of the payload's Protobuf message. The default is the schema's first."),
    ),
    request_body(content((Value = "application/json", example = json!(examples::payload())), ("application/octet-stream"))),
    responses(
        (status = 200, description = "Valid", body = Verdict),
        (status = 422, description = "Invalid", body = Verdict),
    ))]
pub(super) async fn validate_for_subject(
    app: AppState,
    Path((subject, version)): Path<(Requested, String)>,
    Query(options): Query<ValidateOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let selector = version.parse()?;
    validate(&app, options, request, move |registry| {
        registry.select_anywhere(&subject, selector, Visibility::Live)
    })
    .await
}

/// Validate a bare payload against a schema id
#[utoipa::path(post, path = "/schemas/{id}/validate", tag = TAG,
    params(
        ("id" = i32, Path, example = 3),
        ("subject" = Option<String>, Query, description = "The subject, or the context written as `:.context:`, in which to look for the id."),
        ("strict" = Option<bool>, Query),
        ("message" = Option<String>, Query, description = "The name of the payload's Protobuf message. The default is the schema's first."),
    ),
    request_body(content((Value = "application/json", example = json!(examples::payload())), ("application/octet-stream"))),
    responses(
        (status = 200, description = "Valid", body = Verdict),
        (status = 422, description = "Invalid", body = Verdict),
    ))]
pub(super) async fn validate_for_id(
    app: AppState,
    Path(id): Path<i32>,
    Query(options): Query<ValidateOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let hint = options.subject.clone();
    validate(&app, options, request, move |registry| {
        let holder = registry.holder(SchemaId(id), hint.as_ref())?;
        // Confluent's search goes on past a subject that lacks the id, to another subject's schema.
        match hint.as_ref().map(|hint| registry.resolve(hint)) {
            Some(wanted) if !["", holder.subject.name()].contains(&wanted.name()) => {
                Err(RegistryError::IdNotFound(id.to_string()))
            }
            _ => Ok(holder),
        }
    })
    .await
}

async fn validate(
    app: &Arc<App>,
    options: ValidateOptions,
    request: Request,
    find: impl Fn(&Registry) -> Result<&Arc<Version>, RegistryError> + Send + Sync + 'static,
) -> Result<Response, ApiError> {
    let (parts, body) = request.into_parts();
    let body = read_bytes(body, app.limits.event()).await?;
    let is_json = is_json(&media_type(&parts.headers));
    let names_message = options.message.is_some();
    let answer = options.answer(app, Input::Event(body.len()), move |validator, state| {
        let document = is_json.then(|| parse(bom::strip_bytes(&body))).transpose()?;
        let payload = document
            .as_ref()
            .map_or(BarePayload::Binary(&body), |json| BarePayload::Json(json.root()));
        let version = find(&state.registry)?;
        if names_message && version.schema.content.format != Format::Protobuf {
            let reason = "The query parameter `message` is only for a Protobuf schema.";
            return Err(RequestFault::InvalidParameter(reason.to_owned()).into());
        }
        Ok(reply(&validator?.payload(payload, version)?))
    });
    answer.await
}
