use std::fmt;

use serde::{Deserialize, Serialize};

use crate::version_suffix;

/// The integer version of an event type. A breaking change needs a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EventVersion(pub u32);

impl EventVersion {
    pub const FIRST: Self = Self(1);

    /// `name` as this version spells it, in a subject or a routing key.
    pub fn append_to(self, name: &str) -> String {
        match self {
            Self::FIRST => name.to_owned(),
            later => format!("{name}.v{later}"),
        }
    }

    /// Splits `order.placed.v2` into `order.placed` and 2.
    pub fn split_from(name: &str) -> Option<(&str, Self)> {
        version_suffix::split(name).map(|(stem, number)| (stem, Self(number)))
    }
}

impl Default for EventVersion {
    fn default() -> Self {
        Self::FIRST
    }
}

impl fmt::Display for EventVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The versions whose events are accepted, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct VersionRange {
    pub min: EventVersion,
    pub max: EventVersion,
}

impl VersionRange {
    /// Keeps every walk over a range short.
    const MAX_WIDTH: u32 = 1000;

    /// Every version that a type could ever have. It is too wide to walk over.
    pub(crate) const ALL: Self = Self { min: EventVersion::FIRST, max: EventVersion(u32::MAX) };

    /// The narrowest range that holds all the versions, if there are any.
    pub(crate) fn spanning(versions: impl Iterator<Item = EventVersion>) -> Option<Self> {
        let each = versions.map(|version| Self { min: version, max: version });
        each.reduce(|span, next| Self { min: span.min.min(next.min), max: span.max.max(next.max) })
    }

    pub fn contains(self, version: EventVersion) -> bool {
        (self.min..=self.max).contains(&version)
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = EventVersion> {
        (self.min.0..=self.max.0).map(EventVersion)
    }

    pub(crate) fn check(self) -> Result<(), String> {
        let Self { min, max } = self;
        if min < EventVersion::FIRST {
            Err("versions.min must be at least 1".to_owned())
        } else if min > max {
            Err(format!("versions.min ({min}) is above versions.max ({max})"))
        } else if max.0 - min.0 >= Self::MAX_WIDTH {
            Err(format!("a range holds at most {} versions", Self::MAX_WIDTH))
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for VersionRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.min, self.max)
    }
}
