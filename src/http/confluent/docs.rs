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
    /// A number, or `latest` or -1 for the highest live version.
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
    /// A UUID, or its 32 digits.
    #[param(example = "ee932e0e-a3cf-514a-4191-74ca45d62a60")]
    guid: String,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    #[param(minimum = 0)]
    offset: Option<i32>,
    /// -1 is the default.
    limit: Option<i32>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Deleted {
    /// Include what is soft-deleted.
    deleted: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Permanent {
    /// Erase what is soft-deleted already.
    permanent: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Normalize {
    /// Sort the schema's keys and references first.
    normalize: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "camelCase")]
pub(super) struct Presentation {
    /// `resolved` for Avro, and `serialized` or `ignore_extensions` for Protobuf.
    format: Option<String>,
    /// `qualified` gives each reference's subject with its context.
    reference_format: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Hint {
    /// Where to seek the id: a subject, or `:.context:`.
    subject: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "camelCase")]
pub(super) struct Inherited {
    /// Give what is in force after inheritance.
    default_to_global: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ForceImport {
    /// Enter `IMPORT` beside the versions that are there.
    force: Option<bool>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Recursive {
    /// On a context, clear its subjects' modes too.
    recursive: Option<bool>,
}
