use axum::{
    extract::Request,
    http::{HeaderMap, HeaderValue, header::CONTENT_TYPE},
    response::Response,
};
use eventry_core::{
    ReadError, Refusal, RequestFault,
    validate::{BatchFormat, BatchVerdict, BinaryEvent, Validator, Verdict},
};

use super::{
    examples,
    request::{is_json, is_unstated, json_body, require_json},
    verdict::{UncountedResponse, ValidateOptions, batch_reply, parse, reply},
};
use crate::{
    http::{
        ApiError, AppState,
        extract::{Path, Query, media_type, read_body, reserve_for_response},
    },
    node::{Input, Reply},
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
    let (size, media_type) = (body.len(), media_type(&parts.headers));
    let has_attributes = parts.headers.keys().any(|name| name.as_str().starts_with("ce-"));
    if has_attributes && !media_type.starts_with("application/cloudevents") {
        let headers = parts.headers;
        let size = size + headers.values().map(HeaderValue::len).sum::<usize>();
        return options
            .answer(&app, Input::Event(size), move |validator, _| {
                binary_reply(validator, &headers, &body)
            })
            .await;
    }
    require_json(&media_type)?;
    let answer = options.answer(&app, Input::Event(size), move |validator, _| {
        let event = parse(&body)?;
        Ok(reply(&validator?.event(event.root())?))
    });
    answer.await
}

fn binary_reply(
    validator: Result<Validator, Refusal>,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<Reply<UncountedResponse>, ReadError> {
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
        json if is_json(&media_type) => {
            binary.set_json_body(json).map_err(RequestFault::not_json)?
        }
        opaque => binary.set_opaque_body(opaque),
    }
    let structured = binary.structured(&[])?;
    let event = parse(&structured)?;
    Ok(reply(&validator?.binary_event(&binary, event.root())?))
}

/// Validate a batch of events
///
/// The body is a JSON array of events, or one event a line with the content type
/// `application/x-ndjson`. The events may be of different types.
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
    let (max_batch_events, max_event_bytes) =
        (app.limits.events_in_batch(), app.limits.event().into());
    // The body is dropped after this, which frees its buffer reservation for the answer.
    let answer = options.answer(&app, Input::Batch(body.len()), move |validator, _| {
        let events = format.split(&body, max_batch_events)?;
        Ok(batch_reply(validator?.batch(&events, max_event_bytes)?))
    });
    reserve_for_response(answer.await?, &app.limits).await
}

/// Validate a bare payload of an event type
#[utoipa::path(post, path = "/event-types/{type}/validate", tag = TAG,
    params(
        ("type" = String, Path, example = "com.acmeretail.price.changed"),
        ("version" = Option<u32>, Query, description = "The event version. The default is the lowest in the type's range."),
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
    let version = options.version;
    let answer = options.answer(&app, Input::Batch(body.len()), move |validator, _| {
        let payload = parse(&body)?;
        Ok(reply(&validator?.payload_of_type(payload.root(), &name, version)?))
    });
    answer.await
}
