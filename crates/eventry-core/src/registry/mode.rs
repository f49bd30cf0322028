use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

/// What may be written in a scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Display, EnumString, VariantNames)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
pub enum Mode {
    #[default]
    Readwrite,
    Readonly,
    /// An older name for `READONLY`.
    ReadonlyOverride,
    /// Schemas come with their ids, and their level is not checked.
    Import,
}
