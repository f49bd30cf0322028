use std::sync::Arc;

use axum::{extract::Request, http::StatusCode, response::Response};
use eventry_core::{
    Refusal,
    access::{ApiKey, Grant, Role, SecretHash},
    definition::Definition,
};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    query::{DryRunOnly, Page, Paging},
    request::document,
};
use crate::http::{
    ApiError, Author,
    author::WriteOptions,
    extract::{Path, Query},
    json::Json,
};

const TAG: &str = "Access";

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(example = json!({"name": "ops", "role": "admin"}))]
pub(super) struct Key {
    name: Arc<str>,
    role: Role,
    /// If any are given, a writer may change only what has a name that starts with one of them. The
    /// name includes its context.
    #[schema(required = false)]
    prefixes: Vec<String>,
    #[schema(value_type = String, format = DateTime, read_only, required = false)]
    created_at: Timestamp,
    /// The secret to authenticate with. It is shown only once, when the key is made.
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
/// Once a key exists, every node requires one. So the first key of an open server must have the
/// admin role.
#[utoipa::path(post, path = "/keys", tag = TAG, params(DryRunOnly), request_body = Key,
    responses((status = 201, description = "The key, with its secret", body = Key)))]
pub(super) async fn create_key(
    author: Author,
    Query(options): Query<WriteOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    author.caller.require(Role::Admin)?;
    let document = document(&author, request).await?;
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
    responses((status = 200, description = "The keys, sorted by name and without their secrets", body = Page<Key>)))]
pub(super) async fn list_keys(
    author: Author,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Key>>, ApiError> {
    author.caller.require(Role::Admin)?;
    Ok(Json(
        author.node.read_confirmed(|state| Ok(paging.page(state.api_keys.iter(), Key::of))).await?,
    ))
}

/// Revoke a key
///
/// Revoking the last admin key is refused with 409, unless it is forced or an admin has another way
/// in. The server goes on requiring a key.
#[utoipa::path(delete, path = "/keys/{name}", tag = TAG,
    params(("name" = String, Path, example = "ops"), WriteOptions),
    responses((status = 204, description = "Revoked")))]
pub(super) async fn delete_key(
    author: Author,
    Path(name): Path<String>,
    Query(options): Query<WriteOptions>,
) -> Result<StatusCode, ApiError> {
    author.caller.require(Role::Admin)?;
    let access = author.access.for_admins();
    options.run(&author, "", move |tx| tx.delete_key(&name, access, options.force.into())).await?;
    Ok(StatusCode::NO_CONTENT)
}
