//! What clients ask about the server itself.

use serde_json::{Value, json};

use crate::http::{ApiError, Code, json::Json};

const TAG: &str = "Confluent: server";

/// The health check
#[utoipa::path(get, path = "/", tag = TAG, responses((status = 200, description = "An empty object", body = Object)))]
pub(super) async fn root() -> Json<Value> {
    Json(json!({}))
}

/// The health check, by POST
#[utoipa::path(post, path = "/", tag = TAG, responses((status = 200, description = "An empty object", body = Object)))]
pub(super) async fn root_by_post() -> Json<Value> {
    root().await
}

/// Get the cluster ids
#[utoipa::path(get, path = "/v1/metadata/id", tag = TAG,
    responses((status = 200, description = "There is no Kafka cluster, so both are `eventry`", body = Object)))]
pub(super) async fn cluster_ids() -> Json<Value> {
    let clusters = json!({"kafka-cluster": "eventry", "schema-registry-cluster": "eventry"});
    Json(json!({"scope": {"path": [], "clusters": clusters}}))
}

/// Get the server's version
#[utoipa::path(get, path = "/v1/metadata/version", tag = TAG,
    responses((status = 200, description = "The version of Eventry", body = Object)))]
pub(super) async fn server_version() -> Json<Value> {
    Json(json!({"version": env!("CARGO_PKG_VERSION"), "commitId": "unknown"}))
}

/// Get the deployment's attributes
#[utoipa::path(get, path = "/v1/metadata/deployment", tag = TAG,
    responses((status = 200, description = "An empty list of attributes", body = Object)))]
pub(super) async fn deployment() -> Json<Value> {
    Json(json!({"attributes": []}))
}

/// Look up a topic's associations
///
/// There are none, so serializers name subjects after their topics.
#[utoipa::path(get, path = "/associations/resources/{namespace}/{name}", tag = TAG,
    params(("namespace" = String, Path, example = "-"), ("name" = String, Path, example = "orders")),
    responses((status = 200, description = "An empty list", body = Vec<Object>)))]
pub(super) async fn associations() -> Json<Value> {
    Json(json!([]))
}

/// The refusal for a route of Confluent's that is left out on purpose.
pub fn unsupported(path: &str) -> Option<ApiError> {
    let feature = match path.split('/').nth(1)? {
        "subjects" if path.ends_with("/tags") => {
            "Register with schemaTagsToAdd or schemaTagsToRemove. This route is"
        }
        "dek-registry" => "The key store for field encryption is",
        "exporters" => "Schema Linking is",
        "catalog" => "Stream Catalog is",
        first if first.starts_with("associations") => "Associations are",
        _ => return None,
    };
    Some(ApiError::new(Code::NoSuchRoute, format!("{feature} not supported.")))
}
