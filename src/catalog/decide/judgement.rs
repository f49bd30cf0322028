use std::sync::Arc;

use super::Transaction;
use crate::{
    catalog::{EventVersion, Refusal},
    registry::{
        Candidate, Config, RegistryError, Scope, Subject, Submission, Version, VersionNumber,
        VersionSelector,
    },
    schema::{Comparison, Finding, FindingRule, Policy, Rule, Warning},
};

/// Which live versions a compatibility check looks at.
#[derive(Clone, Copy, Debug)]
pub enum Against {
    /// Those that a registration would.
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

/// A schema, held to the rules of a subject.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub subject: Subject,
    /// The event type and version that the subject belongs to.
    pub owner: Option<(Subject, EventVersion)>,
    pub rules: Vec<Rule>,
    /// What it was compared with, newest first.
    pub earlier: Vec<Arc<Version>>,
    pub comparison: Comparison,
}

impl Judgement {
    pub fn findings(&self) -> &[Finding] {
        &self.comparison.findings
    }

    /// The version that the first finding is about.
    pub fn conflicting_version(&self) -> Option<&Arc<Version>> {
        self.earlier.get(self.findings().first()?.against)
    }

    /// What the author of a refused schema can do next.
    pub fn advice(&self) -> String {
        let is_strict = |rule: &Rule| matches!(rule, Rule::Level(_, Policy::Strict));
        let is_unproven = |finding: &Finding| finding.rule == FindingRule::Unproven;
        let mut advice = match &self.owner {
            Some((name, EventVersion(version))) => {
                let next = u64::from(*version) + 1;
                format!("Register it as version {next} of {name} (subject '{name}.v{next}').")
            }
            None => "Undo these changes, or register it under a new subject.".to_owned(),
        };
        if self.rules.iter().any(is_strict) {
            advice += " If producers send only the properties that they declare, set \
                       compatibilityPolicy to LENIENT, under which a new optional property passes.";
        }
        let can_be_forced = |finding: &Finding| match self.owner {
            Some(_) => finding.waivable,
            None => is_unproven(finding),
        };
        if self.findings().iter().all(can_be_forced) {
            advice += " If you know that the change is safe, an admin can add ?force=true";
            advice += if self.owner.is_some() { " under /api/v1/event-types." } else { "." };
        }
        advice
    }

    pub fn summary(&self) -> String {
        let findings: Vec<_> = self.findings().iter().map(Finding::to_string).collect();
        format!(
            "The schema is incompatible with an earlier schema of '{}': {}. {}",
            self.subject,
            findings.join("; "),
            self.advice()
        )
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
        subject: &str,
        submission: &Submission,
        against: Against,
    ) -> Result<Judgement, Refusal> {
        let registry = &self.state.registry;
        if let Against::Version(number) = against
            && registry.version(subject, number).is_none_or(|version| version.deleted)
        {
            return Err(RegistryError::VersionNotFound(VersionSelector::Number(number)).into());
        }
        let subject = Subject::unchecked(subject);
        let candidate = registry.candidate(&subject, submission, self.checks)?;
        self.judge(&subject, &candidate, against, LevelCheck::Apply)
    }

    pub(super) fn judge(
        &mut self,
        subject: &Subject,
        candidate: &Candidate,
        against: Against,
        level_check: LevelCheck,
    ) -> Result<Judgement, Refusal> {
        let warnings = self.checks.parse(&candidate.source)?;
        let owner = self.state.catalog.owner(subject);
        let owner = owner.map(|(event_type, version)| (event_type.name.clone(), version));
        // As a first revision, the wrong file would keep the right one out.
        let is_no_schema =
            |warning: &&Warning| owner.is_some() && warning.code == Warning::NO_KEYWORDS;
        if let Some(warning) = warnings.iter().find(is_no_schema) {
            return Err(RegistryError::invalid_schema(&warning.message).into());
        }
        let level = self.level_rule(subject, owner.is_some(), against);
        let level = level.filter(|_| level_check == LevelCheck::Apply);
        let rules: Vec<_> = owner.as_ref().map(|_| Rule::Event).into_iter().chain(level).collect();

        let registry = &self.state.registry;
        let earlier = match against {
            _ if rules.is_empty() => Vec::new(),
            Against::History | Against::Latest => registry.history(subject),
            Against::Version(number) => Vec::from_iter(registry.version(subject, number).cloned()),
        };
        let sources: Vec<_> =
            earlier.iter().map(|old| registry.source(&old.schema).clone()).collect();

        let mut all = Comparison { warnings, ..Comparison::default() };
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

    /// An event type's subject inherits no level, but one set on it adds to the event rules.
    fn level_rule(&self, subject: &Subject, is_owned: bool, against: Against) -> Option<Rule> {
        let (registry, scope) = (&self.state.registry, Scope::Subject(subject.clone()));
        let sets_a_rule = |own: &&Config| own.level.is_some() || own.policy.is_some();
        let rule = match is_owned {
            true => registry.config(&scope).filter(sets_a_rule)?.rule()?,
            false => registry.effective_config(&scope).rule()?,
        };
        match (rule, against) {
            (Rule::Level(level, policy), Against::Latest) => {
                Some(Rule::Level(level.base(), policy))
            }
            _ => Some(rule),
        }
    }
}

/// An author looks for the cause in the latest version, unless told otherwise.
fn name_older_version(mut finding: Finding, earlier: &[Arc<Version>]) -> Finding {
    if let Some(older) = earlier.get(finding.against).filter(|_| finding.against > 0) {
        finding.message += &match &older.revision {
            Some(revision) => format!(" (compared with revision {revision})"),
            None => format!(" (compared with version {})", older.number),
        };
    }
    finding
}
