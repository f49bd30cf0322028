//! Confluent Schema Registry's REST API.

mod compatibility;
mod config;
mod docs;
mod error;
mod media;
mod params;
mod request;
mod response;
mod schemas;
mod subjects;
mod versions;

use serde_json::{Map, Value};
use utoipa_axum::routes;

pub(super) use error::{ErrorBody, error_response};
pub(super) use media::negotiate;

use super::{Routes, json::Json};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(subjects::list_subjects))
        .routes(routes!(subjects::look_up, subjects::delete_subject))
        .routes(routes!(versions::register, versions::list_versions))
        .routes(routes!(versions::get_version, versions::delete_version))
        .routes(routes!(versions::get_version_text))
        .routes(routes!(versions::list_referrers))
        .routes(routes!(schemas::list_schemas))
        .routes(routes!(schemas::list_formats))
        .routes(routes!(schemas::get_by_id))
        .routes(routes!(schemas::get_text_by_id))
        .routes(routes!(schemas::list_subjects_of_id))
        .routes(routes!(schemas::list_versions_of_id))
        .routes(routes!(schemas::get_by_guid))
        .routes(routes!(schemas::list_ids_of_guid))
        .routes(routes!(compatibility::check_against_history))
        .routes(routes!(compatibility::check_against_version))
        .routes(routes!(config::get_global, config::put_global, config::delete_global))
        .routes(routes!(config::get_config, config::put_config, config::delete_config))
        .routes(routes!(root, root_by_post))
}

/// Confluent's health check
#[utoipa::path(get, path = "/", tag = "Health",
    responses((status = 200, description = "An empty object", body = Object)))]
async fn root() -> Json<Map<String, Value>> {
    Json(Map::new())
}

/// Confluent's health check, by POST
#[utoipa::path(post, path = "/", tag = "Health",
    responses((status = 200, description = "An empty object", body = Object)))]
async fn root_by_post() -> Json<Map<String, Value>> {
    root().await
}
