use std::sync::Arc;

use axum::response::{IntoResponse, Response};

use super::{
    docs,
    params::{Params, THOUSAND, UNLIMITED},
    request::{Body, SchemaRequest},
    response::{SchemaResponse, bare_text},
};
use crate::{
    http::{ApiError, App, AppState, extract::Path, json::Json},
    registry::{SchemaId, Subject, Version, VersionNumber, Visibility},
};

const TAG: &str = "Confluent: subjects";

/// Register a schema
///
/// A schema that the subject holds already is returned as it is, and does not become the latest.
#[utoipa::path(post, path = "/subjects/{subject}/versions", tag = TAG,
    params(
        docs::SubjectPath,
        docs::Normalize,
        ("force" = Option<bool>, Query, description = "Skip the compatibility level. The event rules still hold."),
    ),
    request_body = SchemaRequest,
    responses((status = 200, description = "Its version and id", body = SchemaResponse)))]
pub(super) async fn register(
    app: AppState,
    Path(subject): Path<String>,
    params: Params,
    Body(request): Body<SchemaRequest>,
) -> Result<Response, ApiError> {
    let registration = request.into_registration(subject.parse()?, &params, &app.limits)?;
    let force = params.force();
    let registered = app.write(&subject, move |tx| tx.register(&registration, force)).await?;
    let mut body = SchemaResponse::matched(&app.node, &registered.version);
    body.subject = None;
    Ok(Json(body).into_response())
}

/// List a subject's versions
#[utoipa::path(get, path = "/subjects/{subject}/versions", tag = TAG,
    params(
        docs::SubjectPath,
        docs::Deleted,
        ("deletedOnly" = Option<bool>, Query),
        ("deletedAsNegative" = Option<bool>, Query, description = "List all, the soft-deleted ones negated."),
        docs::Paging,
    ),
    responses((status = 200, description = "Their numbers, ascending", body = Vec<i32>)))]
pub(super) async fn list_versions(
    app: AppState,
    Path(subject): Path<String>,
    params: Params,
) -> Result<Json<Vec<i32>>, ApiError> {
    let page = params.page(UNLIMITED)?;
    let (negated, deleted_only) = (params.flag("deletedAsNegative"), params.flag("deletedOnly"));
    let seen = if deleted_only { Visibility::All } else { params.visibility() };
    let listed = |version: &Arc<Version>| match (version.deleted, version.number.0) {
        (true, number) if negated => Some(-number),
        (true, number) => (seen == Visibility::All).then_some(number),
        (false, number) => (negated || !deleted_only).then_some(number),
    };
    let numbers = app.node.read(|state| {
        state.registry.require_subject(&subject, seen)?;
        Ok(page.of(state.registry.versions(&subject).filter_map(listed)))
    });
    Ok(Json(numbers.await?))
}

/// Get a version
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}", tag = TAG,
    params(docs::VersionPath, docs::Deleted),
    responses((status = 200, description = "The version", body = SchemaResponse)))]
pub(super) async fn get_version(
    app: AppState,
    Path(path): Path<(String, String)>,
    params: Params,
) -> Result<Response, ApiError> {
    let version = select(&app, path, &params).await?;
    Ok(Json(SchemaResponse::stored(&app.node, &version)).into_response())
}

/// Get a version's schema alone
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}/schema", tag = TAG,
    params(docs::VersionPath, docs::Deleted),
    responses((status = 200, description = "Its text, unquoted", body = Value)))]
pub(super) async fn get_version_text(
    app: AppState,
    Path(path): Path<(String, String)>,
    params: Params,
) -> Result<Response, ApiError> {
    Ok(bare_text(&select(&app, path, &params).await?.schema))
}

async fn select(
    app: &App,
    (subject, version): (String, String),
    params: &Params,
) -> Result<Arc<Version>, ApiError> {
    let (selector, seen) = (version.parse()?, params.visibility());
    Ok(app.node.read(|state| Ok(state.registry.select(&subject, selector, seen)?.clone())).await?)
}

/// List the schemas that refer to a version
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}/referencedby", tag = TAG,
    params(docs::VersionPath, docs::Deleted, docs::Paging),
    responses((status = 200, description = "Their ids", body = Vec<SchemaId>)))]
pub(super) async fn list_referrers(
    app: AppState,
    Path((subject, version)): Path<(String, String)>,
    params: Params,
) -> Result<Json<Vec<SchemaId>>, ApiError> {
    let (page, selector, seen) = (params.page(THOUSAND)?, version.parse()?, params.visibility());
    let ids = app.node.read(|state| {
        let registry = &state.registry;
        let target = registry.select(&subject, selector, Visibility::All)?;
        let is_seen = |id: &SchemaId| registry.holders(*id).any(|holder| seen.shows(holder));
        Ok(page.of(registry.referrers(target).filter(is_seen)))
    });
    Ok(Json(ids.await?))
}

/// Delete a version
#[utoipa::path(delete, path = "/subjects/{subject}/versions/{version}", tag = TAG,
    params(docs::VersionPath, docs::Permanent),
    responses((status = 200, description = "Its number", body = VersionNumber)))]
pub(super) async fn delete_version(
    app: AppState,
    Path((subject, version)): Path<(Subject, String)>,
    params: Params,
) -> Result<Json<VersionNumber>, ApiError> {
    let (target, selector, deletion) = (subject.clone(), version.parse()?, params.deletion());
    Ok(Json(app.write(&target, move |tx| tx.delete_version(&subject, selector, deletion)).await?))
}
