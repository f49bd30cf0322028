//! The rules that a data contract adds to a schema. Clients run them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
use serde_with::{DefaultOnNull, serde_as, skip_serializing_none};
use strum::IntoStaticStr;

use super::RegistryError;

#[serde_as]
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct RuleSet {
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    migration_rules: Vec<ContractRule>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    domain_rules: Vec<ContractRule>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    encoding_rules: Vec<ContractRule>,
    enable_at: Option<Environment>,
}

#[serde_as]
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, rename_all = "camelCase")]
struct ContractRule {
    name: Option<String>,
    doc: Option<String>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    kind: RuleKind,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    mode: RuleMode,
    r#type: Option<String>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    tags: BTreeSet<String>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    params: BTreeMap<String, String>,
    expr: Option<String>,
    on_success: Option<String>,
    on_failure: Option<String>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    disabled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
enum RuleKind {
    #[default]
    Transform,
    Condition,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
enum RuleMode {
    #[default]
    WriteRead,
    Write,
    Read,
    Upgrade,
    Downgrade,
    UpDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
enum Environment {
    All,
    Client,
    Gateway,
    Server,
    None,
}

impl RuleSet {
    /// A later layer's rule takes the place of an earlier one of its name.
    pub(super) fn layered(layers: [Option<&Self>; 3]) -> Option<Self> {
        fn merge(earlier: &mut Vec<ContractRule>, later: Vec<ContractRule>) {
            let names: HashSet<_> = later.iter().map(|rule| &rule.name).collect();
            earlier.retain(|rule| !names.contains(&rule.name));
            earlier.extend(later);
        }
        layers.into_iter().flatten().cloned().reduce(|mut merged, later| {
            merge(&mut merged.migration_rules, later.migration_rules);
            merge(&mut merged.domain_rules, later.domain_rules);
            merge(&mut merged.encoding_rules, later.encoding_rules);
            Self { enable_at: later.enable_at.or(merged.enable_at), ..merged }
        })
    }

    fn rules(&self) -> impl Iterator<Item = &ContractRule> {
        self.migration_rules.iter().chain(&self.domain_rules).chain(&self.encoding_rules)
    }

    pub fn has_rule_of_type(&self, wanted: &str) -> bool {
        self.rules().any(|rule| rule.r#type.as_deref() == Some(wanted))
    }

    pub fn check(&self) -> Result<(), RegistryError> {
        let mut names = HashSet::new();
        for (position, rule) in self.rules().enumerate() {
            let name = rule.name.as_deref().unwrap_or_default();
            let fault = rule.fault(position < self.migration_rules.len());
            let is_repeated = !names.insert(name);
            if let Some(fault) = fault.or(is_repeated.then_some("has the name of another")) {
                return Err(RegistryError::InvalidRuleSet(format!(
                    "the rule {name:.256?} {fault}"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn hash_into(&self, hasher: &mut Md5) {
        hasher.update([1]);
        for rule in self.rules() {
            let words = [rule.kind.into(), rule.mode.into()].map(Some);
            let head = [
                rule.name.as_deref(),
                rule.doc.as_deref(),
                words[0],
                words[1],
                rule.r#type.as_deref(),
            ];
            let params = rule.params.iter().flat_map(|(key, value)| [key, value]);
            let tail = [&rule.expr, &rule.on_success, &rule.on_failure].into_iter().flatten();
            let rest = rule.tags.iter().chain(params).chain(tail).map(String::as_str);
            head.into_iter().flatten().chain(rest).for_each(|text| hasher.update(text));
            hasher.update(if rule.disabled { &[1][..] } else { &[] });
        }
        hasher.update(self.enable_at.map_or("", <&str>::from));
    }
}

impl ContractRule {
    fn fault(&self, is_migration: bool) -> Option<&'static str> {
        use RuleMode::*;

        let name = self.name.as_deref().unwrap_or_default();
        let is_well_named = name.chars().count() <= 256
            && name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-'));
        let has_two_actions =
            self.on_success.iter().chain(&self.on_failure).any(|action| action.contains(','));
        if !is_well_named {
            Some(
                "needs a name of 1 to 256 letters, digits, `_` and `-` that starts with a letter or `_`",
            )
        } else if self.r#type.as_deref().is_none_or(str::is_empty) {
            Some("needs a type")
        } else if is_migration != matches!(self.mode, Upgrade | Downgrade | UpDown) {
            Some("has the wrong mode: UPGRADE, DOWNGRADE and UPDOWN are those of migration rules")
        } else if has_two_actions && !matches!(self.mode, WriteRead | UpDown) {
            Some("has two actions, which needs the mode WRITEREAD or UPDOWN")
        } else {
            None
        }
    }
}
