use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};
#[cfg(feature = "openapi")]
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use super::InvalidSchema;

/// The language that a schema is written in: Confluent's `schemaType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Format {
    Avro,
    Json,
    Protobuf,
    /// A format that a later release has stored. Its schemas are served, and never parsed.
    #[serde(skip)]
    Unknown(#[serde(skip)] &'static str),
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Avro, Self::Json, Self::Protobuf];

    pub fn name(self) -> &'static str {
        match self {
            Self::Avro => "AVRO",
            Self::Json => "JSON",
            Self::Protobuf => "PROTOBUF",
            Self::Unknown(name) => name,
        }
    }

    /// The format of a stored schema. The few bytes of an unknown name are never freed.
    pub fn stored(name: String) -> Self {
        name.parse().unwrap_or_else(|_| Self::Unknown(name.leak()))
    }

    pub(super) fn unknown(name: &str) -> InvalidSchema {
        let supported = Self::ALL.map(Self::name).join(", ");
        InvalidSchema(format!("schemaType {name} is unknown; give one of {supported}"))
    }
}

impl FromStr for Format {
    type Err = InvalidSchema;

    fn from_str(name: &str) -> Result<Self, InvalidSchema> {
        let found = Self::ALL.into_iter().find(|format| format.name() == name);
        found.ok_or_else(|| Self::unknown(name))
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[cfg(feature = "openapi")]
impl ToSchema for Format {}

#[cfg(feature = "openapi")]
impl PartialSchema for Format {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .schema_type(Type::String)
            .description(Some(
                "The language that a schema is written in: Confluent's `schemaType`.",
            ))
            .enum_values(Some(Self::ALL.map(Self::name)))
            .into()
    }
}
