use axum::response::{IntoResponse, Response};
use eventry_core::registry::{Match, Prefix, Requested, VersionNumber, Visibility};

use super::{
    docs,
    params::{Params, UNLIMITED},
    request::{Body, SchemaRequest},
    response::{Presenter, SchemaResponse, in_java_order},
};
use crate::http::{ApiError, AppState, Author, extract::Path, json::Json};

const TAG: &str = "Confluent: subjects";

/// List the subjects
#[utoipa::path(get, path = "/subjects", tag = TAG,
    params(
        ("subjectPrefix" = Option<String>, Query, description = "List only the subjects that start with this. The default, `:*:`, lists all contexts."),
        docs::Deleted,
        ("deletedOnly" = Option<bool>, Query, description = "List only the subjects whose versions are all soft-deleted."),
        docs::Paging,
    ),
    responses((status = 200, description = "The names of the subjects, sorted", body = Vec<String>)))]
pub(super) async fn list_subjects(app: AppState, params: Params) -> Result<Response, ApiError> {
    let prefix = params.text("subjectPrefix").unwrap_or_else(|| ":*:".to_owned());
    let page = params.page(UNLIMITED)?;
    let (visibility, deleted_only) = (params.visibility(), params.flag("deletedOnly"));
    let answer = app.node.read_confirmed_list(move |state| {
        let prefix = Prefix(&prefix);
        let is_listed = |is_live| {
            if is_live { !deleted_only } else { deleted_only || visibility == Visibility::All }
        };
        let all = state.registry.subjects_and_liveness(&prefix.start());
        let listed = all.filter(|(subject, is_live)| prefix.covers(subject) && is_listed(*is_live));
        let subjects = in_java_order(listed.map(|(subject, _)| subject));
        Ok(Json(page.of(subjects)).into_response())
    });
    Ok(answer.await?)
}

/// Look a schema up in a subject
#[utoipa::path(post, path = "/subjects/{subject}", tag = TAG,
    params(docs::SubjectPath, docs::Normalize, docs::Deleted, docs::Presentation),
    request_body = SchemaRequest,
    responses((status = 200, description = "The version that holds the schema", body = SchemaResponse)))]
pub(super) async fn look_up(
    app: AppState,
    Path(subject): Path<Requested>,
    params: Params,
    Body(request): Body<SchemaRequest>,
) -> Result<Response, ApiError> {
    let (submission, visibility) =
        (request.into_submission(&params, &app.limits)?, params.visibility());
    let presenter = Presenter::new(&app, &params)?;
    let Match { version, is_exact } =
        app.node.look_up(move |tx| tx.look_up(&subject, &submission, visibility)).await?;
    let body = app.node.read_unconfirmed(|state| presenter.version(&state.registry, &version))?;
    Ok(Json(body.without_status_if(is_exact)).into_response())
}

/// Get the highest version with some metadata
#[utoipa::path(get, path = "/subjects/{subject}/metadata", tag = TAG,
    params(
        docs::SubjectPath,
        ("key" = Option<String>, Query, example = "owner", description = "The name of a metadata property. It may be repeated, and each is paired with a `value` by position."),
        ("value" = Option<String>, Query, example = "checkout"),
        docs::Deleted,
        docs::Presentation,
    ),
    responses((status = 200, description = "The version", body = SchemaResponse)))]
pub(super) async fn get_by_metadata(
    app: AppState,
    Path(subject): Path<Requested>,
    params: Params,
) -> Result<Response, ApiError> {
    let properties: Vec<_> = params.each("key").zip(params.each("value")).collect();
    let presenter = Presenter::new(&app, &params)?;
    let answer = app.node.read_confirmed(|state| {
        let version = state.registry.latest_with(&subject, &properties, params.visibility())?;
        Ok(Json(presenter.version(&state.registry, version)?).into_response())
    });
    Ok(answer.await?)
}

/// Delete a subject
#[utoipa::path(delete, path = "/subjects/{subject}", tag = TAG,
    params(docs::SubjectPath, docs::Permanent),
    responses((status = 200, description = "The deleted versions", body = Vec<VersionNumber>)))]
pub(super) async fn delete_subject(
    author: Author,
    Path(subject): Path<Requested>,
    params: Params,
) -> Result<Json<Vec<VersionNumber>>, ApiError> {
    let (target, deletion) = (subject.to_string(), params.deletion());
    Ok(Json(author.write(&target, move |tx| tx.delete_subject(&subject, deletion)).await?))
}
