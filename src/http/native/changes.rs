use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::query::{Page, Paging};
use crate::http::{ApiError, AppState, extract::Query, json::Json};

/// A page comes from the database, which is not to be kept busy.
const MAX_PAGE: usize = 10_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Since {
    /// The last sequence number that the caller has seen.
    #[serde(default)]
    after: u64,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Change {
    sequence: i64,
    #[schema(value_type = String, format = DateTime)]
    time: Timestamp,
    /// The key's name, or `oidc:` and a token's subject.
    actor: String,
    #[schema(example = "schema_registered")]
    action: String,
    /// The subject, context, event type, envelope, key or subscription.
    target: String,
    /// An admin overrode a rule.
    forced: bool,
}

/// Read the audit trail
#[utoipa::path(get, path = "/changes", tag = "Access", params(Since, Paging),
    responses((status = 200, description = "Oldest first, at most 10,000 a page", body = Page<Change>)))]
pub(super) async fn list_changes(
    app: AppState,
    Query(Since { after }): Query<Since>,
    Query(Paging { offset, limit }): Query<Paging>,
) -> Result<Json<Page<Change>>, ApiError> {
    // Changes are numbered without gaps, so a page is a range of numbers.
    let last = app.node.read_confirmed(|state| Ok(state.sequence as u64)).await?;
    let start = after.saturating_add(offset as u64).min(last);
    let entries = app
        .node
        .audit_trail(start as i64, last.min(start + limit.min(MAX_PAGE) as u64) as i64)
        .await?;
    let items = entries.into_iter().map(|it| Change {
        sequence: it.sequence,
        time: Timestamp::from_millisecond(it.time_ms).unwrap_or_default(),
        actor: it.actor,
        action: it.action,
        target: it.target,
        forced: it.forced,
    });
    Ok(Json(Page { items: items.collect(), total: last.saturating_sub(after) as usize }))
}
