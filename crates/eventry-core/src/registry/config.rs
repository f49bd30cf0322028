use eventry_schema::{Level, Policy, Rule};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::{Metadata, Registry, RegistryError, Requested, RuleSet, Subject};

/// One scope's settings. A field that is unset comes from the parent scope, `alias` excepted.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Config {
    pub compatibility: Option<Level>,
    pub compatibility_policy: Option<Policy>,
    /// A metadata property. Only versions with the same value of it are compared.
    pub compatibility_group: Option<String>,
    /// The subject that this one stands for.
    pub alias: Option<String>,
    pub alias_for_deks: Option<String>,
    pub normalize: Option<bool>,
    /// Hold schemas to the names in the metadata property `confluent:reserved`.
    pub validate_fields: Option<bool>,
    /// By default true. If false, new schemas are parsed as leniently as imported ones.
    pub validate_new_schemas: Option<bool>,
    pub validate_rules: Option<bool>,
    pub default_metadata: Option<Metadata>,
    pub override_metadata: Option<Metadata>,
    pub default_rule_set: Option<RuleSet>,
    pub override_rule_set: Option<RuleSet>,
}

impl Config {
    /// The rule that these settings hold a new version to, if any.
    pub fn rule(&self) -> Option<Rule> {
        let (level, policy) = (self.compatibility.unwrap_or_default(), self.compatibility_policy);
        (level != Level::None).then_some(Rule::Level(level, policy.unwrap_or_default()))
    }

    pub fn alias(&self) -> Option<&str> {
        self.alias.as_deref().filter(|alias| !alias.is_empty())
    }

    pub(super) fn adds_to_contracts(&self) -> bool {
        self.default_metadata.as_ref().or(self.override_metadata.as_ref()).is_some()
            || self.default_rule_set.as_ref().or(self.override_rule_set.as_ref()).is_some()
    }

    fn inheriting(self, parent: &Self) -> Self {
        fn or<T: Clone>(own: Option<T>, parent: &Option<T>) -> Option<T> {
            own.or_else(|| parent.clone())
        }
        Self {
            compatibility: or(self.compatibility, &parent.compatibility),
            compatibility_policy: or(self.compatibility_policy, &parent.compatibility_policy),
            compatibility_group: or(self.compatibility_group, &parent.compatibility_group),
            normalize: or(self.normalize, &parent.normalize),
            validate_fields: or(self.validate_fields, &parent.validate_fields),
            validate_new_schemas: or(self.validate_new_schemas, &parent.validate_new_schemas),
            validate_rules: or(self.validate_rules, &parent.validate_rules),
            default_metadata: or(self.default_metadata, &parent.default_metadata),
            override_metadata: or(self.override_metadata, &parent.override_metadata),
            default_rule_set: or(self.default_rule_set, &parent.default_rule_set),
            override_rule_set: or(self.override_rule_set, &parent.override_rule_set),
            ..self
        }
    }
}

/// Fields of a [`Config`] to replace, where `null` clears one.
#[derive(Clone, Debug)]
pub struct ConfigPatch(Map<String, Value>);

impl ConfigPatch {
    /// The fields are known to fit: the config that they make alone comes with the patch.
    pub fn new(fields: Map<String, Value>) -> serde_json::Result<(Self, Config)> {
        let alone = Config::deserialize(&fields)?;
        Ok((Self(fields), alone))
    }

    fn applied_to(&self, old: &Config) -> Config {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(old) else {
            unreachable!("a struct")
        };
        fields.extend(self.0.clone());
        Config::deserialize(&fields).expect("each field is one that has been read")
    }
}

impl Registry {
    /// The subject that a caller means: an alias is followed, once, within its context.
    pub fn resolve(&self, Requested(subject): &Requested) -> Subject {
        match self.config(subject).and_then(Config::alias).filter(|_| !subject.name().is_empty()) {
            Some(target) => subject.context().subject(target),
            None => subject.clone(),
        }
    }

    /// The scope's settings after inheritance.
    pub fn effective_config(&self, scope: &Subject) -> Config {
        let own = self.config(scope).cloned().unwrap_or_default();
        scope.scopes()[1..]
            .iter()
            .filter_map(|parent| self.config(parent))
            .fold(own, Config::inheriting)
    }

    /// Gives the whole record after the change.
    pub fn patch_config(
        &mut self,
        scope: &Subject,
        patch: &ConfigPatch,
    ) -> Result<Config, RegistryError> {
        scope.check_as_scope()?;
        self.require_writable(scope)?;
        let new = patch.applied_to(&self.config(scope).cloned().unwrap_or_default());
        if self.config(scope) != Some(&new) {
            self.put_config(scope.clone(), new.clone());
        }
        Ok(new)
    }

    /// Gives the scope's own settings before, with the level that was in force.
    pub fn delete_config(&mut self, scope: &Subject) -> Result<Config, RegistryError> {
        let before = self
            .own_config(scope)
            .map_err(|_| RegistryError::SubjectNotFound(scope.to_string()))?;
        self.require_writable(scope)?;
        self.remove_config(scope);
        Ok(before)
    }

    /// The scope's own settings, with the level that is in force. The global scopes always have some.
    pub fn own_config(&self, scope: &Subject) -> Result<Config, RegistryError> {
        let is_global = scope.is_empty() || *scope == Subject::everywhere();
        let own = self.config(scope).cloned().or(is_global.then(Config::default));
        let own = own.ok_or_else(|| RegistryError::ConfigNotFound(scope.to_string()))?;
        Ok(Config { compatibility: self.effective_config(scope).compatibility, ..own })
    }
}
