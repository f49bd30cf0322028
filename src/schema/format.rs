use std::str::FromStr;

use serde::Serialize;
use utoipa::ToSchema;

use super::InvalidSchema;

/// The language that a schema is written in: Confluent's `schemaType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Format {
    Json,
}

impl Format {
    pub const ALL: [Self; 1] = [Self::Json];

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "JSON",
        }
    }
}

impl FromStr for Format {
    type Err = InvalidSchema;

    fn from_str(name: &str) -> Result<Self, InvalidSchema> {
        let found = Self::ALL.into_iter().find(|format| format.name() == name);
        found.ok_or_else(|| {
            let supported = Self::ALL.map(Self::name).join(", ");
            InvalidSchema(format!(
                "schemaType {name} is not supported; this server takes {supported}"
            ))
        })
    }
}
