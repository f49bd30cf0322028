use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::query::{Page, Paging};
use crate::http::{ApiError, AppState, extract::Query, json::Json};

/// Each page is a database query, so its size is capped.
const MAX_PAGE: usize = 10_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ChangesQuery {
    /// The last sequence number that the caller has seen.
    #[serde(default)]
    after: u64,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Change {
    sequence: i64,
    #[schema(value_type = String, format = DateTime)]
    time: Timestamp,
    /// Who made the change: the name of an API key, or `oidc:` followed by a token's subject.
    actor: String,
    #[schema(example = "schema_registered")]
    action: String,
    /// The name of the subject, context, event type, envelope, key or subscription that was
    /// changed.
    target: String,
    /// Whether an admin overrode a rule to make the change.
    forced: bool,
}

/// Read the audit trail
#[utoipa::path(get, path = "/changes", tag = "Access", params(ChangesQuery, Paging),
    responses((status = 200, description = "The changes, oldest first and at most 10,000 a page", body = Page<Change>)))]
pub(super) async fn list_changes(
    app: AppState,
    Query(ChangesQuery { after }): Query<ChangesQuery>,
    Query(Paging { offset, limit }): Query<Paging>,
) -> Result<Json<Page<Change>>, ApiError> {
    // Changes are numbered without gaps, so a page is a range of numbers.
    let last = app.node.read_confirmed(|state| Ok(state.sequence as u64)).await?;
    let start = after.saturating_add(offset as u64).min(last);
    let entries = app
        .node
        .audit_trail(start as i64, last.min(start + limit.min(MAX_PAGE) as u64) as i64)
        .await?;
    let items = entries.into_iter().map(|entry| Change {
        sequence: entry.sequence,
        time: Timestamp::from_millisecond(entry.time_ms).unwrap_or_default(),
        actor: entry.actor,
        action: entry.action,
        target: entry.target,
        forced: entry.forced,
    });
    Ok(Json(Page { items: items.collect(), total: last.saturating_sub(after) as usize }))
}
