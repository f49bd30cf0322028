use axum::response::Response;
use eventry_core::Refusal;
use serde::Serialize;
use utoipa::ToSchema;

use super::compatibility::messages;
use crate::http::{ApiError, json::Json};

/// An error of Confluent's API. It has only these two fields, because older clients fail on any
/// other.
#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    /// Confluent's code for the error. Its first three digits are the HTTP status.
    #[schema(example = 40401)]
    error_code: u16,
    message: String,
}

pub fn error_response(error: &ApiError) -> Response {
    let message = match error.refusal.as_deref() {
        // Some tools look for the words "incompatible with an earlier schema".
        Some(Refusal::Incompatible(judgement)) if !judgement.is_uncomparable() => format!(
            "Schema being registered is incompatible with an earlier schema for subject \"{}\", \
             details: [{}]",
            judgement.subject,
            messages(judgement).join(", ")
        ),
        _ => error.message.clone(),
    };
    Json(ErrorBody { error_code: error.code.number(), message }).with_status(error.code.status())
}
