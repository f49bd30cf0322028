use axum::{body::Bytes, extract::Request};
use eventry_core::{
    Refusal, RequestFault,
    definition::{Definition, refuse_repeated_fields},
};
use eventry_schema::json::rounded_literal;
use serde_json::Value;

use crate::http::{
    ApiError, App, Code,
    extract::{media_type, read_body},
    limits::SizeLimit,
};

/// No type, and the one that curl sends unasked, count as JSON.
pub(super) fn is_unstated(media_type: &str) -> bool {
    matches!(media_type, "" | "application/x-www-form-urlencoded")
}

pub(super) fn is_json(media_type: &str) -> bool {
    is_unstated(media_type) || media_type.ends_with("/json") || media_type.ends_with("+json")
}

pub(super) fn require_json(media_type: &str) -> Result<(), ApiError> {
    if is_json(media_type) {
        return Ok(());
    }
    let message = format!("Send the body as application/json, not as {media_type}.");
    Err(ApiError::new(Code::UnsupportedMediaType, message))
}

pub(super) fn not_json(fault: impl std::fmt::Display) -> ApiError {
    RequestFault::not_json(fault).into()
}

/// A body that claims to be JSON, not yet parsed.
pub(super) async fn json_body(request: Request, limit: SizeLimit<'_>) -> Result<Bytes, ApiError> {
    let (parts, body) = request.into_parts();
    let body = read_body(body, limit).await?;
    require_json(&media_type(&parts.headers))?;
    Ok(body)
}

/// A body as a JSON value that holds all that was sent.
pub(super) async fn document(app: &App, request: Request) -> Result<Value, ApiError> {
    let body = json_body(request, app.limits.schema()).await?;
    let decoded = app.node.decode(body, |body| {
        let document = serde_json::from_slice(body).map_err(not_json)?;
        refuse_repeated_fields(body)?;
        refuse_rounded_numbers(body)?;
        Ok(document)
    });
    decoded.await?
}

pub(super) async fn definition<T: Definition>(
    app: &App,
    name: &str,
    request: Request,
) -> Result<T, ApiError> {
    Ok(T::named(name, document(app, request).await?)?)
}

pub(super) fn refuse_rounded_numbers(body: &[u8]) -> Result<(), Refusal> {
    match rounded_literal(&String::from_utf8_lossy(body)) {
        Some(number) => {
            Err(Refusal::InvalidDefinition(format!("the number {number} would be rounded")))
        }
        None => Ok(()),
    }
}
