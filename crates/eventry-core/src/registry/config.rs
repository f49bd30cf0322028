use eventry_schema::{Level, Policy, Rule};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::{Metadata, RuleSet};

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
    /// Whether new schemas are parsed strictly, which is the default. If false, they are parsed as
    /// leniently as imported ones.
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

    pub(super) fn inheriting(self, parent: &Self) -> Self {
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
    /// Checks that the fields fit a [`Config`]. Gives the patch, and the config that it makes
    /// alone.
    pub fn new(fields: Map<String, Value>) -> serde_json::Result<(Self, Config)> {
        let alone = Config::deserialize(&fields)?;
        Ok((Self(fields), alone))
    }

    pub(super) fn applied_to(&self, old: &Config) -> Config {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(old) else {
            unreachable!("a struct")
        };
        fields.extend(self.0.clone());
        Config::deserialize(&fields).expect("each field is one that has been read")
    }
}
