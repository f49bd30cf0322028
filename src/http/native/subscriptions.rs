use std::sync::Arc;

use axum::{extract::Request, http::StatusCode, response::Response};
use eventry_core::{
    access::{Role, Secret},
    decide::{Bundle, Saved},
    subscriptions::{self, SubscriptionDefinition, change_event_catalog},
};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    query::{DryRunOnly, Page, Paging},
    request::definition,
    saved::saved_response,
};
use crate::brokers::rabbitmq;
use crate::http::{
    ApiError, Author,
    author::WriteOptions,
    extract::{Path, Query},
    json::Json,
};

pub(super) const TAG: &str = "Change events";

#[derive(Serialize, ToSchema)]
pub(super) struct Subscription {
    name: Arc<str>,
    #[serde(flatten)]
    definition: SubscriptionDefinition,
}

impl Subscription {
    fn of(stored: &Arc<subscriptions::Subscription>) -> Self {
        Self { name: stored.name.clone(), definition: stored.shown() }
    }
}

/// Subscribe to change events
///
/// From now on, each change is sent there at least once. A replaced subscription keeps its
/// undelivered events and, if none is given, its secret.
#[utoipa::path(put, path = "/subscriptions/{name}", tag = TAG,
    params(("name" = String, Path, example = "docs"), DryRunOnly),
    request_body(content = SubscriptionDefinition, example = json!({"url": "http://127.0.0.1:9/hook"})),
    responses(
        (status = 201, description = "Created", body = Subscription),
        (status = 200, description = "Replaced", body = Subscription),
    ))]
pub(super) async fn put_subscription(
    author: Author,
    Path(name): Path<String>,
    Query(options): Query<WriteOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    author.caller.require(Role::Admin)?;
    let definition: SubscriptionDefinition = definition(&author, &name, request).await?;
    check_amqp_url(&definition.url)?;
    // 244 bits from a generator that is fit for secrets.
    let fallback_secret =
        Secret::from_key(&[Uuid::new_v4().into_bytes(), Uuid::new_v4().into_bytes()].concat());
    let generated = fallback_secret.clone();
    let saved = options
        .run(&author, "", move |tx| tx.put_subscription(&name, &definition, &fallback_secret));
    let Saved { item, created, warnings } = saved.await?;
    let mut shown = Subscription::of(&item);
    shown.definition.secret =
        item.definition.secret.clone().filter(|secret| *secret == generated && !options.dry_run);
    Ok(saved_response(&Saved { item: Arc::new(shown), created, warnings }))
}

/// Get a subscription
#[utoipa::path(get, path = "/subscriptions/{name}", tag = TAG,
    params(("name" = String, Path, example = "docs")),
    responses((status = 200, description = "The subscription, without its secrets", body = Subscription)))]
pub(super) async fn get_subscription(
    author: Author,
    Path(name): Path<String>,
) -> Result<Json<Subscription>, ApiError> {
    author.caller.require(Role::Admin)?;
    let found = author
        .node
        .read_confirmed(|state| state.subscriptions.require(&name).map(Subscription::of));
    Ok(Json(found.await?))
}

/// List the subscriptions
#[utoipa::path(get, path = "/subscriptions", tag = TAG, params(Paging),
    responses((status = 200, description = "The subscriptions, sorted by name and without their secrets", body = Page<Subscription>)))]
pub(super) async fn list_subscriptions(
    author: Author,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Subscription>>, ApiError> {
    author.caller.require(Role::Admin)?;
    let page = author
        .node
        .read_confirmed(|state| Ok(paging.page(state.subscriptions.iter(), Subscription::of)));
    Ok(Json(page.await?))
}

/// Delete a subscription, with its undelivered events
#[utoipa::path(delete, path = "/subscriptions/{name}", tag = TAG,
    params(("name" = String, Path, example = "docs"), DryRunOnly),
    responses((status = 204, description = "Deleted")))]
pub(super) async fn delete_subscription(
    author: Author,
    Path(name): Path<String>,
    Query(options): Query<WriteOptions>,
) -> Result<StatusCode, ApiError> {
    author.caller.require(Role::Admin)?;
    options.run(&author, "", move |tx| tx.delete_subscription(&name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Get the schemas of the change events
///
/// Post the answer to `/apply`, and they are event types like any other.
#[utoipa::path(get, path = "/change-events", tag = TAG,
    responses((status = 200, description = "A catalog", body = Bundle)))]
pub(super) async fn get_change_events() -> Json<Bundle> {
    Json(change_event_catalog())
}

/// Only the broker's own library knows which virtual hosts and option values it takes.
fn check_amqp_url(url: &str) -> Result<(), eventry_core::Refusal> {
    if rabbitmq::is_invalid_amqp_url(url) {
        let fault = "url: its virtual host or one of its options is not valid in AMQP";
        return Err(eventry_core::Refusal::InvalidDefinition(fault.to_owned()));
    }
    Ok(())
}
