use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Registry, RegistryError, Subject};
use crate::schema::{Level, Policy, Rule};

/// What a config record applies to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Global,
    Subject(Subject),
}

impl Scope {
    /// Confluent's name for the default context, which no subject can have.
    const GLOBAL_NAME: &str = ":.:";

    /// The scope that [`Display`](fmt::Display) gave this name.
    pub fn named(name: &str) -> Self {
        match name {
            Self::GLOBAL_NAME => Self::Global,
            subject => Self::Subject(Subject::unchecked(subject)),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global => f.write_str(Self::GLOBAL_NAME),
            Self::Subject(subject) => subject.fmt(f),
        }
    }
}

/// One scope's settings. A field that is unset comes from the parent scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Policy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normalize: Option<bool>,
}

impl Config {
    /// The rule that these settings hold a new version to, if any.
    pub fn rule(&self) -> Option<Rule> {
        let level = self.level.unwrap_or_default();
        (level != Level::None).then_some(Rule::Level(level, self.policy.unwrap_or_default()))
    }

    fn inheriting(&self, parent: &Self) -> Self {
        Self {
            level: self.level.or(parent.level),
            policy: self.policy.or(parent.policy),
            normalize: self.normalize.or(parent.normalize),
        }
    }
}

/// A change to a [`Config`]. `None` keeps a field and `Some(None)` clears it.
#[derive(Clone, Debug, Default)]
pub struct ConfigPatch {
    pub level: Option<Option<Level>>,
    pub policy: Option<Option<Policy>>,
    pub normalize: Option<Option<bool>>,
}

impl Registry {
    /// The scope's settings after inheritance.
    pub fn effective_config(&self, scope: &Scope) -> Config {
        let own = self.config(scope).cloned().unwrap_or_default();
        match self.config(&Scope::Global) {
            Some(global) => own.inheriting(global),
            None => own,
        }
    }

    /// Gives the whole record after the change.
    pub fn patch_config(&mut self, scope: &Scope, patch: &ConfigPatch) -> Config {
        let old = self.config(scope).cloned().unwrap_or_default();
        let new = Config {
            level: patch.level.unwrap_or(old.level),
            policy: patch.policy.unwrap_or(old.policy),
            normalize: patch.normalize.unwrap_or(old.normalize),
        };
        if self.config(scope) != Some(&new) {
            self.put_config(scope.clone(), new.clone());
        }
        new
    }

    /// Gives the settings that were in force.
    pub fn delete_config(&mut self, scope: &Scope) -> Result<Config, RegistryError> {
        if let (Scope::Subject(subject), None) = (scope, self.config(scope)) {
            return Err(RegistryError::SubjectNotFound(subject.to_string()));
        }
        let effective = self.effective_config(scope);
        self.remove_config(scope);
        Ok(effective)
    }
}
