use std::collections::BTreeMap;

use axum::response::{IntoResponse, Response};
use eventry_core::{
    State,
    registry::{Context, Guid, Prefix, RegistryError, SchemaId, Subject, Version, VersionNumber},
};
use eventry_schema::Format;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    docs,
    params::{MAX_LIST_LENGTH, Params, UNLIMITED, schema_id},
    response::{Presenter, SchemaResponse, in_java_order},
};
use crate::{
    http::{ApiError, App, AppState, extract::Path, json::Json},
    node::Reply,
};

const TAG: &str = "Confluent: schemas";

/// List the versions of all subjects
#[utoipa::path(get, path = "/schemas", tag = TAG,
    params(
        ("subjectPrefix" = Option<String>, Query, description = "List only the subjects that start with this. By default, those of the default context are listed, and `:*:` lists all contexts."),
        docs::Deleted,
        ("latestOnly" = Option<bool>, Query),
        ("aliases" = Option<bool>, Query, description = "Also list the subjects that matching aliases stand for, each with its `aliases`."),
        ("revisions" = Option<bool>, Query, description = "Add the revision numbers of event types' schemas."),
        ("ruleType" = Option<String>, Query),
        docs::Paging,
    ),
    responses((status = 200, description = "At most 1,000 versions, sorted by subject and then version", body = Vec<SchemaResponse>)))]
pub(super) async fn list_schemas(app: AppState, params: Params) -> Result<Response, ApiError> {
    let (prefix, rule_type) =
        (params.text("subjectPrefix").unwrap_or_default(), params.text("ruleType"));
    let (page, presenter) = (params.page(MAX_LIST_LENGTH)?, Presenter::new(&app, &params)?);
    let (visibility, latest_only) = (params.visibility(), params.flag("latestOnly"));
    let has_rule = move |version: &Version| {
        let rules = version.schema.content.rule_set.as_ref();
        rule_type
            .as_ref()
            .is_none_or(|wanted| rules.is_some_and(|rules| rules.has_rule_of_type(wanted)))
    };
    let answer = app.node.read_confirmed_list(move |State { registry, .. }| {
        let prefix = Prefix(&prefix);
        let mut aliases = BTreeMap::<Subject, Vec<&Subject>>::new();
        if params.flag("aliases") {
            let start = prefix.start();
            for (alias, target) in
                registry.aliases(&start).filter(|(alias, _)| prefix.covers(alias))
            {
                aliases.entry(target).or_default().push(alias);
            }
        }
        let subjects = registry
            .subjects(&prefix.start())
            .filter(|subject| prefix.covers(subject))
            .chain(aliases.keys());
        let versions = in_java_order(subjects).into_iter().flat_map(|subject| {
            let mut versions =
                registry.versions(subject).filter(|version| visibility.shows(version));
            let latest = versions.next_back();
            versions.take(if latest_only { 0 } else { usize::MAX }).chain(latest)
        });
        let mut bodies = Vec::new();
        for version in page.of(versions.filter(|version| has_rule(version))) {
            let mut body = presenter.version(registry, version)?;
            body.aliases = aliases.get(&version.subject).map(Vec::as_slice);
            bodies.push(body);
        }
        Ok(Json(bodies).into_response())
    });
    Ok(answer.await?)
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
    params(docs::IdPath, docs::Hint, docs::Presentation, ("fetchMaxId" = Option<bool>, Query)),
    responses((status = 200, description = "The schema", body = SchemaResponse)))]
pub(super) async fn get_by_id(
    app: AppState,
    Path(id): Path<String>,
    params: Params,
) -> Result<Response, ApiError> {
    let (id, hint, presenter) = (schema_id(&id)?, params.hint(), Presenter::new(&app, &params)?);
    let wants_max_id = params.flag("fetchMaxId");
    let answer = app.node.read_from_memory(|State { registry, .. }| {
        let holder = registry.holder(id, hint.as_ref())?;
        let mut body = presenter.version(registry, holder)?;
        // Confluent leaves `id` out, but Python's client caches this answer as the whole version.
        body.max_id = wants_max_id.then(|| registry.context(&holder.schema.key.0).last_id);
        let is_final = !wants_max_id && registry.is_certain_holder(holder, hint.as_ref());
        Ok(Reply::final_if(is_final, Json(body).into_response()))
    });
    Ok(answer.await?)
}

/// Get a schema's text by id
#[utoipa::path(get, path = "/schemas/ids/{id}/schema", tag = TAG,
    params(docs::IdPath, docs::Hint, docs::Presentation),
    responses((status = 200, description = "The schema's text, not wrapped in a JSON string", body = Value)))]
pub(super) async fn get_text_by_id(
    app: AppState,
    Path(id): Path<String>,
    params: Params,
) -> Result<Response, ApiError> {
    let (id, hint, presenter) = (schema_id(&id)?, params.hint(), Presenter::new(&app, &params)?);
    let answer = app.node.read_from_memory(|State { registry, .. }| {
        let holder = registry.holder(id, hint.as_ref())?;
        Ok(Reply::final_if(
            registry.is_certain_holder(holder, hint.as_ref()),
            presenter.bare_text(registry, holder)?,
        ))
    });
    Ok(answer.await?)
}

/// Get a schema by guid
#[utoipa::path(get, path = "/schemas/guids/{guid}", tag = TAG,
    params(docs::GuidPath, docs::Presentation),
    responses((status = 200, description = "The schema", body = SchemaResponse)))]
pub(super) async fn get_by_guid(
    app: AppState,
    Path(guid): Path<String>,
    params: Params,
) -> Result<Response, ApiError> {
    let not_found = || RegistryError::IdNotFound(guid.clone());
    let (wanted, presenter) =
        (Guid(guid.parse().map_err(|_| not_found())?), Presenter::new(&app, &params)?);
    let answer = app.node.read_from_memory(|State { registry, .. }| {
        let holder =
            registry.schemas_with_guid(wanted).find_map(|schema| registry.any_holder(&schema.key));
        let mut body = presenter.version(registry, holder.ok_or_else(not_found)?)?;
        (body.subject, body.version, body.id) = (None, None, None);
        Ok(Reply::Final(Json(body).into_response()))
    });
    Ok(answer.await?)
}

#[derive(Serialize, ToSchema)]
pub(super) struct ContextId {
    #[schema(value_type = String)]
    context: Context,
    id: SchemaId,
}

/// List the ids of a guid
#[utoipa::path(get, path = "/schemas/guids/{guid}/ids", tag = TAG,
    params(docs::GuidPath),
    responses((status = 200, description = "The id in each context, or an empty list if the guid is unknown", body = Vec<ContextId>)))]
pub(super) async fn list_ids_of_guid(
    app: AppState,
    Path(guid): Path<String>,
) -> Result<Json<Vec<ContextId>>, ApiError> {
    let ids = app.node.read_confirmed(|state| {
        let schemas =
            guid.parse().into_iter().flat_map(|guid| state.registry.schemas_with_guid(Guid(guid)));
        Ok(schemas
            .map(|schema| ContextId { context: schema.key.0.clone(), id: schema.id() })
            .collect())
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
    params(docs::IdPath, docs::Hint, docs::Deleted, docs::Paging),
    responses((status = 200, description = "The names of the subjects", body = Vec<String>)))]
pub(super) async fn list_subjects_of_id(
    app: AppState,
    Path(id): Path<String>,
    params: Params,
) -> Result<Json<Vec<Subject>>, ApiError> {
    Ok(Json(holders(&app, &id, &params).await?.into_iter().map(|holder| holder.subject).collect()))
}

/// List the versions that hold a schema
#[utoipa::path(get, path = "/schemas/ids/{id}/versions", tag = TAG,
    params(docs::IdPath, docs::Hint, docs::Deleted, docs::Paging),
    responses((status = 200, description = "The highest version of each subject that holds the schema", body = Vec<SubjectVersion>)))]
pub(super) async fn list_versions_of_id(
    app: AppState,
    Path(id): Path<String>,
    params: Params,
) -> Result<Json<Vec<SubjectVersion>>, ApiError> {
    Ok(Json(holders(&app, &id, &params).await?))
}

async fn holders(app: &App, id: &str, params: &Params) -> Result<Vec<SubjectVersion>, ApiError> {
    let (id, page, visibility) = (schema_id(id)?, params.page(UNLIMITED)?, params.visibility());
    let holders = app.node.read_confirmed(|State { registry, .. }| {
        let key = &registry.holder(id, params.hint().as_ref())?.schema.key;
        let visible = registry.holders(key).filter(|holder| visibility.shows(holder));
        let highest: BTreeMap<_, _> =
            visible.map(|holder| (holder.subject.clone(), holder.number)).collect();
        Ok(page
            .of(highest.into_iter().map(|(subject, version)| SubjectVersion { subject, version })))
    });
    Ok(holders.await?)
}
