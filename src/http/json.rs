use axum::{
    body::Body,
    http::{HeaderValue, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use serde::Serialize;

/// A JSON response body.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> Json<T> {
    pub fn with_status(self, status: StatusCode) -> Response {
        // Room for the usual answer, so that the buffer is allocated once.
        let mut text = Vec::with_capacity(4096);
        serde_json::to_writer(&mut text, &self.0).expect("the response types have string keys");
        json_text(status, text)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        self.with_status(StatusCode::OK)
    }
}

/// A response whose body is JSON already.
pub(super) fn json_text(status: StatusCode, text: impl Into<Body>) -> Response {
    let mut response = Response::new(text.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
