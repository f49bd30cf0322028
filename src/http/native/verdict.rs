//! Between a validation request and the catalog's [`Validator`]: its options in, its verdict out.

use std::sync::Arc;

use axum::{
    http::{HeaderName, HeaderValue, StatusCode},
    response::Response,
};
use eventry_core::{
    ReadError, Refusal, RequestFault, State,
    events::{Deprecation, EventVersion},
    registry::Requested,
    validate::{BatchVerdict, Generators, Options, Outcome, Validator, Verdict},
};
use eventry_schema::json::Document;
use jiff::{Timestamp, fmt::rfc2822::DateTimePrinter, tz::Offset};
use serde::Deserialize;
use utoipa::IntoParams;
use uuid::Uuid;

use crate::{
    http::{ApiError, App, extract::flag, json::Json},
    node::{Attempt, Input, Reply},
};

/// The options of all the validation routes. The gate lets through only a route's own.
#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(super) struct ValidateOptions {
    /// Find the event's type at this envelope's type pointer, and not at `/type`.
    envelope: Option<String>,
    /// Refuse payload fields that the schema does not declare.
    #[serde(deserialize_with = "flag")]
    strict: bool,
    /// Return a valid event ready to publish, with its exchange and routing key.
    #[serde(deserialize_with = "flag")]
    normalize: bool,
    /// The event version to validate a bare payload against.
    #[param(ignore)]
    pub version: Option<EventVersion>,
    #[param(ignore)]
    pub message: Option<String>,
    #[param(ignore)]
    pub subject: Option<Requested>,
}

impl ValidateOptions {
    /// Answers with the verdict that `judge` gives. `judge` also parses the body, so that a large
    /// one moves to another thread only once. It parses first, so that a body that is not JSON is
    /// refused as such, whatever the options name.
    pub async fn answer(
        self,
        app: &Arc<App>,
        input: Input,
        judge: impl Fn(
            Result<Validator, Refusal>,
            &State,
        ) -> Result<Reply<UncountedResponse>, ReadError>
        + Send
        + Sync
        + 'static,
    ) -> Result<Response, ApiError> {
        let shared = app.clone();
        let answer = move |state: &State, attempt: &Attempt| {
            judge(self.validator(&shared, state, attempt), state)
        };
        Ok(app.node.validate(input, answer).await?.counted(app))
    }

    fn validator<'a>(
        &'a self,
        app: &App,
        state: &'a State,
        attempt: &'a Attempt,
    ) -> Result<Validator<'a>, Refusal> {
        let envelope = self.envelope.as_deref().filter(|name| !name.is_empty());
        let envelope = envelope.map(|name| state.catalog.require_envelope(name)).transpose()?;
        let options = Options {
            envelope: envelope.map(|envelope| &**envelope),
            strict: self.strict,
            message: self.message.as_deref(),
            normalize: self
                .normalize
                .then(|| Generators { now: Timestamp::now(), uuid: Uuid::new_v4 }),
            max_errors: app.limits.max_errors,
        };
        Ok(Validator::new(state, attempt, options).within(attempt.allowance()))
    }
}

/// A response whose verdicts are not yet in the metrics, since the validation may be run twice.
pub(super) struct UncountedResponse {
    response: Response,
    outcomes: Vec<(Outcome, u64)>,
}

impl UncountedResponse {
    fn counted(self, app: &App) -> Response {
        if let Some(metrics) = &app.metrics {
            for (outcome, count) in self.outcomes {
                metrics.count_verdicts(outcome, count);
            }
        }
        self.response
    }
}

pub(super) fn parse(body: &[u8]) -> Result<Document<'_>, RequestFault> {
    Document::parse(body).map_err(RequestFault::not_json)
}

/// An event may be invalid only because this node has not yet seen its type or its schema.
pub(super) fn reply(verdict: &Verdict) -> Reply<UncountedResponse> {
    let mut response = Json(verdict).with_status(status(verdict.valid));
    response.headers_mut().extend(verdict.deprecation.into_iter().flat_map(deprecation_headers));
    Reply::final_if(
        verdict.valid,
        UncountedResponse { response, outcomes: vec![(verdict.outcome(), 1)] },
    )
}

pub(super) fn batch_reply(verdict: BatchVerdict) -> Reply<UncountedResponse> {
    let response = Json(&verdict).with_status(status(verdict.valid));
    Reply::final_if(
        verdict.valid,
        UncountedResponse { response, outcomes: Vec::from_iter(verdict.outcomes) },
    )
}

/// An invalid event is an error status, so that a caller who reads only the status is safe.
fn status(valid: bool) -> StatusCode {
    if valid { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY }
}

/// The `Deprecation` header of RFC 9745 and the `Sunset` header of RFC 8594.
fn deprecation_headers(
    deprecation: &Deprecation,
) -> impl Iterator<Item = (HeaderName, HeaderValue)> {
    let since = deprecation.announced_at.map(|time| format!("@{}", time.as_second()));
    let sunset = deprecation.sunset.and_then(|day| {
        let midnight = Offset::UTC.to_timestamp(day.into()).ok()?;
        DateTimePrinter::new().timestamp_to_rfc9110_string(&midnight).ok()
    });
    [("deprecation", since), ("sunset", sunset)]
        .into_iter()
        .filter_map(|(name, value)| Some((HeaderName::from_static(name), value?.try_into().ok()?)))
}
