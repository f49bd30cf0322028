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
    #[param(example = "d6ffb825-8b58-1cd4-5cbb-ef152df40189")]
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
