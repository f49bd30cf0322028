use axum::response::Response;
use eventry_core::Refusal;
use serde::Serialize;
use utoipa::ToSchema;

use super::compatibility::messages;
use crate::http::{ApiError, json::Json};

/// Exactly these two fields: older clients fail on any other.
#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    /// It starts with the HTTP status.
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
