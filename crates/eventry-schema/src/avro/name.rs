//! The names of types, fields and symbols.

use std::fmt;

use crate::{InvalidSchema, wording::brief};

/// A namespace is written once but is part of every name inside it, so it must be short.
const MAX_NAME_BYTES: usize = 1024;

/// The full name of a record, enum or fixed type.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(String);

impl Name {
    /// What `written` means inside `namespace`. A dotted name brings its own namespace.
    pub fn new(written: &str, namespace: &str) -> Self {
        match written.rsplit_once('.').unwrap_or((namespace, written)) {
            ("", simple) => Self(simple.to_owned()),
            (namespace, simple) => Self([namespace, simple].join(".")),
        }
    }

    pub fn bounded(self) -> Result<Self, InvalidSchema> {
        if self.0.len() > MAX_NAME_BYTES {
            let name = brief(self);
            return Err(InvalidSchema(format!("the name `{name}` is over {MAX_NAME_BYTES} bytes")));
        }
        Ok(self)
    }

    pub fn full(&self) -> &str {
        &self.0
    }

    pub fn simple(&self) -> &str {
        self.0.rsplit_once('.').map_or(&self.0, |(_, simple)| simple)
    }

    /// The namespace, which is empty for the null namespace.
    pub fn namespace(&self) -> &str {
        self.0.rsplit_once('.').map_or("", |(namespace, _)| namespace)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Checks one part of a name. Like Java, and unlike the specification, it accepts the letters of
/// any script.
pub fn check_identifier(role: &str, text: &str) -> Result<(), InvalidSchema> {
    let starts_well = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    if starts_well && text.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return Ok(());
    }
    Err(InvalidSchema(format!(
        "the {role} `{}` must start with a letter or `_` and hold only letters, digits and `_`",
        brief(text)
    )))
}
