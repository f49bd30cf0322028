use std::fmt;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_with::skip_serializing_none;

use super::EventVersion;

/// Notice that a version, an alias or, with neither named, the whole type is going away.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Deprecation {
    pub version: Option<EventVersion>,
    pub alias: Option<String>,
    /// From this day, in UTC, what it covers may be removed. The date itself refuses no event.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = Date))]
    #[serde(default, deserialize_with = "day")]
    pub sunset: Option<Date>,
    pub successor: Option<String>,
    pub reason: Option<String>,
    /// When the deprecation was announced. The server sets this.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime, read_only))]
    pub announced_at: Option<Timestamp>,
}

fn day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let day = Option::<Date>::deserialize(deserializer);
    day.map_err(|_| de::Error::custom("give a day of the calendar, as YYYY-MM-DD"))
}

/// A part of an event type that producers can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part<'a> {
    WholeType,
    Version(EventVersion),
    Alias(&'a str),
}

impl Deprecation {
    pub fn part(&self) -> Part<'_> {
        match (self.version, &self.alias) {
            (Some(version), _) => Part::Version(version),
            (None, Some(alias)) => Part::Alias(alias),
            (None, None) => Part::WholeType,
        }
    }

    pub fn covers(&self, part: Part<'_>) -> bool {
        self.part() == Part::WholeType || self.part() == part
    }

    /// The warning that a producer gets.
    pub fn notice(&self, type_name: &str) -> String {
        let mut notice = match self.part() {
            Part::WholeType => format!("{type_name} is deprecated"),
            part => format!("{part} of {type_name} is deprecated"),
        };
        notice.extend(self.sunset.map(|sunset| format!(" and may be removed from {sunset}")));
        notice.extend(self.successor.as_ref().map(|successor| format!("; use {successor}")));
        notice.extend(self.reason.as_ref().map(|reason| format!(" ({reason})")));
        notice
    }
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WholeType => f.write_str("the whole type"),
            Self::Version(version) => write!(f, "version {version}"),
            Self::Alias(alias) => write!(f, "the alias {alias}"),
        }
    }
}
