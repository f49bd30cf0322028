use std::sync::Arc;

use axum::{extract::Request, http::StatusCode, response::Response};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    query::{Page, Paging, WriteOptions},
    request::{json_body, not_json},
};
use crate::{
    catalog::{ApiKey, Definition, Grant, Refusal, Role, SecretHash},
    http::{
        ApiError, Author,
        extract::{Path, Query},
        json::Json,
    },
};

const TAG: &str = "Access";

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(example = json!({"name": "shop-ci", "role": "writer", "prefixes": ["shop."]}))]
pub(super) struct Key {
    name: Arc<str>,
    role: Role,
    /// A writer changes only what has a qualified name that starts with one of these, if any are given.
    #[schema(required = false)]
    prefixes: Vec<String>,
    #[schema(value_type = String, format = DateTime, read_only, required = false)]
    created_at: Timestamp,
    /// Shown once, when the key is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(read_only)]
    secret: Option<String>,
}

impl Key {
    fn of(key: &Arc<ApiKey>) -> Self {
        let Grant { role, prefixes } = Grant::clone(&key.grant);
        Self { name: key.name.clone(), role, prefixes, created_at: key.created_at, secret: None }
    }
}

/// Make a key
///
/// From the first key on, every node demands one.
#[utoipa::path(post, path = "/keys", tag = TAG, params(WriteOptions), request_body = Key,
    responses((status = 201, description = "The key, with its secret", body = Key)))]
pub(super) async fn create_key(
    author: Author,
    Query(options): Query<WriteOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    author.caller.require(Role::Admin)?;
    let document: Value =
        serde_json::from_slice(&json_body(request, author.limits.schema()).await?)
            .map_err(not_json)?;
    let name = document["name"].as_str().map(str::to_owned);
    let name = name.ok_or_else(|| Refusal::InvalidDefinition("a key needs a `name`".to_owned()))?;
    let grant = Grant::from_document(document)?;
    // 244 bits from a generator that is fit for secrets.
    let secret = format!("evk_{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
    let hash = SecretHash::of(secret.as_bytes());
    let key = options.run(&author, "", move |tx| tx.create_key(&name, &grant, &hash)).await?;
    let secret = (!options.dry_run).then_some(secret);
    Ok(Json(Key { secret, ..Key::of(&key) }).with_status(StatusCode::CREATED))
}

/// List the keys
#[utoipa::path(get, path = "/keys", tag = TAG, params(Paging),
    responses((status = 200, description = "By name, without their secrets", body = Page<Key>)))]
pub(super) async fn list_keys(
    author: Author,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Key>>, ApiError> {
    author.caller.require(Role::Admin)?;
    Ok(Json(author.node.read(|state| Ok(paging.page(state.catalog.keys(), Key::of))).await?))
}

/// Revoke a key
#[utoipa::path(delete, path = "/keys/{name}", tag = TAG,
    params(("name" = String, Path, example = "shop-ci"), WriteOptions),
    responses((status = 204, description = "Revoked")))]
pub(super) async fn delete_key(
    author: Author,
    Path(name): Path<String>,
    Query(options): Query<WriteOptions>,
) -> Result<StatusCode, ApiError> {
    author.caller.require(Role::Admin)?;
    options.run(&author, "", move |tx| tx.delete_key(&name)).await?;
    Ok(StatusCode::NO_CONTENT)
}
