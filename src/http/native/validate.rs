use axum::{
    extract::Request,
    http::{HeaderMap, header::CONTENT_TYPE},
    response::Response,
};

use super::{
    examples,
    request::{is_json, is_unstated, json_body, not_json, require_json},
    verdict::{ValidateOptions, batch_reply, reply},
};
use crate::{
    catalog::validate::{BatchError, BatchFormat, BatchVerdict, BinaryEvent, Verdict},
    http::{
        ApiError, App, AppState, Code,
        extract::{Path, Query, hold_answer, media_type, read_body},
    },
    schema::json::Document,
};

const TAG: &str = "Validation";

/// Validate an event
///
/// The body is the whole event. With `ce-` headers (CloudEvents' binary mode) it is the payload,
/// and paths in the verdict are those of the structured form.
#[utoipa::path(post, path = "/validate", tag = TAG,
    params(ValidateOptions),
    request_body(content = Value, example = json!(examples::event())),
    responses(
        (status = 200, description = "Valid", body = Verdict),
        (status = 422, description = "Invalid", body = Verdict),
    ))]
pub(super) async fn validate_event(
    app: AppState,
    Query(options): Query<ValidateOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let (parts, body) = request.into_parts();
    let body = read_body(body, app.limits.event()).await?;
    let media_type = media_type(&parts.headers);
    let has_attributes = parts.headers.keys().any(|name| name.as_str().starts_with("ce-"));
    if has_attributes && !media_type.starts_with("application/cloudevents") {
        return validate_binary(&app, &options, &parts.headers, &body).await;
    }
    require_json(&media_type)?;
    let event = parse(&app, &body).await?;
    let answer = app.node.recall(body.len(), |state| {
        Ok(reply(&options.validator(&app, state)?.event(event.root())?))
    });
    Ok(answer.await?.counted(&app))
}

async fn validate_binary(
    app: &App,
    options: &ValidateOptions,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<Response, ApiError> {
    let mut binary = BinaryEvent::default();
    for (name, value) in headers {
        if let Some(attribute) = name.as_str().strip_prefix("ce-") {
            binary.add_header(attribute, value.as_bytes());
        }
    }
    let media_type = media_type(headers);
    // A charset means nothing for JSON, and an envelope may ask for the plain type.
    binary.set_content_type(&match headers.get(CONTENT_TYPE) {
        Some(sent) if !is_json(&media_type) => String::from_utf8_lossy(sent.as_bytes()),
        _ if is_unstated(&media_type) => "application/json".into(),
        _ => media_type.as_str().into(),
    });
    match body {
        [] => {}
        json if is_json(&media_type) => binary.set_json_body(json).map_err(not_json)?,
        opaque => binary.set_opaque_body(opaque),
    }
    let structured = serde_json::to_vec(&binary).map_err(not_json)?;
    let event = parse(app, &structured).await?;
    let answer = app.node.recall(structured.len(), |state| {
        Ok(reply(&options.validator(app, state)?.binary_event(&binary, event.root())?))
    });
    Ok(answer.await?.counted(app))
}

/// Validate a batch of events
///
/// A JSON array, or one event a line as `application/x-ndjson`. Types may be mixed.
#[utoipa::path(post, path = "/validate/batch", tag = TAG,
    params(ValidateOptions),
    request_body(content(
        (Vec<Value> = "application/json", example = json!([examples::event()])),
        (String = "application/x-ndjson", example = json!(examples::event().to_string())),
    )),
    responses(
        (status = 200, description = "All are valid", body = BatchVerdict),
        (status = 422, description = "At least one is invalid", body = BatchVerdict),
    ))]
pub(super) async fn validate_batch(
    app: AppState,
    Query(options): Query<ValidateOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let (parts, body) = request.into_parts();
    let body = read_body(body, app.limits.batch()).await?;
    let format = match media_type(&parts.headers).as_str() {
        "application/x-ndjson" | "application/ndjson" | "application/jsonl" => BatchFormat::Lines,
        other => require_json(other).map(|()| BatchFormat::Array)?,
    };
    let events = app.node.work(body.len(), || format.split(&body, app.limits.max_batch_events));
    let events = events.await?.map_err(|error| match error {
        BatchError::NotAnArray(_) => ApiError::new(Code::InvalidJson, error.to_string()),
        BatchError::TooManyEvents(_) => ApiError::new(Code::TooLarge, error.to_string()),
    })?;
    let answer = app.node.recall(body.len(), |state| {
        let validator = options.validator(&app, state)?;
        Ok(batch_reply(validator.batch(&events, app.limits.max_event_bytes)?))
    });
    let answer = answer.await?.counted(&app);
    // The answer may need the room that the request holds.
    drop(body);
    hold_answer(answer, &app.limits).await
}

/// Validate a bare payload of an event type
#[utoipa::path(post, path = "/event-types/{type}/validate", tag = TAG,
    params(
        ("type" = String, Path, example = "com.acmeretail.price.changed"),
        ("version" = Option<u32>, Query, description = "By default, the lowest in the range."),
        ("strict" = Option<bool>, Query),
    ),
    request_body(content = Value, example = json!(examples::payload())),
    responses(
        (status = 200, description = "Valid", body = Verdict),
        (status = 422, description = "Invalid", body = Verdict),
    ))]
pub(super) async fn validate_for_type(
    app: AppState,
    Path(name): Path<String>,
    Query(options): Query<ValidateOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let body = json_body(request, app.limits.event()).await?;
    let payload = parse(&app, &body).await?;
    let answer = app.node.recall(body.len(), |state| {
        Ok(reply(&options.validator(&app, state)?.payload_of_type(
            payload.root(),
            &name,
            options.version,
        )?))
    });
    Ok(answer.await?.counted(&app))
}

pub(super) async fn parse<'b>(app: &App, body: &'b [u8]) -> Result<Document<'b>, ApiError> {
    app.node.work(body.len(), || Document::parse(body)).await?.map_err(not_json)
}
