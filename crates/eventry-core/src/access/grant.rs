use serde::{Deserialize, Serialize};
use serde_with::{DefaultOnNull, serde_as};
use strum::{Display, EnumString};

use crate::definition::Definition;

/// A level of access. A writer may do all that a reader may, and an admin all that a writer may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, Display, EnumString)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    /// Reads, validates and makes dry runs.
    Reader,
    /// Registers schemas, declares event types and soft-deletes.
    Writer,
    /// Forces, erases, and changes config, modes, envelopes and keys.
    Admin,
}

/// What someone may do.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub role: Role,
    /// A writer changes only what has a qualified name that starts with one of these, if any are given.
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(default)]
    pub prefixes: Vec<String>,
}

impl Definition for Grant {}

impl From<Role> for Grant {
    fn from(role: Role) -> Self {
        Self { role, prefixes: Vec::new() }
    }
}
