use std::sync::Arc;

use eventry_core::access::Role;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    query::{Page, Paging},
    subscriptions::TAG,
};
use crate::{
    http::{
        ApiError, Author,
        extract::{Path, Query},
        json::Json,
    },
    node::{self, DeliveryStatus as Status},
};

/// Each page is a database query, so its size is capped.
const MAX_PAGE: usize = 1000;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(super) struct StatusQuery {
    /// List the deliveries that have this status. The default is `dead_letter`.
    #[param(inline)]
    status: Status,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Delivery {
    /// The id of the change event.
    id: String,
    #[schema(inline)]
    status: Status,
    attempts: i64,
    /// When the next attempt is due if the delivery is pending, and otherwise when the last one was
    /// made.
    #[schema(value_type = String, format = DateTime)]
    time: Timestamp,
    /// The id of the delivered message: the stream entry's id on Redis, and the event's id
    /// elsewhere.
    message_id: Option<String>,
    last_error: Option<String>,
    #[schema(value_type = Object)]
    event: Box<RawValue>,
}

impl Delivery {
    fn of(row: node::Delivery, status: Status) -> Self {
        let time = Timestamp::from_millisecond(row.due_at_ms).unwrap_or_default();
        Self {
            id: row.event_id,
            status,
            attempts: row.attempts,
            time,
            message_id: row.message_id,
            last_error: row.last_error,
            event: RawValue::from_string(row.event).unwrap_or_default(),
        }
    }
}

async fn queue_of(author: &Author, name: &str) -> Result<Arc<str>, ApiError> {
    author.caller.require(Role::Admin)?;
    let found =
        author.node.read_confirmed(|state| state.subscriptions.require(name).cloned()).await;
    author.require_unrevoked()?;
    Ok(found?.queue.clone())
}

/// List a subscription's dead letters, or its pending or delivered events
#[utoipa::path(get, path = "/subscriptions/{name}/deliveries", tag = TAG,
    params(("name" = String, Path, example = "docs"), StatusQuery, Paging),
    responses((status = 200, description = "The deliveries, sorted by time and at most 1,000 a page", body = Page<Delivery>)))]
pub(super) async fn list_deliveries(
    author: Author,
    Path(name): Path<String>,
    Query(StatusQuery { status }): Query<StatusQuery>,
    Query(Paging { offset, limit }): Query<Paging>,
) -> Result<Json<Page<Delivery>>, ApiError> {
    let queue = queue_of(&author, &name).await?;
    let (rows, total) = author.node.deliveries(&queue, status, offset, limit.min(MAX_PAGE)).await?;
    Ok(Json(Page { items: rows.into_iter().map(|row| Delivery::of(row, status)).collect(), total }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ReplayQuery {
    /// The id of the one event to replay. By default, all dead letters are replayed.
    #[param(value_type = Option<String>)]
    id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Replayed {
    replayed: usize,
}

/// Replay dead letters
#[utoipa::path(post, path = "/subscriptions/{name}/replay", tag = TAG,
    params(("name" = String, Path, example = "docs"), ReplayQuery),
    responses((status = 200, description = "The number of events that are pending again", body = Replayed)))]
pub(super) async fn replay(
    author: Author,
    Path(name): Path<String>,
    Query(ReplayQuery { id }): Query<ReplayQuery>,
) -> Result<Json<Replayed>, ApiError> {
    let (queue, id) = (queue_of(&author, &name).await?, id.map(|id| id.to_string()));
    Ok(Json(Replayed { replayed: author.node.replay(&queue, id.as_deref()).await? }))
}
