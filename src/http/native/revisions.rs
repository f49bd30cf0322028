use std::{num::NonZeroU32, sync::Arc};

use axum::{extract::Request, http::StatusCode, response::Response};
use eventry_core::{
    decide::Registered,
    events::EventVersion,
    registry::{Reference, SchemaId, Subject, Version, VersionNumber},
};
use eventry_schema::Warning;
use jiff::Timestamp;
use semver::VersionReq;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::{
    examples,
    query::{Page, Paging},
    request::{json_body, not_json},
    saved::status,
};
use crate::http::{
    ApiError, AppState, Author, Code,
    author::WriteOptions,
    extract::{Path, Query},
    json::Json,
};

const TAG: &str = "Revisions";

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct VersionPath {
    #[serde(rename = "type")]
    #[param(example = "com.example.parcel.sent")]
    name: String,
    /// The event version.
    #[param(value_type = u32, minimum = 1, example = 2)]
    n: NonZeroU32,
}

impl VersionPath {
    fn version(&self) -> EventVersion {
        EventVersion(self.n.get())
    }
}

/// Identifies a revision, both by its number and by its subject, version and id in Confluent's API.
#[derive(Serialize, ToSchema)]
struct RevisionPlace {
    subject: Subject,
    id: SchemaId,
    /// The revision's version number within its subject, as Confluent's API counts.
    version: VersionNumber,
    #[schema(value_type = String, example = "1.0.0")]
    revision: Option<semver::Version>,
}

impl From<&Version> for RevisionPlace {
    fn from(Version { subject, number, schema, revision, .. }: &Version) -> Self {
        Self {
            subject: subject.clone(),
            id: schema.id(),
            version: *number,
            revision: revision.clone(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct RegisteredRevision {
    #[serde(flatten)]
    place: RevisionPlace,
    /// Whether this is the newest revision. Registering an older revision's schema again does not
    /// make it the newest.
    latest: bool,
    warnings: Vec<Warning>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Revision {
    #[serde(flatten)]
    place: RevisionPlace,
    #[schema(value_type = String, format = DateTime)]
    registered_at: Timestamp,
    /// Who registered it: the name of an API key, or `oidc:` followed by a token's subject.
    registered_by: Arc<str>,
    #[schema(value_type = Value)]
    schema: Box<RawValue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<Reference>,
}

impl Revision {
    fn of(version: &Arc<Version>) -> Self {
        let content = &version.schema.content;
        let schema = RawValue::from_string(content.text.to_string());
        Self {
            place: (&**version).into(),
            registered_at: version.written.at,
            registered_by: version.written.by.clone(),
            schema: schema.expect("an event type's schemas are JSON"),
            references: content.references.clone(),
        }
    }
}

/// Register a revision
///
/// The body is the payload's JSON Schema. It is held to the event rules: a break is 409, with
/// `findings`. `force` waives `unproven`, and the removal of a field that is marked deprecated.
#[utoipa::path(post, path = "/event-types/{type}/versions/{n}/schemas", tag = TAG,
    params(VersionPath, WriteOptions),
    request_body(content = Value, example = json!(examples::payload_schema())),
    responses(
        (status = 201, description = "A new revision", body = RegisteredRevision),
        (status = 200, description = "The schema is a revision already", body = RegisteredRevision),
    ))]
pub(super) async fn add_revision(
    author: Author,
    Path(path): Path<VersionPath>,
    Query(options): Query<WriteOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let body = json_body(request, author.limits.schema()).await?;
    let schema = Arc::from(str::from_utf8(&body).map_err(not_json)?);
    let target = path.version().append_to(&path.name);
    let registered = options.run(&author, &target, move |tx| {
        tx.register_revision(&path.name, path.version(), &schema, options.force.into())
    });
    let Registered { version, created, is_latest, warnings, .. } = registered.await?;
    let body = RegisteredRevision { place: (&*version).into(), latest: is_latest, warnings };
    Ok(Json(body).with_status(status(created)))
}

/// List the revisions of a version
#[utoipa::path(get, path = "/event-types/{type}/versions/{n}/schemas", tag = TAG,
    params(VersionPath, Paging),
    responses((status = 200, description = "The revisions, oldest first", body = Page<Revision>)))]
pub(super) async fn list_revisions(
    app: AppState,
    Path(path): Path<VersionPath>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Revision>>, ApiError> {
    let page = app.node.read_confirmed(|state| {
        let event_type = state.catalog.require_type(&path.name)?;
        Ok(paging.page(state.revisions(event_type, path.version()), Revision::of))
    });
    Ok(Json(page.await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct RevisionQuery {
    /// A semver requirement, or one whole revision. By default, the newest in the type's range.
    #[param(example = "^1.0")]
    revision: Option<String>,
    /// Consider only the revisions of this event version, even if it is outside the type's range.
    #[param(value_type = Option<u32>, minimum = 1)]
    version: Option<NonZeroU32>,
}

impl RevisionQuery {
    fn requirement(&self) -> Result<Option<VersionReq>, ApiError> {
        let Some(text) = self.revision.as_deref().filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        // The library would read `1.2.0` as `^1.2.0`.
        let exact = text.parse::<semver::Version>().map(|revision| format!("={revision}"));
        exact.as_deref().unwrap_or(text).parse().map(Some).map_err(|error| {
            ApiError::new(Code::InvalidParameter, format!("Invalid semver requirement: {error}."))
        })
    }
}

/// Get the highest revision of a version, or that meets a requirement
#[utoipa::path(get, path = "/event-types/{type}/schema", tag = TAG,
    params(("type" = String, Path, example = "com.acmeretail.order.placed"), RevisionQuery),
    responses((status = 200, description = "The revision", body = Revision)))]
pub(super) async fn find_revision(
    app: AppState,
    Path(name): Path<String>,
    Query(query): Query<RevisionQuery>,
) -> Result<Json<Revision>, ApiError> {
    let requirement = query.requirement()?;
    let version = query.version.map(|number| EventVersion(number.get()));
    let revision = app.node.read_confirmed(|state| {
        state
            .find_revision(state.catalog.require_type(&name)?, version, requirement.as_ref())
            .map(Revision::of)
    });
    Ok(Json(revision.await?))
}

/// Undo a revision
///
/// The schema can still be fetched by its id, and its revision number is never used again. Deleting
/// the only revision of a version in the type's range is refused with 409, unless it is forced.
#[utoipa::path(delete, path = "/event-types/{type}/versions/{n}/schemas/{revision}", tag = TAG,
    params(VersionPath, ("revision" = String, Path, example = "2.0.0"), WriteOptions),
    responses((status = 204, description = "Deleted")))]
pub(super) async fn delete_revision(
    author: Author,
    Path((name, n, revision)): Path<(String, NonZeroU32, semver::Version)>,
    Query(options): Query<WriteOptions>,
) -> Result<StatusCode, ApiError> {
    let version = EventVersion(n.get());
    let target = version.append_to(&name);
    let force = options.force.into();
    options
        .run(&author, &target, move |tx| tx.delete_revision(&name, version, &revision, force))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
