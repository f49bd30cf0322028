use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// The compatibility rule that a new schema must meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// One of Confluent's levels.
    Level(Level, Policy),
    /// The event rules. The new schema must read the payloads of all earlier schemas, under
    /// [`Policy::Lenient`], and keep the declared fields of the newest.
    Event,
}

impl Rule {
    /// The names of the levels, and `EVENT` for the event rules.
    pub fn names() -> Vec<&'static str> {
        [Level::VARIANTS, &["EVENT"]].concat()
    }

    /// The rule with one of [`Self::names`], in any letter case.
    pub fn named(name: &str, policy: Policy) -> Option<Self> {
        let level = name.parse().ok().map(|level| Self::Level(level, policy));
        level.or(name.eq_ignore_ascii_case("EVENT").then_some(Self::Event))
    }
}

/// A compatibility level, as in Confluent. `BACKWARD` means that the new schema reads what the
/// latest version wrote, `FORWARD` the reverse, and `FULL` both. The transitive levels check every
/// earlier version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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

    /// The directions that the level checks. Forward comes first, as in Confluent's messages.
    pub fn directions(self) -> &'static [Direction] {
        match self.base() {
            Self::Backward => &[Direction::Backward],
            Self::Forward => &[Direction::Forward],
            Self::Full => &[Direction::Forward, Direction::Backward],
            _ => &[],
        }
    }
}

/// Who reads whose payloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The earlier schema reads what the new one writes.
    Forward,
    /// The new schema reads what the earlier one wrote.
    Backward,
}

impl Direction {
    /// Orders a later and an earlier thing as the writer and the reader. Given a writer and a
    /// reader, it gives back the later and the earlier.
    pub fn writer_and_reader<T>(self, later: T, earlier: T) -> (T, T) {
        match self {
            Self::Forward => (later, earlier),
            Self::Backward => (earlier, later),
        }
    }
}

/// Which payloads a JSON Schema's writer is taken to send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
pub enum Policy {
    /// The writer sends valid payloads that hold only declared properties.
    #[default]
    Lenient,
    /// The writer may send any valid payload.
    Strict,
}
