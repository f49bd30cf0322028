use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::EnumString;
use utoipa::ToSchema;

use super::InvalidSchema;

/// The language that a schema is written in: Confluent's `schemaType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Format {
    Avro,
    Json,
    Protobuf,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Avro, Self::Json, Self::Protobuf];

    pub fn name(self) -> &'static str {
        match self {
            Self::Avro => "AVRO",
            Self::Json => "JSON",
            Self::Protobuf => "PROTOBUF",
        }
    }

    /// Whether different stored texts can be the same schema, which then takes parsing to see.
    pub fn has_many_spellings(self) -> bool {
        self == Self::Avro
    }
}

impl FromStr for Format {
    type Err = InvalidSchema;

    fn from_str(name: &str) -> Result<Self, InvalidSchema> {
        let found = Self::ALL.into_iter().find(|format| format.name() == name);
        found.ok_or_else(|| {
            let supported = Self::ALL.map(Self::name).join(", ");
            InvalidSchema(format!("schemaType {name} is unknown; give one of {supported}"))
        })
    }
}

/// Another form of a stored text: Confluent's `format` parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Style {
    /// Avro, with the referenced types inlined.
    Resolved,
    /// Protobuf, as a `FileDescriptorProto` in base64.
    Serialized,
    /// Protobuf, without extensions and custom options.
    IgnoreExtensions,
}
