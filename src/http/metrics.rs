//! Prometheus metrics. A label's values are routes, statuses and declared names, never a caller's text.

use std::{
    fmt::{self, Write},
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use axum::{
    http::{Method, StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use eventry_core::{registry::Subject, validate::Outcome};
use prometheus_client::{
    encoding::{EncodeLabelSet, EncodeLabelValue, LabelValueEncoder, text::encode},
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use super::{ApiError, AppState, Code};
use crate::node::Trouble;

const BUCKETS: [f64; 12] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10.0];
const METHODS: [&str; 5] = ["GET", "POST", "PUT", "DELETE", "other"];

pub struct Metrics {
    registry: Registry,
    requests: Family<Answered, Counter>,
    durations: Family<Asked, Histogram, fn() -> Histogram>,
    verdicts: Family<Judged, Counter>,
    deprecated: Family<Versioned, Counter>,
    deliveries: Family<[(&'static str, &'static str); 1], Counter>,
    sequence: Gauge,
    sequence_age: Gauge<f64, AtomicU64>,
    database_up: Gauge,
    database_writable: Gauge,
    ready: Gauge,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Asked {
    route: Text,
    method: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    status: u16,
    #[prometheus(flatten)]
    asked: Asked,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Versioned {
    event_type: Option<Text>,
    version: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Judged {
    verdict: &'static str,
    #[prometheus(flatten)]
    of: Versioned,
}

/// A name as a label. It is shared, since every request needs some.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Text(Subject);

impl EncodeLabelValue for Text {
    fn encode(&self, encoder: &mut LabelValueEncoder) -> fmt::Result {
        encoder.write_str(&self.0)
    }
}

impl Default for Metrics {
    fn default() -> Self {
        let durations = Family::new_with_constructor((|| Histogram::new(BUCKETS)) as fn() -> _);
        let (requests, verdicts, deprecated, deliveries, sequence, sequence_age, database_up) =
            Default::default();
        let registry = Registry::with_prefix("eventry");
        let mut all = Self {
            registry,
            requests,
            durations,
            verdicts,
            deprecated,
            deliveries,
            sequence,
            sequence_age,
            database_up,
            database_writable: Gauge::default(),
            ready: Gauge::default(),
        };
        let registry = &mut all.registry;
        registry.register("http_requests", "Requests answered", all.requests.clone());
        registry.register(
            "http_request_duration_seconds",
            "Time to an answer",
            all.durations.clone(),
        );
        registry.register("verdicts", "Events and payloads validated", all.verdicts.clone());
        registry.register(
            "deprecated_events",
            "Events that a deprecation covers",
            all.deprecated.clone(),
        );
        registry.register(
            "deliveries",
            "Attempts to deliver a change event",
            all.deliveries.clone(),
        );
        registry.register(
            "sequence",
            "The last change that this node has seen",
            all.sequence.clone(),
        );
        registry.register(
            "sequence_age_seconds",
            "Time since the database confirmed it",
            all.sequence_age.clone(),
        );
        registry.register("database_up", "1 while the database answers", all.database_up.clone());
        registry.register(
            "database_writable",
            "0 while the database refuses writes",
            all.database_writable.clone(),
        );
        registry.register("ready", "1 while the node is in service", all.ready.clone());
        all
    }
}

/// One route's series, kept at hand since every request needs them.
pub(super) struct RouteMetrics {
    template: Text,
    by_method: [OnceLock<(Histogram, Counter)>; METHODS.len()],
}

impl RouteMetrics {
    pub fn new(template: &str) -> Self {
        Self { template: Text(Subject::named(template)), by_method: Default::default() }
    }
}

impl Metrics {
    pub(super) fn count_request(
        &self,
        route: &RouteMetrics,
        method: &Method,
        status: StatusCode,
        took: Duration,
    ) {
        let at = METHODS.iter().position(|known| known == method).unwrap_or(METHODS.len() - 1);
        let asked = || Asked { route: route.template.clone(), method: METHODS[at] };
        let counter =
            |status| self.requests.get_or_create_owned(&Answered { status, asked: asked() });
        let (durations, successes) = route.by_method[at]
            .get_or_init(|| (self.durations.get_or_create_owned(&asked()), counter(200)));
        durations.observe(took.as_secs_f64());
        match status {
            StatusCode::OK => successes.inc(),
            other => counter(other.as_u16()).inc(),
        };
    }

    pub(super) fn count_verdicts(&self, outcome: Outcome, count: u64) {
        let of = Versioned {
            event_type: outcome.event_type.map(Text),
            version: outcome.version.map(|it| it.0),
        };
        if outcome.deprecated {
            self.deprecated.get_or_create(&of).inc_by(count);
        }
        let verdict = if outcome.valid { "valid" } else { "invalid" };
        self.verdicts.get_or_create(&Judged { verdict, of }).inc_by(count);
    }
}

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "Health",
    responses((status = 200, description = "In the OpenMetrics text format", content_type = "application/openmetrics-text", body = String)))]
pub(super) async fn scrape(app: AppState) -> Result<impl IntoResponse, ApiError> {
    let turned_off = || ApiError::new(Code::NoSuchRoute, "Metrics are turned off (--no-metrics).");
    let (metrics, node) = (app.metrics.as_ref().ok_or_else(turned_off)?, &app.node);
    metrics.sequence.set(node.sequence());
    metrics.sequence_age.set(node.unconfirmed_for().as_secs_f64());
    metrics.database_up.set((!matches!(node.trouble(), Some(Trouble::Unreachable(_)))).into());
    metrics.database_writable.set(node.is_writable().into());
    metrics.ready.set(node.require_service().is_ok().into());
    for (outcome, count) in node.delivery_counts() {
        metrics
            .deliveries
            .get_or_create(&[("outcome", outcome)])
            .inner()
            .store(count, Ordering::Relaxed);
    }
    let mut text = String::new();
    encode(&mut text, &metrics.registry).expect("a string takes any text");
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
