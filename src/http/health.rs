use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{AppState, Routes, json::Json};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(live)).routes(routes!(ready))
}

#[derive(Serialize, ToSchema)]
struct Health {
    status: Status,
    /// The number of the last change that this node has seen.
    sequence: i64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = HealthStatus)]
enum Status {
    Ok,
    /// The database is out of reach. Reads and validation go on, and writes fail.
    Degraded,
}

/// Liveness
#[utoipa::path(get, path = "/health/live", tag = "Health",
    responses((status = 200, description = "The process answers", body = Health)))]
async fn live(app: AppState) -> Json<Health> {
    ready(app).await
}

/// Readiness
///
/// It stays 200 while the database is down, because producers can still be served from memory.
#[utoipa::path(get, path = "/health/ready", tag = "Health",
    responses((status = 200, description = "The registry is loaded", body = Health)))]
async fn ready(app: AppState) -> Json<Health> {
    let status = if app.node.is_degraded() { Status::Degraded } else { Status::Ok };
    Json(Health { status, sequence: app.node.sequence() })
}
