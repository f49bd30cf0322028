use std::{collections::BTreeMap, sync::Arc};

use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    docs,
    params::{Params, THOUSAND, UNLIMITED, schema_id},
    response::{SchemaResponse, bare_text, in_java_order},
};
use crate::{
    http::{ApiError, App, AppState, extract::Path, json::Json},
    node::Reply,
    registry::{Guid, RegistryError, SchemaId, Subject, Version, VersionNumber},
    schema::Format,
};

const TAG: &str = "Confluent: schemas";

/// List the versions of all subjects
#[utoipa::path(get, path = "/schemas", tag = TAG,
    params(
        ("subjectPrefix" = Option<String>, Query),
        docs::Deleted,
        ("latestOnly" = Option<bool>, Query),
        docs::Paging,
    ),
    responses((status = 200, description = "At most 1,000, by subject and then version", body = Vec<SchemaResponse>)))]
pub(super) async fn list_schemas(app: AppState, params: Params) -> Result<Response, ApiError> {
    let (prefix, page) = (params.subject_prefix(), params.page(THOUSAND)?);
    let (seen, latest_only) = (params.visibility(), params.flag("latestOnly"));
    let versions = app.node.read(|state| {
        let versions =
            in_java_order(state.registry.subjects(&prefix)).into_iter().flat_map(|subject| {
                let mut versions = state.registry.versions(subject).filter(|v| seen.shows(v));
                let latest = versions.next_back();
                versions.take(if latest_only { 0 } else { usize::MAX }).chain(latest)
            });
        Ok(page.of(versions.cloned()))
    });
    let versions = versions.await?;
    let bodies: Vec<_> = versions.iter().map(|v| SchemaResponse::stored(&app.node, v)).collect();
    Ok(Json(bodies).into_response())
}

/// List the schema types
#[utoipa::path(get, path = "/schemas/types", tag = TAG,
    responses((status = 200, description = "The values of `schemaType`", body = Vec<Format>)))]
pub(super) async fn list_formats() -> Json<&'static [Format]> {
    Json(&Format::ALL)
}

/// Get a schema by id
///
/// A soft-deleted schema is found too, since messages still carry its id.
#[utoipa::path(get, path = "/schemas/ids/{id}", tag = TAG,
    params(
        docs::IdPath,
        ("subject" = Option<String>, Query, description = "The subject to name in the answer, if it holds the schema."),
        ("fetchMaxId" = Option<bool>, Query),
    ),
    responses((status = 200, description = "The schema", body = SchemaResponse)))]
pub(super) async fn get_by_id(
    app: AppState,
    Path(id): Path<String>,
    params: Params,
) -> Result<Response, ApiError> {
    let id = schema_id(&id)?;
    let hint = params.text("subject").map(|subject| Subject::unchecked(&subject));
    let wants_max_id = params.flag("fetchMaxId");
    let answer = app.node.recall(0, |state| {
        let hinted = hint.as_ref().and_then(|hint| state.registry.holders_in(id, hint).next_back());
        let holder = hinted.map_or_else(|| state.registry.holder(id), Ok)?;
        let mut body = SchemaResponse::stored(&app.node, holder);
        (body.id, body.max_id) = (None, wants_max_id.then(|| state.registry.last_id()));
        let response = Json(body).into_response();
        Ok(if wants_max_id { Reply::Provisional(response) } else { Reply::Final(response) })
    });
    Ok(answer.await?)
}

/// Get a schema's text by id
#[utoipa::path(get, path = "/schemas/ids/{id}/schema", tag = TAG,
    params(docs::IdPath),
    responses((status = 200, description = "Its text, unquoted", body = Value)))]
pub(super) async fn get_text_by_id(
    app: AppState,
    Path(id): Path<String>,
) -> Result<Response, ApiError> {
    let id = schema_id(&id)?;
    let answer =
        app.node.recall(0, |state| Ok(Reply::Final(bare_text(state.registry.require_schema(id)?))));
    Ok(answer.await?)
}

/// Get a schema by guid
#[utoipa::path(get, path = "/schemas/guids/{guid}", tag = TAG,
    params(docs::GuidPath),
    responses((status = 200, description = "The schema", body = SchemaResponse)))]
pub(super) async fn get_by_guid(
    app: AppState,
    Path(guid): Path<String>,
) -> Result<Response, ApiError> {
    let not_found = || RegistryError::IdNotFound(guid.clone());
    let wanted = Guid(guid.parse().map_err(|_| not_found())?);
    let answer = app.node.recall(0, |state| {
        let schema = state.registry.schemas_with_guid(wanted).next().ok_or_else(not_found)?;
        let mut body = SchemaResponse::stored(&app.node, state.registry.holder(schema.id)?);
        (body.subject, body.version, body.id) = (None, None, None);
        Ok(Reply::Final(Json(body).into_response()))
    });
    Ok(answer.await?)
}

#[derive(Serialize, ToSchema)]
pub(super) struct ContextId {
    context: &'static str,
    id: SchemaId,
}

/// List the ids of a guid
#[utoipa::path(get, path = "/schemas/guids/{guid}/ids", tag = TAG,
    params(docs::GuidPath),
    responses((status = 200, description = "None if the guid is unknown", body = Vec<ContextId>)))]
pub(super) async fn list_ids_of_guid(
    app: AppState,
    Path(guid): Path<String>,
) -> Result<Json<Vec<ContextId>>, ApiError> {
    let ids = app.node.read(|state| {
        let schemas =
            guid.parse().into_iter().flat_map(|guid| state.registry.schemas_with_guid(Guid(guid)));
        Ok(schemas.map(|schema| ContextId { context: ".", id: schema.id }).collect())
    });
    Ok(Json(ids.await?))
}

#[derive(Serialize, ToSchema)]
pub(super) struct SubjectVersion {
    subject: Subject,
    version: VersionNumber,
}

/// List the subjects that hold a schema
#[utoipa::path(get, path = "/schemas/ids/{id}/subjects", tag = TAG,
    params(docs::IdPath, docs::Deleted, docs::Paging),
    responses((status = 200, description = "Their names", body = Vec<String>)))]
pub(super) async fn list_subjects_of_id(
    app: AppState,
    Path(id): Path<String>,
    params: Params,
) -> Result<Json<Vec<Subject>>, ApiError> {
    Ok(Json(holders(&app, &id, &params).await?.into_iter().map(|held| held.subject).collect()))
}

/// List the versions that hold a schema
#[utoipa::path(get, path = "/schemas/ids/{id}/versions", tag = TAG,
    params(docs::IdPath, docs::Deleted, docs::Paging),
    responses((status = 200, description = "The highest in each subject", body = Vec<SubjectVersion>)))]
pub(super) async fn list_versions_of_id(
    app: AppState,
    Path(id): Path<String>,
    params: Params,
) -> Result<Json<Vec<SubjectVersion>>, ApiError> {
    Ok(Json(holders(&app, &id, &params).await?))
}

async fn holders(app: &App, id: &str, params: &Params) -> Result<Vec<SubjectVersion>, ApiError> {
    let (id, page, seen) = (schema_id(id)?, params.page(UNLIMITED)?, params.visibility());
    let holders = app.node.read(|state| {
        state.registry.require_schema(id)?;
        let place = |held: &Arc<Version>| (held.subject.clone(), held.number);
        let highest: BTreeMap<_, _> =
            state.registry.holders(id).filter(|held| seen.shows(held)).map(place).collect();
        Ok(page
            .of(highest.into_iter().map(|(subject, version)| SubjectVersion { subject, version })))
    });
    Ok(holders.await?)
}
