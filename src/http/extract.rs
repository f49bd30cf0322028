//! Reading the parts of a request, with failures as [`ApiError`]s.

use std::time::Duration;

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::FromRequestParts,
    http::{
        HeaderMap,
        header::{CONTENT_TYPE, EXPECT},
        request::Parts,
    },
};
use bytes::Buf;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use super::{ApiError, Code, limits::SizeLimit};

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

/// The `Content-Type` in lower case and without parameters, or nothing.
pub(super) fn media_type(headers: &HeaderMap) -> String {
    let header = headers.get(CONTENT_TYPE).map(|header| header.as_bytes()).unwrap_or_default();
    let essence = header.split(|byte| *byte == b';').next().unwrap_or_default();
    String::from_utf8_lossy(essence.trim_ascii()).to_ascii_lowercase()
}

/// The whole body, as text to be.
pub(super) async fn read_body(
    headers: &HeaderMap,
    body: Body,
    limit: SizeLimit,
) -> Result<Bytes, ApiError> {
    read_bytes(headers, body, limit).await.map(without_bom)
}

/// A file may start with a byte order mark.
pub(super) fn without_bom(mut text: Bytes) -> Bytes {
    const BOM: &[u8] = "\u{feff}".as_bytes();
    text.advance(if text.starts_with(BOM) { BOM.len() } else { 0 });
    text
}

pub(super) async fn read_bytes(
    headers: &HeaderMap,
    mut body: Body,
    limit: SizeLimit,
) -> Result<Bytes, ApiError> {
    let declared_too_large = body.size_hint().lower() > limit.bytes as u64;
    if !declared_too_large {
        match Limited::new(&mut body, limit.bytes).collect().await {
            Ok(collected) => return Ok(collected.to_bytes()),
            Err(error) if error.is::<LengthLimitError>() => {}
            Err(_) => return Err(ApiError::new(Code::BadRequest, "The body was cut short.")),
        }
    }
    // A client that is still sending would see a reset connection and not the answer.
    if !(declared_too_large && headers.contains_key(EXPECT)) {
        let discard = async { while let Some(Ok(_)) = body.frame().await {} };
        tokio::time::timeout(Duration::from_secs(1), discard).await.ok();
    }
    Err(ApiError::new(Code::TooLarge, format!("The body is over {limit}.")))
}
