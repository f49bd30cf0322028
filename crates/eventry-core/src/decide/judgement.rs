use std::sync::Arc;

use eventry_schema::{Comparison, Finding, FindingRule, Format, Policy, Rule, Warning};

use super::{Transaction, reserved};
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
    /// The event type that the subject belongs to, and the next of its versions that has no schema.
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

    /// Whether all that stands in the schema's way is that an earlier one cannot be analysed.
    pub fn is_uncomparable(&self) -> bool {
        let is_fault_of_earlier = |finding: &Finding| finding.rule == FindingRule::Unanalysable;
        !self.findings().is_empty() && self.findings().iter().all(is_fault_of_earlier)
    }

    /// What the author of a refused schema can do next.
    pub fn advice(&self) -> String {
        if self.is_uncomparable() && self.owner.is_none() {
            return "Check the change yourself. Then an admin can register it with ?force=true, or set \
                    the subject's compatibility level to NONE for it. A transitive level needs that \
                    for each later version too, until the old one is soft-deleted."
                .to_owned();
        }
        let is_strict = |rule: &Rule| matches!(rule, Rule::Level(_, Policy::Strict));
        let mut advice = match &self.owner {
            Some((name, next)) => {
                format!("Register it as version {next} of {name} (subject '{name}.v{next}').")
            }
            None => "Undo these changes, or register it under a new subject.".to_owned(),
        };
        let has_example = |finding: &Finding| finding.example.is_some();
        if self.rules.iter().any(is_strict) && self.findings().iter().any(has_example) {
            advice += " If producers send only the properties that they declare, set \
                       compatibilityPolicy to LENIENT, under which a new optional property passes.";
        }
        let can_be_forced = |finding: &Finding| match self.owner {
            Some(_) => finding.waivable,
            None => finding.rule.is_undecided(),
        };
        if self.findings().iter().all(can_be_forced) {
            advice += " If you know that the change is safe, an admin can add ?force=true";
            advice += if self.owner.is_some() { " under /api/v1/event-types." } else { "." };
        }
        advice
    }

    pub fn summary(&self) -> String {
        let findings: Vec<_> = self.findings().iter().map(Finding::to_string).collect();
        let verdict = if self.is_uncomparable() { "cannot be compared" } else { "is incompatible" };
        format!(
            "The schema {verdict} with an earlier schema of '{}': {}. {}",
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
        subject: &Requested,
        submission: &Submission,
        against: Against,
    ) -> DecisionResult<Judgement> {
        let registry = &self.state.registry;
        let subject = &registry.resolve(subject);
        if let Against::Version(number) = against
            && registry.version(subject, number).is_none_or(|version| version.deleted)
        {
            return Err(RegistryError::VersionNotFound(VersionSelector::Number(number)).into());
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
        registry.require_sound(subject, &candidate, &config, self.checks)?;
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
            let free = later.find(|it| self.state.newest_revision(event_type, *it).is_none());
            (event_type.name.clone(), free.unwrap_or(version))
        });
        // As a first revision, the wrong file would keep the right one out.
        let is_no_schema = |it: &&Warning| owner.is_some() && it.code == Warning::NO_KEYWORDS;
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
        let sets_a_rule = |it: &&Config| {
            owner.is_none() || it.compatibility.is_some() || it.compatibility_policy.is_some()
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
            config.and_then(|it| it.compatibility_group).filter(|_| owner.is_none())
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

/// An author looks for the cause in the latest version, unless told otherwise.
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
