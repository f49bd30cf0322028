//! Reading the parts of a request, with failures as [`ApiError`]s.

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::FromRequestParts,
    http::{HeaderMap, header::CONTENT_TYPE, request::Parts},
    response::Response,
};
use eventry_schema::bom;
use http_body_util::BodyExt;
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned},
};
use tokio::{sync::OwnedSemaphorePermit, time::timeout};

use super::{
    ApiError, Code,
    limits::{Limits, SizeLimit},
};
use crate::node::NodeError;

/// A body up to this size needs no buffer reservation. A larger one reserves in steps of this size.
const RESERVATION_STEP: usize = 64 << 10;

/// The percent-decoded parameters of the path.
pub(super) struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(parameters)) => Ok(Self(parameters)),
            Err(rejection) => Err(ApiError::new(Code::BadRequest, rejection.body_text())),
        }
    }
}

/// The parameters of the query string.
pub(super) struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let parsed = serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs));
        parsed.map(Self).map_err(|error| {
            ApiError::new(Code::InvalidParameter, format!("Invalid query parameter {error}."))
        })
    }
}

/// A boolean as clients write it: Python sends `True`, and people leave the value out.
pub(super) fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match String::deserialize(deserializer)?.to_ascii_lowercase().as_str() {
        "true" | "1" | "" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(de::Error::custom("give true or false")),
    }
}

/// The `Content-Type` in lower case and without parameters, or nothing.
pub(super) fn media_type(headers: &HeaderMap) -> String {
    let header = headers.get(CONTENT_TYPE).map(|header| header.as_bytes()).unwrap_or_default();
    let essence = header.split(|byte| *byte == b';').next().unwrap_or_default();
    String::from_utf8_lossy(essence.trim_ascii()).to_ascii_lowercase()
}

/// Reads a whole body that should be text, and strips any byte order mark.
pub(super) async fn read_body(body: Body, limit: SizeLimit<'_>) -> Result<Bytes, ApiError> {
    read_bytes(body, limit).await.map(|text| text.slice_ref(bom::strip_bytes(&text)))
}

pub(super) async fn read_bytes(mut body: Body, limit: SizeLimit<'_>) -> Result<Bytes, ApiError> {
    let too_large = || ApiError::new(Code::TooLarge, format!("The body is over {limit}."));
    if body.size_hint().lower() > limit.bytes as u64 {
        return Err(too_large());
    }
    let collected = timeout(limit.limits.client_timeout(), collect(&mut body, limit)).await;
    let message = "The body took too long to arrive (--client-timeout-seconds).";
    collected.map_err(|_| ApiError::new(Code::TooSlow, message))??.ok_or_else(too_large)
}

/// A large body, which keeps its share of `--max-buffered-bytes` for as long as it lives.
#[derive(Default)]
struct Buffered<B> {
    bytes: B,
    permits: Vec<OwnedSemaphorePermit>,
}

impl<B: AsRef<[u8]>> AsRef<[u8]> for Buffered<B> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

/// Counts a large response against `--max-buffered-bytes` until it is sent. Unread responses would
/// otherwise pile up without bound.
pub(super) async fn reserve_for_response(
    answer: Response,
    limits: &Limits,
) -> Result<Response, ApiError> {
    let length = answer.body().size_hint().lower() as usize;
    if length <= RESERVATION_STEP {
        return Ok(answer);
    }
    let permits = vec![limits.reserve_buffer(length)?];
    let (parts, body) = answer.into_parts();
    let bytes = body.collect().await.map_err(NodeError::internal)?.to_bytes();
    Ok(Response::from_parts(parts, Bytes::from_owner(Buffered { bytes, permits }).into()))
}

/// Returns `None` if the body is over the limit. Small bodies reserve nothing, so large ones cannot
/// crowd them out.
async fn collect(body: &mut Body, limit: SizeLimit<'_>) -> Result<Option<Bytes>, ApiError> {
    let mut buffered = Buffered::<Vec<u8>>::default();
    while let Some(frame) = body.frame().await {
        let frame =
            frame.map_err(|_| ApiError::new(Code::BadRequest, "The body was cut short."))?;
        let Ok(part) = frame.into_data() else { continue };
        let length = buffered.bytes.len() + part.len();
        if length > limit.bytes {
            return Ok(None);
        }
        if length <= RESERVATION_STEP && length == part.len() && body.is_end_stream() {
            return Ok(Some(part));
        }
        while (buffered.permits.len() + 1) * RESERVATION_STEP < length {
            buffered.permits.push(limit.limits.reserve_buffer(RESERVATION_STEP)?);
        }
        if buffered.bytes.capacity() < length {
            // The buffer grows quickly, but never far past what has arrived: the length may be a
            // lie.
            let announced = length.saturating_add(body.size_hint().lower() as usize);
            buffered.bytes.reserve(announced.min(8 * length) - buffered.bytes.len());
        }
        buffered.bytes.extend_from_slice(&part);
    }
    Ok(Some(Bytes::from_owner(buffered)))
}
