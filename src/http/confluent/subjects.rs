use axum::response::{IntoResponse, Response};

use super::{
    docs,
    params::{Params, UNLIMITED},
    request::{Body, SchemaRequest},
    response::{SchemaResponse, in_java_order},
};
use crate::{
    http::{ApiError, AppState, extract::Path, json::Json},
    registry::{Subject, VersionNumber, Visibility},
};

const TAG: &str = "Confluent: subjects";

/// List the subjects
#[utoipa::path(get, path = "/subjects", tag = TAG,
    params(
        ("subjectPrefix" = Option<String>, Query),
        docs::Deleted,
        ("deletedOnly" = Option<bool>, Query, description = "Only subjects with no live version."),
        docs::Paging,
    ),
    responses((status = 200, description = "Their names, sorted", body = Vec<String>)))]
pub(super) async fn list_subjects(app: AppState, params: Params) -> Result<Response, ApiError> {
    let (prefix, page) = (params.subject_prefix(), params.page(UNLIMITED)?);
    let (seen, deleted_only) = (params.visibility(), params.flag("deletedOnly"));
    let answer = app.node.read(|state| {
        let is_listed = |subject: &&Subject| match state.registry.latest(subject) {
            Some(_) => !deleted_only,
            None => deleted_only || seen == Visibility::All,
        };
        let subjects = in_java_order(state.registry.subjects(&prefix).filter(is_listed));
        Ok(Json(page.of(subjects)).into_response())
    });
    Ok(answer.await?)
}

/// Look a schema up in a subject
#[utoipa::path(post, path = "/subjects/{subject}", tag = TAG,
    params(docs::SubjectPath, docs::Normalize, docs::Deleted),
    request_body = SchemaRequest,
    responses((status = 200, description = "The version that holds it", body = SchemaResponse)))]
pub(super) async fn look_up(
    app: AppState,
    Path(subject): Path<String>,
    params: Params,
    Body(request): Body<SchemaRequest>,
) -> Result<Response, ApiError> {
    let (submission, seen) = (request.into_submission(&params, &app.limits)?, params.visibility());
    let version = app.node.dry_run(|tx| tx.look_up(&subject, &submission, seen)).await?;
    Ok(Json(SchemaResponse::matched(&app.node, &version)).into_response())
}

/// Delete a subject
#[utoipa::path(delete, path = "/subjects/{subject}", tag = TAG,
    params(docs::SubjectPath, docs::Permanent),
    responses((status = 200, description = "The deleted versions", body = Vec<VersionNumber>)))]
pub(super) async fn delete_subject(
    app: AppState,
    Path(subject): Path<Subject>,
    params: Params,
) -> Result<Json<Vec<VersionNumber>>, ApiError> {
    let (target, deletion) = (subject.clone(), params.deletion());
    Ok(Json(app.write(&target, move |tx| tx.delete_subject(&subject, deletion)).await?))
}
