use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::export::asyncapi;
use crate::http::{ApiError, AppState, extract::Query, json::Json};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ServiceQuery {
    /// Include only what this service publishes and consumes. Its name may be in any letter case.
    #[param(example = "Inventory")]
    service: Option<String>,
}

/// Get the catalog as AsyncAPI 3.0
///
/// The document refers to nothing outside itself. A service that no event type names is 404.
#[utoipa::path(get, path = "/asyncapi", tag = "Event types",
    params(ServiceQuery),
    responses((status = 200, description = "An AsyncAPI 3.0 document", body = Object)))]
pub(super) async fn get_asyncapi(
    app: AppState,
    Query(query): Query<ServiceQuery>,
) -> Result<Response, ApiError> {
    let document = app.node.read_confirmed_on_worker(move |state, caches| {
        let service = query.service.as_deref().filter(|name| !name.is_empty());
        Ok(Json(asyncapi::document(state, service, caches)?).into_response())
    });
    Ok(document.await?)
}
