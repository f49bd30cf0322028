use std::sync::Arc;

use axum::{extract::Request, response::Response};
use eventry_core::events::{Envelope, EnvelopeDefinition};

use super::{
    examples,
    query::{Page, Paging},
    request::definition,
    saved::saved_response,
};
use crate::http::{
    ApiError, AppState, Author,
    author::WriteOptions,
    extract::{Path, Query},
    json::Json,
};

const TAG: &str = "Envelopes";

/// List the envelopes
#[utoipa::path(get, path = "/envelopes", tag = TAG,
    params(Paging),
    responses((status = 200, description = "The envelopes, sorted by name", body = Page<Envelope>)))]
pub(super) async fn list_envelopes(
    app: AppState,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Arc<Envelope>>>, ApiError> {
    Ok(Json(
        app.node
            .read_confirmed(|state| Ok(paging.page(state.catalog.envelopes(), Arc::clone)))
            .await?,
    ))
}

/// Get an envelope
#[utoipa::path(get, path = "/envelopes/{name}", tag = TAG,
    params(("name" = String, Path, example = "cloudevents")),
    responses((status = 200, description = "The envelope", body = Envelope)))]
pub(super) async fn get_envelope(
    app: AppState,
    Path(name): Path<String>,
) -> Result<Json<Arc<Envelope>>, ApiError> {
    Ok(Json(app.node.read_confirmed(|state| state.catalog.require_envelope(&name).cloned()).await?))
}

/// Declare or replace an envelope
///
/// Making an envelope stricter while event types use it is refused with 409, unless it is forced.
#[utoipa::path(put, path = "/envelopes/{name}", tag = TAG,
    params(("name" = String, Path, example = "logistics"), WriteOptions),
    request_body(content = EnvelopeDefinition, example = json!(examples::envelope())),
    responses(
        (status = 201, description = "Declared", body = Envelope),
        (status = 200, description = "Replaced", body = Envelope),
    ))]
pub(super) async fn put_envelope(
    author: Author,
    Path(name): Path<String>,
    Query(options): Query<WriteOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let (own_name, definition) = (name.clone(), definition(&author, &name, request).await?);
    // Compiling its `typePattern` can be slow.
    let made = author.node.work(options.purpose(), move |_| Envelope::new(&own_name, definition));
    let envelope = Arc::new(made.await??);
    let saved =
        options.run(&author, &name, move |tx| tx.put_envelope(&envelope, options.force.into()));
    Ok(saved_response(&saved.await?))
}
