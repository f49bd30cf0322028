//! Which rules a new schema is held to, and which earlier versions it is compared with.

use std::sync::Arc;

use eventry_schema::{Comparison, Finding, FindingRule, Format, Rule, Warning};

use super::{Judgement, Transaction, reserved};
use crate::{
    DecisionResult,
    events::EventVersion,
    registry::{
        Candidate, Config, RegistryError, Requested, Subject, Submission, Version, VersionNumber,
        VersionSelector,
    },
};

/// Which live versions a compatibility check looks at.
#[derive(Clone, Copy, Debug)]
pub enum Against {
    /// The versions that a registration would be compared with.
    History,
    /// The latest, with the earlier ones as far as the history rule and the event rules ask.
    Latest,
    Version(VersionNumber),
}

impl From<VersionSelector> for Against {
    fn from(selector: VersionSelector) -> Self {
        match selector {
            VersionSelector::Latest => Self::Latest,
            VersionSelector::Number(number) => Self::Version(number),
        }
    }
}

/// Whether the subject's compatibility level is applied. The event rules always are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LevelCheck {
    Apply,
    Skip,
}

impl Transaction<'_> {
    /// Judges a schema as registration would, whether or not the subject holds it already.
    pub fn check_compatibility(
        &mut self,
        subject: &Requested,
        submission: &Submission,
        against: Against,
    ) -> DecisionResult<Judgement> {
        let registry = &self.state.registry;
        let subject = &registry.resolve(subject);
        if let Against::Version(number) = against
            && registry.version(subject, number).is_none_or(|version| version.deleted)
        {
            return Err(RegistryError::VersionNotFound(number.to_string()).into());
        }
        let config = registry.effective_config(subject);
        let candidate =
            registry.candidate(subject, submission, submission.normalizes(&config), self.checks)?;
        let holder = (registry.versions(subject))
            .find(|version| version.schema.content.text == candidate.content.text);
        if let Some(holder) = holder
            && let Some(fault) = self.checks.fault(registry.source(&holder.schema))?
            && self.checks.fault(&candidate.source)?.is_some()
        {
            return Err(RegistryError::Unanalysable(holder.schema.id(), fault).into());
        }
        registry.require_strictly_valid(subject, &candidate, &config, self.checks)?;
        self.judge(subject, &candidate, against, LevelCheck::Apply)
    }

    pub(super) fn judge(
        &mut self,
        subject: &Subject,
        candidate: &Candidate,
        against: Against,
        level_check: LevelCheck,
    ) -> DecisionResult<Judgement> {
        let warnings = self.checks.parse(&candidate.source)?.warnings;
        let registry = &self.state.registry;
        let owner = self.state.catalog.owner(subject);
        let owner = owner.map(|(event_type, version)| {
            let mut later = (version.0..u32::MAX).map(|before| EventVersion(before + 1));
            let free = later.find(|next| self.state.newest_revision(event_type, *next).is_none());
            (event_type.name.clone(), free.unwrap_or(version))
        });
        // A file that is no schema must not become a first revision, or the right one would then be
        // refused as incompatible with it.
        let is_no_schema =
            |warning: &&Warning| owner.is_some() && warning.code == Warning::NO_KEYWORDS;
        if let Some(warning) = warnings.iter().find(is_no_schema) {
            return Err(RegistryError::invalid_schema(&warning.message).into());
        }
        if owner.is_some()
            && candidate.content.format != Format::Json
            && registry.latest(subject).is_none()
        {
            return Err(
                RegistryError::invalid_schema("an event type's payloads take JSON Schema").into()
            );
        }

        // An event type's subject inherits nothing, but what is set on it adds to the event rules.
        let config = match (level_check, &owner) {
            (LevelCheck::Skip, _) => None,
            (LevelCheck::Apply, None) => Some(registry.effective_config(subject)),
            (LevelCheck::Apply, Some(_)) => registry.config(subject).cloned(),
        };
        let sets_a_rule = |config: &&Config| {
            owner.is_none()
                || config.compatibility.is_some()
                || config.compatibility_policy.is_some()
        };
        let level = config.as_ref().filter(sets_a_rule).and_then(Config::rule).map(|rule| {
            match (rule, against) {
                (Rule::Level(level, policy), Against::Latest) => Rule::Level(level.base(), policy),
                _ => rule,
            }
        });
        let rules: Vec<_> = owner.as_ref().map(|_| Rule::Event).into_iter().chain(level).collect();
        let checks_fields =
            config.as_ref().is_some_and(|config| config.validate_fields == Some(true));

        let mut earlier = match against {
            _ if rules.is_empty() && !checks_fields => Vec::new(),
            Against::History | Against::Latest => registry.history(subject),
            Against::Version(number) => Vec::from_iter(registry.version(subject, number).cloned()),
        };
        if let Some(group) =
            config.and_then(|config| config.compatibility_group).filter(|_| owner.is_none())
        {
            earlier.retain(|old| {
                old.schema.content.property(&group) == candidate.content.property(&group)
            });
        }
        let sources: Vec<_> =
            earlier.iter().map(|old| registry.source(&old.schema).clone()).collect();

        let mut all = Comparison { warnings, ..Comparison::default() };
        if checks_fields {
            let previous = earlier.first().map(|version| &version.schema.content);
            all.findings = reserved::findings(
                &candidate.content,
                &self.checks.fields(&candidate.source)?,
                previous,
            );
        }
        for rule in &rules {
            let comparison = self.checks.compare(&candidate.source, &sources, *rule)?;
            all.equivalent |= comparison.equivalent;
            all.warnings.extend(comparison.warnings);
            for finding in comparison.findings {
                let finding = name_older_version(finding, &earlier);
                if !all.findings.contains(&finding) {
                    all.findings.push(finding);
                }
            }
        }
        Ok(Judgement { subject: subject.clone(), owner, rules, earlier, comparison: all })
    }
}

/// Says which version a finding is about, since an author assumes the latest unless told otherwise.
fn name_older_version(mut finding: Finding, earlier: &[Arc<Version>]) -> Finding {
    let needs_name = finding.against > 0 || finding.rule == FindingRule::Unanalysable;
    if let Some(older) = earlier.get(finding.against).filter(|_| needs_name) {
        finding.message += &match &older.revision {
            Some(revision) => format!(" (compared with revision {revision})"),
            None => format!(" (compared with version {})", older.number),
        };
    }
    finding
}
