use std::{fmt, str::FromStr};

use super::{RegistryError, VersionNumber};

/// How a caller points at a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersionSelector {
    /// The highest live version.
    Latest,
    Number(VersionNumber),
}

impl TryFrom<i32> for VersionSelector {
    type Error = RegistryError;

    fn try_from(number: i32) -> Result<Self, RegistryError> {
        match number {
            -1 => Ok(Self::Latest),
            1.. => Ok(Self::Number(VersionNumber(number))),
            _ => Err(RegistryError::InvalidVersion(number.to_string())),
        }
    }
}

impl FromStr for VersionSelector {
    type Err = RegistryError;

    fn from_str(text: &str) -> Result<Self, RegistryError> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("latest") {
            return Ok(Self::Latest);
        }
        let number = text.parse::<i32>();
        number.map_err(|_| RegistryError::InvalidVersion(text.to_owned()))?.try_into()
    }
}

impl fmt::Display for VersionSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest => f.write_str("latest"),
            Self::Number(number) => number.fmt(f),
        }
    }
}
