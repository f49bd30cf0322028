use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use eventry_core::registry::{Requested, SchemaId, SchemaKey, Version, VersionNumber, Visibility};

use super::{
    docs,
    params::{MAX_LIST_LENGTH, Params, UNLIMITED},
    request::{Body, SchemaRequest},
    response::{Presenter, SchemaResponse},
};
use crate::http::{ApiError, AppState, Author, extract::Path, json::Json};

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
    responses((status = 200, description = "The schema's version and id", body = SchemaResponse)))]
pub(super) async fn register(
    author: Author,
    Path(subject): Path<Requested>,
    params: Params,
    Body(request): Body<SchemaRequest>,
) -> Result<Response, ApiError> {
    let (registration, presenter) = (
        request.into_registration(&params, &author.limits)?,
        Presenter::new(&author.app, &params)?,
    );
    let (target, force) = (subject.to_string(), params.force());
    let registered =
        author.register(&target, move |tx| tx.register(&subject, &registration, force)).await?;
    let body = author
        .node
        .read_unconfirmed(|state| presenter.version(&state.registry, &registered.version))?;
    let mut body = body.without_status_if(registered.is_exact);
    body.subject = None;
    Ok(Json(body).into_response())
}

/// List a subject's versions
#[utoipa::path(get, path = "/subjects/{subject}/versions", tag = TAG,
    params(
        docs::SubjectPath,
        docs::Deleted,
        ("deletedOnly" = Option<bool>, Query),
        ("deletedAsNegative" = Option<bool>, Query, description = "List all versions, with the soft-deleted ones as negative numbers."),
        docs::Paging,
    ),
    responses((status = 200, description = "The version numbers, in ascending order", body = Vec<i32>)))]
pub(super) async fn list_versions(
    app: AppState,
    Path(subject): Path<Requested>,
    params: Params,
) -> Result<Json<Vec<i32>>, ApiError> {
    let page = params.page(UNLIMITED)?;
    let (negated, deleted_only) = (params.flag("deletedAsNegative"), params.flag("deletedOnly"));
    let visibility = if deleted_only { Visibility::All } else { params.visibility() };
    let listed = |version: &Arc<Version>| match (version.deleted, version.number.0) {
        (true, number) if negated => Some(-number),
        (true, number) => (visibility == Visibility::All).then_some(number),
        (false, number) => (negated || !deleted_only).then_some(number),
    };
    let numbers = app.node.read_confirmed(|state| {
        let subject = state.registry.resolve(&subject);
        state.registry.require_subject(&subject, visibility)?;
        Ok(page.of(state.registry.versions(&subject).filter_map(listed)))
    });
    Ok(Json(numbers.await?))
}

/// Get a version
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}", tag = TAG,
    params(docs::VersionPath, docs::Deleted, docs::Presentation),
    responses((status = 200, description = "The version", body = SchemaResponse)))]
pub(super) async fn get_version(
    app: AppState,
    Path((subject, version)): Path<(Requested, String)>,
    params: Params,
) -> Result<Response, ApiError> {
    let (selector, presenter) = (version.parse()?, Presenter::new(&app, &params)?);
    let answer = app.node.read_confirmed(|state| {
        let version = state.registry.select_anywhere(&subject, selector, params.visibility())?;
        Ok(Json(presenter.version(&state.registry, version)?).into_response())
    });
    Ok(answer.await?)
}

/// Get a version's schema alone
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}/schema", tag = TAG,
    params(docs::VersionPath, docs::Deleted, docs::Presentation),
    responses((status = 200, description = "The schema's text, not wrapped in a JSON string", body = Value)))]
pub(super) async fn get_version_text(
    app: AppState,
    Path((subject, version)): Path<(Requested, String)>,
    params: Params,
) -> Result<Response, ApiError> {
    let (selector, presenter) = (version.parse()?, Presenter::new(&app, &params)?);
    let answer = app.node.read_confirmed(|state| {
        let version = state.registry.select_anywhere(&subject, selector, params.visibility())?;
        presenter.bare_text(&state.registry, version)
    });
    Ok(answer.await?)
}

/// List the schemas that refer to a version
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}/referencedby", tag = TAG,
    params(docs::VersionPath, docs::Deleted, docs::Paging),
    responses((status = 200, description = "The ids of the referring schemas", body = Vec<SchemaId>)))]
pub(super) async fn list_referrers(
    app: AppState,
    Path((subject, version)): Path<(Requested, String)>,
    params: Params,
) -> Result<Json<Vec<SchemaId>>, ApiError> {
    let (page, selector, visibility) =
        (params.page(MAX_LIST_LENGTH)?, version.parse()?, params.visibility());
    let ids = app.node.read_confirmed(|state| {
        let registry = &state.registry;
        let target = registry.select_anywhere(&subject, selector, Visibility::All)?;
        let is_visible =
            |key: &&SchemaKey| registry.holders(key).any(|holder| visibility.shows(holder));
        Ok(page.of(registry.referrers(target).filter(is_visible).map(|key| key.1)))
    });
    Ok(Json(ids.await?))
}

/// Delete a version
#[utoipa::path(delete, path = "/subjects/{subject}/versions/{version}", tag = TAG,
    params(docs::VersionPath, docs::Permanent),
    responses((status = 200, description = "The number of the deleted version", body = VersionNumber)))]
pub(super) async fn delete_version(
    author: Author,
    Path((subject, version)): Path<(Requested, String)>,
    params: Params,
) -> Result<Json<VersionNumber>, ApiError> {
    let (target, selector, deletion) = (subject.to_string(), version.parse()?, params.deletion());
    Ok(Json(
        author.write(&target, move |tx| tx.delete_version(&subject, selector, deletion)).await?,
    ))
}
