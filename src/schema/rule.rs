use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use utoipa::ToSchema;

/// What a new schema is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// One of Confluent's levels.
    Level(Level, Policy),
    /// The event rules: it reads the payloads of all earlier schemas, under [`Policy::Lenient`],
    /// and keeps the declared fields of the newest.
    Event,
}

/// Who must be able to read whose payloads, and how far back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
pub enum Level {
    None,
    #[default]
    Backward,
    BackwardTransitive,
    Forward,
    ForwardTransitive,
    Full,
    FullTransitive,
}

impl Level {
    /// The level that looks in the same directions, at the latest version only.
    pub fn base(self) -> Self {
        match self {
            Self::BackwardTransitive => Self::Backward,
            Self::ForwardTransitive => Self::Forward,
            Self::FullTransitive => Self::Full,
            base => base,
        }
    }

    pub fn is_transitive(self) -> bool {
        self != self.base()
    }

    /// Whether the new schema must read what old ones wrote.
    pub fn looks_backward(self) -> bool {
        matches!(self.base(), Self::Backward | Self::Full)
    }

    /// Whether old schemas must read what the new one writes.
    pub fn looks_forward(self) -> bool {
        matches!(self.base(), Self::Forward | Self::Full)
    }
}

/// Which payloads a JSON Schema's writer is taken to send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
pub enum Policy {
    /// Valid payloads that hold only declared properties.
    #[default]
    Lenient,
    /// Every valid payload.
    Strict,
}
