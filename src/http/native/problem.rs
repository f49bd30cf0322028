use axum::{
    http::{HeaderValue, StatusCode, header::CONTENT_TYPE},
    response::Response,
};
use eventry_core::{Refusal, decide::Plan};
use eventry_schema::Finding;
use serde::Serialize;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::http::{ApiError, Code, json::Json};

pub const PROBLEM_JSON: &str = "application/problem+json";

/// An RFC 9457 problem document.
#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct Problem<'a> {
    #[schema(example = "about:blank")]
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// A stable name for the kind of error, for programs to match on.
    #[schema(example = "incompatible")]
    code: &'static str,
    /// What went wrong, and what to do about it.
    detail: &'a str,
    /// Each reason why a schema or an envelope is refused.
    findings: Option<&'a [Finding]>,
    /// The consumers that would stop getting events if the change were made.
    consumers: Option<&'a [String]>,
    /// The `changes`, `problems` and `absent` items of a refused apply.
    #[serde(flatten)]
    #[schema(ignore)]
    plan: Option<&'a Plan>,
}

pub fn problem_response(error: &ApiError) -> Response {
    // Confluent's 422 for something in use is a conflict in this API's terms.
    let status = if error.code == Code::InUse { StatusCode::CONFLICT } else { error.code.status() };
    let (findings, consumers) = match error.refusal.as_deref() {
        Some(Refusal::Incompatible(judgement)) => (judgement.findings(), None),
        Some(Refusal::StopsEvents { findings, consumers, .. }) => {
            (&findings[..], Some(&consumers[..]))
        }
        _ => (&[][..], None),
    };
    let problem = Problem {
        r#type: "about:blank",
        title: status.canonical_reason().unwrap_or_default(),
        status: status.as_u16(),
        code: error.code.into(),
        detail: &error.message,
        findings: Some(findings).filter(|findings| !findings.is_empty()),
        consumers,
        plan: match error.refusal.as_deref() {
            Some(Refusal::Blocked(plan)) => Some(plan),
            _ => None,
        },
    };
    let mut response = Json(problem).with_status(status);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(PROBLEM_JSON));
    response
}
