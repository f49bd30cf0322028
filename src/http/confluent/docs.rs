//! The parameters that several routes share, as the OpenAPI document describes them.
//! [`Params`](super::params::Params) reads them.
#![expect(dead_code, reason = "these types are only described, never built")]

use utoipa::IntoParams;

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct SubjectPath {
    #[param(example = "orders-value")]
    subject: String,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct VersionPath {
    #[param(example = "orders-value")]
    subject: String,
    /// The version's number, or `latest` or -1 for the highest version that is not deleted.
    #[param(example = "latest")]
    version: String,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct IdPath {
    #[param(example = 1)]
    id: i32,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct GuidPath {
    /// The schema's guid, as a UUID with or without hyphens.
    #[param(example = "ee932e0e-a3cf-514a-4191-74ca45d62a60")]
    guid: String,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    #[param(minimum = 0)]
    offset: Option<i32>,
    /// The most entries to return. The default, -1, returns as many as the route allows.
    limit: Option<i32>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Deleted {
    /// Include soft-deleted subjects and versions.
    deleted: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Permanent {
    /// Delete for good. The subject or version must have been soft-deleted first.
    permanent: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Normalize {
    /// Normalize the schema first, by sorting its keys and references.
    normalize: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "camelCase")]
pub(super) struct Presentation {
    /// Return the schema in another form: `resolved` for Avro, and `serialized` or
    /// `ignore_extensions` for Protobuf.
    format: Option<String>,
    /// `qualified` gives each reference's subject with its context.
    reference_format: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Hint {
    /// The subject, or the context written as `:.context:`, in which to look for the id.
    subject: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "camelCase")]
pub(super) struct Inherited {
    /// Return the setting that is in force, even if it is inherited from the context or the
    /// registry.
    default_to_global: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ForceImport {
    /// Enter `IMPORT` mode even if versions are registered already, and keep them.
    force: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Recursive {
    /// For a context, clear the modes of its subjects too.
    recursive: Option<bool>,
}
