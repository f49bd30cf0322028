use axum::{http::StatusCode, response::Response};
use eventry_core::decide::Saved;
use eventry_schema::Warning;
use serde::Serialize;

use crate::http::json::Json;

/// 201 or 200, with the definition as a GET would give it and any warnings beside its fields.
pub(super) fn saved_response<T: Serialize>(saved: &Saved<T>) -> Response {
    #[derive(Serialize)]
    struct Body<'a, T> {
        #[serde(flatten)]
        item: &'a T,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        warnings: &'a [Warning],
    }
    Json(Body { item: &*saved.item, warnings: &saved.warnings }).with_status(status(saved.created))
}

pub(super) fn status(created: bool) -> StatusCode {
    if created { StatusCode::CREATED } else { StatusCode::OK }
}
