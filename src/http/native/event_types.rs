use std::sync::Arc;

use axum::{extract::Request, http::StatusCode, response::Response};
use eventry_core::events::{EventType, EventTypeDefinition, TypeFilter};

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

const TAG: &str = "Event types";

/// List the event types
#[utoipa::path(get, path = "/event-types", tag = TAG,
    params(TypeFilter, Paging),
    responses((status = 200, description = "The event types, sorted by name", body = Page<EventType>)))]
pub(super) async fn list_types(
    app: AppState,
    Query(filter): Query<TypeFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Arc<EventType>>>, ApiError> {
    let page = app.node.read_confirmed_list(move |state| {
        let is_wanted = filter.predicate();
        Ok(paging.page(state.catalog.types().filter(|found| is_wanted(found)), Arc::clone))
    });
    Ok(Json(page.await?))
}

/// Get an event type
#[utoipa::path(get, path = "/event-types/{type}", tag = TAG,
    params(("type" = String, Path, example = "com.acmeretail.stock.updated")),
    responses((status = 200, description = "The type", body = EventType)))]
pub(super) async fn get_type(
    app: AppState,
    Path(name): Path<String>,
) -> Result<Json<Arc<EventType>>, ApiError> {
    Ok(Json(app.node.read_confirmed(|state| state.catalog.require_type(&name).cloned()).await?))
}

/// Declare or replace an event type
///
/// A change that would stop events that pass today is 409, unless a deprecation that covers it has
/// reached its sunset or it is forced.
#[utoipa::path(put, path = "/event-types/{type}", tag = TAG,
    params(("type" = String, Path, example = "com.example.parcel.sent"), WriteOptions),
    request_body(content = EventTypeDefinition, example = json!(examples::event_type())),
    responses(
        (status = 201, description = "Declared", body = EventType),
        (status = 200, description = "Replaced, with any `warnings`", body = EventType),
    ))]
pub(super) async fn put_type(
    author: Author,
    Path(name): Path<String>,
    Query(options): Query<WriteOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let event_type = EventType::new(&name, definition(&author, &name, request).await?)?;
    let saved =
        options.run(&author, &name, move |tx| tx.put_event_type(&event_type, options.force.into()));
    Ok(saved_response(&saved.await?))
}

/// Delete an event type
///
/// The type must have reached its sunset, unless the deletion is forced. Its schemas remain as
/// ordinary subjects.
#[utoipa::path(delete, path = "/event-types/{type}", tag = TAG,
    params(
        ("type" = String, Path, example = "com.example.parcel.sent"),
        ("dryRun" = Option<bool>, Query),
        ("force" = Option<bool>, Query, example = true),
    ),
    responses((status = 204, description = "Deleted")))]
pub(super) async fn delete_type(
    author: Author,
    Path(name): Path<String>,
    Query(options): Query<WriteOptions>,
) -> Result<StatusCode, ApiError> {
    let target = name.clone();
    options
        .run(&author, &target, move |tx| tx.delete_event_type(&name, options.force.into()))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
