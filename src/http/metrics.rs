//! Prometheus metrics. A label's values are routes, statuses and declared names, never a caller's text.

use std::{
    fmt::{self, Write},
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use axum::http::{Method, StatusCode};
use eventry_core::{registry::Subject, validate::Outcome};
use prometheus_client::{
    encoding::{EncodeLabelSet, EncodeLabelValue, LabelValueEncoder, text::encode},
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use crate::node::{Node, Trouble};

const BUCKETS: [f64; 12] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10.0];
const METHODS: [&str; 5] = ["GET", "POST", "PUT", "DELETE", "other"];

pub struct Metrics {
    registry: Registry,
    requests: Family<ResponseLabels, Counter>,
    durations: Family<RouteLabels, Histogram, fn() -> Histogram>,
    verdicts: Family<VerdictLabels, Counter>,
    deprecated: Family<EventLabels, Counter>,
    deliveries: Family<[(&'static str, &'static str); 1], Counter>,
    sequence: Gauge,
    sequence_age: Gauge<f64, AtomicU64>,
    database_up: Gauge,
    database_writable: Gauge,
    ready: Gauge,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RouteLabels {
    route: Label,
    method: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct ResponseLabels {
    status: u16,
    #[prometheus(flatten)]
    route_labels: RouteLabels,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct EventLabels {
    event_type: Option<Label>,
    version: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct VerdictLabels {
    verdict: &'static str,
    #[prometheus(flatten)]
    event: EventLabels,
}

/// A label's value. Cloning it is cheap, which matters because every request needs some.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Label(Subject);

impl EncodeLabelValue for Label {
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
        let mut metrics = Self {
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
        let registry = &mut metrics.registry;
        registry.register("http_requests", "Requests answered", metrics.requests.clone());
        registry.register(
            "http_request_duration_seconds",
            "Time to an answer",
            metrics.durations.clone(),
        );
        registry.register("verdicts", "Events and payloads validated", metrics.verdicts.clone());
        registry.register(
            "deprecated_events",
            "Events that a deprecation covers",
            metrics.deprecated.clone(),
        );
        registry.register(
            "deliveries",
            "Attempts to deliver a change event",
            metrics.deliveries.clone(),
        );
        registry.register(
            "sequence",
            "The last change that this node has seen",
            metrics.sequence.clone(),
        );
        registry.register(
            "sequence_age_seconds",
            "Time since the database confirmed it",
            metrics.sequence_age.clone(),
        );
        registry.register(
            "database_up",
            "1 while the database answers",
            metrics.database_up.clone(),
        );
        registry.register(
            "database_writable",
            "0 while the database refuses writes",
            metrics.database_writable.clone(),
        );
        registry.register("ready", "1 while the node is in service", metrics.ready.clone());
        metrics
    }
}

/// One route's series, kept at hand since every request needs them.
pub(super) struct RouteMetrics {
    template: Label,
    by_method: [OnceLock<(Histogram, Counter)>; METHODS.len()],
}

impl RouteMetrics {
    pub fn new(template: &str) -> Self {
        Self { template: Label(Subject::named(template)), by_method: Default::default() }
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
        let route_labels = || RouteLabels { route: route.template.clone(), method: METHODS[at] };
        let counter = |status| {
            self.requests
                .get_or_create_owned(&ResponseLabels { status, route_labels: route_labels() })
        };
        let (durations, successes) = route.by_method[at]
            .get_or_init(|| (self.durations.get_or_create_owned(&route_labels()), counter(200)));
        durations.observe(took.as_secs_f64());
        match status {
            StatusCode::OK => successes.inc(),
            other => counter(other.as_u16()).inc(),
        };
    }

    pub(super) fn count_verdicts(&self, outcome: Outcome, count: u64) {
        let event = EventLabels {
            event_type: outcome.event_type.map(Label),
            version: outcome.version.map(|version| version.0),
        };
        if outcome.deprecated {
            self.deprecated.get_or_create(&event).inc_by(count);
        }
        let verdict = if outcome.valid { "valid" } else { "invalid" };
        self.verdicts.get_or_create(&VerdictLabels { verdict, event }).inc_by(count);
    }

    /// Reads the node's gauges, and writes all the metrics in the OpenMetrics text format.
    pub(super) fn render(&self, node: &Node) -> String {
        self.sequence.set(node.sequence());
        self.sequence_age.set(node.unconfirmed_for().as_secs_f64());
        self.database_up.set((!matches!(node.trouble(), Some(Trouble::Unreachable(_)))).into());
        self.database_writable.set(node.is_writable().into());
        self.ready.set(node.require_service().is_ok().into());
        for (outcome, count) in node.delivery_counts() {
            self.deliveries
                .get_or_create(&[("outcome", outcome)])
                .inner()
                .store(count, Ordering::Relaxed);
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}
