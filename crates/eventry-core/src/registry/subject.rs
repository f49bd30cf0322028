//! Subjects and the contexts that they are in.

use std::{borrow::Borrow, fmt, ops::Deref, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use super::RegistryError;

/// Names are index keys in the database, which bounds their length.
pub const MAX_NAME_BYTES: usize = 1024;

/// A name with its context: `:.prod:orders`, or plain `orders` in the default context.
///
/// With an empty name it stands for the context itself, as the scope of a config or a mode.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(from = "String")]
#[cfg_attr(feature = "openapi", schema(value_type = String))]
pub struct Subject(Arc<str>);

impl Subject {
    /// Takes any text, in its one spelling. Reads need no more, since a bad name is not found.
    pub fn named(mut text: &str) -> Self {
        while let Some(plain) = text.strip_prefix(":.:") {
            text = plain;
        }
        match text.strip_prefix(":.") {
            Some("") => Self::default(),
            Some(context) if !context.contains(':') => Self(format!("{text}:").into()),
            _ => Self(text.into()),
        }
    }

    /// The scope above all contexts.
    pub fn everywhere() -> Self {
        Self::named(":.__GLOBAL:")
    }

    fn parts(&self) -> Option<(&str, &str)> {
        self.0.strip_prefix(':').filter(|rest| rest.starts_with('.'))?.split_once(':')
    }

    pub fn context(&self) -> Context {
        Context(self.parts().map(|(context, _)| context.into()))
    }

    pub fn is_qualified(&self) -> bool {
        self.parts().is_some()
    }

    /// The name within its context.
    pub fn name(&self) -> &str {
        self.parts().map_or(self, |(_, name)| name)
    }

    /// This scope, and those that it inherits from. A named context does not inherit from the
    /// default one.
    pub fn scopes(&self) -> [Self; 3] {
        [self.clone(), self.context().subject(""), Self::everywhere()]
    }

    /// Whether config and a mode can be stored for it.
    pub fn check_as_scope(&self) -> Result<(), RegistryError> {
        let fault = if self.len() > MAX_NAME_BYTES {
            format!("it has {} bytes, and the limit is {MAX_NAME_BYTES}", self.len())
        } else if self.contains(char::is_control) {
            format!("{:?} has a control character", &**self)
        } else if matches!(self.name(), "__GLOBAL" | "__EMPTY") {
            format!("{} is reserved", self.name())
        } else if self.starts_with(":*:") {
            format!("{self} starts with the wildcard for contexts")
        } else {
            return Ok(());
        };
        Err(RegistryError::InvalidSubject(fault))
    }

    /// Whether versions can be registered under it.
    pub fn check(&self) -> Result<(), RegistryError> {
        self.check_as_scope()?;
        if self.name().is_empty() || self.starts_with(":.__GLOBAL:") {
            return Err(RegistryError::InvalidSubject(format!(
                "'{self}' is a context, not a subject"
            )));
        }
        Ok(())
    }
}

impl From<String> for Subject {
    fn from(text: String) -> Self {
        Self::named(&text)
    }
}

impl FromStr for Subject {
    type Err = RegistryError;

    fn from_str(text: &str) -> Result<Self, RegistryError> {
        let subject = Self::named(text);
        subject.check().map(|()| subject)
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

/// A subject as a caller names it. It may be an alias, which only
/// [`Registry::resolve`](super::Registry::resolve) can tell, so no route can forget to ask.
#[derive(Clone, Debug, Deserialize)]
pub struct Requested(pub(super) Subject);

impl Requested {
    pub fn named(text: &str) -> Self {
        Self(Subject::named(text))
    }
}

impl fmt::Display for Requested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A namespace with ids, config and a mode of its own: `.prod`, or `.` for the default one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Context(Option<Arc<str>>);

impl Context {
    /// Takes `prod`, `.prod` or `:.prod:`.
    pub fn named(text: &str) -> Self {
        let name = text.trim_matches(':');
        let name = name.strip_prefix('.').unwrap_or(name);
        Self((!name.is_empty()).then(|| format!(".{name}").into()))
    }

    pub fn is_default(&self) -> bool {
        self.0.is_none()
    }

    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or(".")
    }

    /// What a name means to someone in this context: a qualified one keeps its own.
    pub fn subject(&self, name: &str) -> Subject {
        match &self.0 {
            Some(context) if !name.starts_with(":.") => {
                Subject(format!(":{context}:{name}").into())
            }
            _ => Subject::named(name),
        }
    }
}

impl From<String> for Context {
    fn from(text: String) -> Self {
        Self::named(&text)
    }
}

impl From<Context> for String {
    fn from(context: Context) -> Self {
        context.as_str().to_owned()
    }
}
