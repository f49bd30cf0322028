use std::{borrow::Borrow, fmt, ops::Deref, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::RegistryError;

/// Names are index keys in the database, which bounds their length.
pub const MAX_NAME_BYTES: usize = 1024;

/// A name that versions can be registered under.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(value_type = String)]
pub struct Subject(Arc<str>);

impl Subject {
    /// Takes a name that was checked when it was first written.
    pub fn unchecked(name: &str) -> Self {
        Self(name.into())
    }
}

impl FromStr for Subject {
    type Err = RegistryError;

    fn from_str(name: &str) -> Result<Self, RegistryError> {
        let fault = if name.len() > MAX_NAME_BYTES {
            format!("it has {} bytes, and the limit is {MAX_NAME_BYTES}", name.len())
        } else if name.contains(char::is_control) {
            format!("{name:?} has a control character")
        } else if matches!(name, "__GLOBAL" | "__EMPTY") {
            format!("{name} is reserved")
        } else if name.starts_with(":.") || name.starts_with(":*:") {
            format!("{name} names a context, and contexts are not supported")
        } else {
            return Ok(Self(name.into()));
        };
        Err(RegistryError::InvalidSubject(fault))
    }
}

impl Deref for Subject {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Subject {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

/// The number that a serializer writes into each message. Java clients hold it in an `int`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, ToSchema)]
pub struct SchemaId(pub i32);

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A version's number within its subject, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, ToSchema)]
pub struct VersionNumber(pub i32);

impl fmt::Display for VersionNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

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

/// The hash of a schema's content, which is the same in every registry that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ToSchema)]
#[schema(value_type = String, format = "uuid")]
pub struct Guid(pub Uuid);
