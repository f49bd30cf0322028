//! What happens around every request. It is one function and no stack of layers, because each
//! layer would cost every request an allocation or two.

use std::{convert::Infallible, panic::AssertUnwindSafe, sync::Arc};

use axum::{
    Router,
    extract::Request,
    http::{
        HeaderMap, HeaderName, HeaderValue, Uri,
        header::{ALLOW, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};
use futures_util::FutureExt;
use tower::ServiceExt;
use uuid::Uuid;

use super::{ApiError, App, Area, Code, confluent, native};
use crate::node::NodeError;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const DEGRADED: HeaderName = HeaderName::from_static("eventry-degraded");

pub(super) struct Gate {
    pub app: Arc<App>,
    pub router: Router,
}

impl Gate {
    pub async fn pass(self: Arc<Self>, mut request: Request) -> Result<Response, Infallible> {
        let area = Area::of(request.uri().path());
        let request_id = request_id(request.headers());
        let media_type = (area == Area::Confluent).then(|| confluent::negotiate(request.headers()));

        let admitted = self.admit(&mut request, area);
        let mut response = match admitted.and(media_type.clone().transpose()) {
            Ok(_) => self.route(request).await,
            Err(error) => error.into_response(),
        };
        if let Some(error) = ApiError::take_from(&mut response) {
            let mut worded = match area {
                Area::Confluent => confluent::error_response(&error),
                Area::Native | Area::Open => native::problem_response(&error),
            };
            worded.headers_mut().extend(error.headers());
            worded.headers_mut().extend(response.headers_mut().remove(ALLOW).map(|v| (ALLOW, v)));
            response = worded;
        }

        let headers = response.headers_mut();
        if let Some(Ok(media_type)) = media_type {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        }
        headers.insert(REQUEST_ID, request_id);
        if self.app.node.is_degraded() {
            headers.insert(DEGRADED, HeaderValue::from_static("true"));
        }
        Ok(response)
    }

    fn admit(&self, request: &mut Request, area: Area) -> Result<(), ApiError> {
        if area == Area::Open {
            return Ok(());
        }
        self.app.access.authenticate(request.headers())?;
        let path = request.uri().path();
        if path.contains("//") {
            return Err(ApiError::new(Code::BadRequest, "The path has an empty segment."));
        }
        if let Some(uri) = without_trailing_slash(request.uri()) {
            *request.uri_mut() = uri;
        }
        if let Some(uri) = confluent::without_context_prefix(request.uri())? {
            *request.uri_mut() = uri;
        }
        Ok(())
    }

    async fn route(&self, request: Request) -> Response {
        match AssertUnwindSafe(self.router.clone().oneshot(request)).catch_unwind().await {
            Ok(Ok(response)) => response,
            Err(_) => ApiError::from(NodeError::internal("a handler panicked")).into_response(),
        }
    }
}

/// Confluent's Java client ends some paths with a slash.
fn without_trailing_slash(uri: &Uri) -> Option<Uri> {
    let path = uri.path().strip_suffix('/').filter(|path| !path.is_empty())?;
    format!("{path}?{}", uri.query().unwrap_or_default()).parse().ok()
}

/// The caller's id if it sent exactly one, and otherwise a fresh one.
fn request_id(headers: &HeaderMap) -> HeaderValue {
    let mut sent = headers.get_all(REQUEST_ID).iter();
    match (sent.next(), sent.next()) {
        (Some(id), None) if !id.is_empty() => id.clone(),
        _ => HeaderValue::from_str(Uuid::new_v4().hyphenated().encode_lower(&mut [0; 36]))
            .expect("a UUID is ASCII"),
    }
}
