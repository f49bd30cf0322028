use std::{collections::BTreeMap, sync::Arc};

use axum::response::{IntoResponse, Response};
use eventry_core::{
    State,
    events::{CLOUDEVENTS, Envelope, EventType},
    registry::{
        Config, Context, Guid, Metadata, Reference, RuleSet, SchemaId, Subject, Version,
        VersionNumber,
    },
};
use eventry_schema::{Format, InvalidSchema, Loader, Origin};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema};

use crate::http::{
    ApiError, AppState,
    extract::{Query, flag},
    json::Json,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ExportQuery {
    /// Give every version, the soft-deleted ones too, and not only each subject's newest.
    #[serde(default, deserialize_with = "flag")]
    history: bool,
    /// Parse each schema, and give the reason for each that cannot be analysed.
    #[serde(default, deserialize_with = "flag")]
    analyse: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Export<'a> {
    /// The sequence number of the last change that the export includes.
    sequence: i64,
    /// The declared envelopes. The built-in `cloudevents` is left out.
    envelopes: Vec<&'a Envelope>,
    event_types: Vec<&'a EventType>,
    /// The schema versions of all contexts, sorted by subject and then by version.
    schemas: Vec<ExportedVersion<'a>>,
    #[schema(value_type = Vec<String>)]
    contexts: Vec<&'a Context>,
    /// The settings of each subject and context, without those that it inherits.
    #[schema(value_type = HashMap<String, Config>)]
    configs: BTreeMap<&'a Subject, &'a Config>,
    /// The size in bytes of the largest schema that this server accepts.
    max_schema_bytes: usize,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ExportedVersion<'a> {
    subject: &'a Subject,
    version: VersionNumber,
    id: SchemaId,
    guid: Guid,
    #[schema(value_type = Option<String>)]
    revision: Option<&'a semver::Version>,
    deleted: bool,
    origin: Origin,
    schema_type: Format,
    schema: &'a str,
    #[schema(value_type = Vec<Reference>)]
    references: &'a [Reference],
    metadata: Option<&'a Metadata>,
    rule_set: Option<&'a RuleSet>,
    /// Why this imported schema cannot be analysed. It is present only with `analyse=true`.
    unanalysable: Option<String>,
}

/// Get the whole catalog as it is at one moment
///
/// The answer is one consistent snapshot, whatever is written meanwhile, whereas separate lists can
/// each see different writes. It has no keys, subscriptions or modes.
#[utoipa::path(get, path = "/export", tag = "Event types", params(ExportQuery),
    responses((status = 200, description = "A snapshot of the registry", body = Export)))]
pub(super) async fn get_export(
    app: AppState,
    Query(query): Query<ExportQuery>,
) -> Result<Response, ApiError> {
    let max_schema_bytes = app.limits.max_schema_bytes;
    let answer = app.node.read_confirmed_on_worker(move |state, caches| {
        Ok(Json(Export::of(state, &query, caches, max_schema_bytes)).into_response())
    });
    Ok(answer.await?)
}

impl<'a> Export<'a> {
    fn of(
        State { sequence, registry, catalog, .. }: &'a State,
        query: &ExportQuery,
        loader: &dyn Loader,
        max_schema_bytes: usize,
    ) -> Self {
        let subjects = registry.subjects("");
        let versions: Vec<_> = match query.history {
            true => subjects.flat_map(|subject| registry.versions(subject)).collect(),
            false => subjects.filter_map(|subject| registry.latest(subject)).collect(),
        };
        let envelopes = catalog.envelopes().filter(|envelope| envelope.name != CLOUDEVENTS);
        let contexts = registry.contexts().filter(|(_, record)| record.listed);
        let exported = |version: &'a Arc<Version>| {
            let parsed = query.analyse.then(|| loader.load_once(registry.source(&version.schema)));
            ExportedVersion::of(version, parsed.and_then(Result::err))
        };
        Self {
            sequence: *sequence,
            envelopes: envelopes.map(Arc::as_ref).collect(),
            event_types: catalog.types().map(Arc::as_ref).collect(),
            schemas: versions.into_iter().map(exported).collect(),
            contexts: contexts.map(|(context, _)| context).collect(),
            configs: registry.configs().collect(),
            max_schema_bytes,
        }
    }
}

impl<'a> ExportedVersion<'a> {
    fn of(
        Version { subject, number, schema, deleted, revision, origin, .. }: &'a Version,
        fault: Option<InvalidSchema>,
    ) -> Self {
        Self {
            subject,
            version: *number,
            id: schema.id(),
            guid: schema.guid,
            revision: revision.as_ref(),
            deleted: *deleted,
            origin: *origin,
            schema_type: schema.content.format,
            schema: &schema.content.text,
            references: &schema.content.references,
            metadata: schema.content.metadata.as_deref(),
            rule_set: schema.content.rule_set.as_deref(),
            unanalysable: fault.map(|fault| fault.0),
        }
    }
}
