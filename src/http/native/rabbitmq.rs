use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Deserializer, de};
use utoipa::IntoParams;

use crate::export::rabbitmq;
use crate::http::{ApiError, AppState, extract::Query, json::Json};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct VhostQuery {
    /// The virtual host to import into, which must exist. By default `/`.
    #[param(example = "/", max_length = 255)]
    #[serde(default, deserialize_with = "vhost_name")]
    vhost: Option<String>,
}

/// Limits the length of the virtual host, since every entry of the answer repeats it.
fn vhost_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match String::deserialize(deserializer)? {
        name if name.len() > 255 => Err(de::Error::custom("give at most 255 bytes")),
        name => Ok(Some(name).filter(|name| !name.is_empty())),
    }
}

/// Get the catalog as RabbitMQ definitions
///
/// Exchanges, queues, bindings and policies, for `rabbitmqctl import_definitions` or the management
/// API. Read its `warnings`, which RabbitMQ ignores.
#[utoipa::path(get, path = "/rabbitmq-definitions", tag = "Event types",
    params(VhostQuery),
    responses((status = 200, description = "A definitions file", body = Object)))]
pub(super) async fn get_rabbitmq_definitions(
    app: AppState,
    Query(query): Query<VhostQuery>,
) -> Result<Response, ApiError> {
    let definitions = app.node.read_confirmed_on_worker(move |state, _| {
        let vhost = query.vhost.as_deref().unwrap_or("/");
        Ok(Json(rabbitmq::definitions(&state.catalog, vhost)).into_response())
    });
    Ok(definitions.await?)
}
