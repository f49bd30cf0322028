//! The probes and the metrics, which need no key.

use axum::{
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiError, AppState, Code, Routes, json::Json};
use crate::node::Node;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(live)).routes(routes!(ready)).routes(routes!(scrape))
}

#[derive(Serialize, ToSchema)]
struct Health {
    status: Status,
    /// The sequence number of the last change that this node has seen.
    sequence: i64,
    /// Why the status is not `ok`.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Health {
    fn of(node: &Node) -> Self {
        let trouble = node.trouble();
        let status = match &trouble {
            None => Status::Ok,
            Some(trouble) if trouble.ends_service() => Status::Failing,
            Some(_) => Status::Degraded,
        };
        let reason = trouble.map(|trouble| trouble.to_string());
        Self { status, sequence: node.sequence(), reason }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = HealthStatus)]
enum Status {
    Ok,
    /// The database is out of reach, or takes no writes. Reads and validation go on, and writes fail.
    Degraded,
    /// The node cannot honour what is stored, and serves nothing.
    Failing,
}

/// Liveness
#[utoipa::path(get, path = "/health/live", tag = "Health",
    responses((status = 200, description = "The process answers", body = Health)))]
async fn live(app: AppState) -> Json<Health> {
    Json(Health::of(&app.node))
}

/// Readiness
///
/// It stays 200 while the database is down, because producers can still be served from memory.
#[utoipa::path(get, path = "/health/ready", tag = "Health", responses(
    (status = 200, description = "The registry is loaded", body = Health),
    (status = 503, description = "The node cannot honour what is stored", body = Health),
))]
async fn ready(app: AppState) -> (StatusCode, Json<Health>) {
    let health = Health::of(&app.node);
    let code = match health.status {
        Status::Ok | Status::Degraded => StatusCode::OK,
        Status::Failing => StatusCode::SERVICE_UNAVAILABLE,
    };
    (code, Json(health))
}

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "Health",
    responses((status = 200, description = "In the OpenMetrics text format", content_type = "application/openmetrics-text", body = String)))]
async fn scrape(app: AppState) -> Result<impl IntoResponse, ApiError> {
    let turned_off = || ApiError::new(Code::NoSuchRoute, "Metrics are turned off (--no-metrics).");
    let text = app.metrics.as_ref().ok_or_else(turned_off)?.render(&app.node);
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
