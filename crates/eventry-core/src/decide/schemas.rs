//! Giving a subject a schema, by either API, and taking a revision back.

use std::sync::Arc;

use eventry_schema::{Format, InvalidSchema, Warning};

use super::{Action, Against, Force, Transaction, compatibility::LevelCheck};
use crate::{
    DecisionResult, Refusal,
    access::Role,
    events::{EventType, EventVersion},
    registry::{
        Admission, Candidate, Deletion, Match, Registration, RegistryError, Requested, Subject,
        Submission, Version, VersionSelector,
    },
    subscriptions::ChangeEvent,
};

/// The version that holds a schema, after its registration.
pub struct Registered {
    pub version: Arc<Version>,
    /// False if the subject held the schema already.
    pub created: bool,
    /// False if the subject held the schema already, but in another spelling.
    pub is_exact: bool,
    pub is_latest: bool,
    pub warnings: Vec<Warning>,
}

impl Registered {
    pub(super) fn existing(
        Match { version, is_exact }: Match,
        latest: Option<&Arc<Version>>,
    ) -> Self {
        let is_latest = latest.is_some_and(|latest| latest.number == version.number);
        Self { version, created: false, is_exact, is_latest, warnings: Vec::new() }
    }
}

/// The two APIs give `force` different powers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ForceScope {
    /// In Confluent's API, the compatibility level is skipped, but never the event rules.
    Level,
    /// In the native API, only the findings that are marked waivable are let through.
    WaivableFindings,
}

impl Transaction<'_> {
    pub fn register(
        &mut self,
        subject: &Requested,
        registration: &Registration,
        force: Force,
    ) -> DecisionResult<Registered> {
        let subject = self.state.registry.resolve(subject);
        self.authorize_subject_change(&subject, force)?;
        self.register_with(
            &subject,
            registration,
            (force == Force::Yes).then_some(ForceScope::Level),
        )
    }

    pub fn register_revision(
        &mut self,
        type_name: &str,
        version: EventVersion,
        schema: &Arc<str>,
        force: Force,
    ) -> DecisionResult<Registered> {
        self.authorize_change(type_name, force)?;
        let subject = Subject::named(&self.state.catalog.require_type(type_name)?.subject(version));
        let submission = Submission::plain(Format::Json, schema.clone());
        if submission.is_blank() {
            return Err(InvalidSchema("the schema is empty".to_owned()).into());
        }
        self.register_with(
            &subject,
            &submission.into(),
            (force == Force::Yes).then_some(ForceScope::WaivableFindings),
        )
    }

    pub(super) fn register_with(
        &mut self,
        subject: &Subject,
        registration: &Registration,
        force: Option<ForceScope>,
    ) -> DecisionResult<Registered> {
        let latest = self.state.registry.latest(subject).cloned();
        let (candidate, skips_level) = match self.state.registry.admit(
            subject,
            registration,
            self.checks,
        )? {
            Admission::New(candidate) => (candidate, force == Some(ForceScope::Level)),
            Admission::Imported(candidate) if self.state.catalog.owner(subject).is_none() => {
                return Ok(self.add_version(
                    subject,
                    registration,
                    candidate,
                    None,
                    force.is_some(),
                )?);
            }
            Admission::Imported(candidate) => {
                self.require_import_in_order(subject, registration)?;
                if let Some(fault) = self.checks.fault(&candidate.source)? {
                    let reason = format!(
                        "'{subject}' belongs to an event type, whose events could not be checked: {fault}"
                    );
                    return Err(RegistryError::invalid_schema(reason).into());
                }
                (candidate, true)
            }
            Admission::Existing(found) => {
                return Ok(Registered::existing(found, latest.as_ref()));
            }
        };

        let level_check = if skips_level { LevelCheck::Skip } else { LevelCheck::Apply };
        let judgement = self.judge(subject, &candidate, Against::History, level_check)?;
        let waives = force == Some(ForceScope::WaivableFindings);
        if !judgement.findings().iter().all(|finding| waives && finding.waivable) {
            return Err(Refusal::Incompatible(Box::new(judgement)).into());
        }

        let comparison = judgement.comparison;
        let mut warnings = comparison.warnings;
        warnings.extend(
            comparison.findings.iter().map(|finding| Warning::new("waived", finding.to_string())),
        );
        let revision = self.state.catalog.owner(subject).map(|(event_type, version)| {
            if latest.is_none() && event_type.definition.versions.contains(version) {
                let message = format!(
                    "live events of version {version} of {} are checked against this schema from now on",
                    event_type.name
                );
                warnings.push(Warning::new(Warning::FIRST_SCHEMA, message));
            }
            let equivalent_to = latest.as_deref().filter(|_| comparison.equivalent);
            self.state.next_revision(subject, version, equivalent_to)
        });

        let forced = force == Some(ForceScope::Level) || !comparison.findings.is_empty();
        let registered = self.add_version(subject, registration, candidate, revision, forced)?;
        Ok(Registered { warnings, ..registered })
    }

    fn add_version(
        &mut self,
        subject: &Subject,
        registration: &Registration,
        candidate: Candidate,
        revision: Option<semver::Version>,
        forced: bool,
    ) -> Result<Registered, Refusal> {
        let version =
            self.state.registry.add(subject, registration, candidate, revision, &self.stamp())?;
        self.record_with_event(
            Action::SchemaRegistered,
            subject,
            forced,
            ChangeEvent::SchemaRegistered(version.clone()),
        );
        Ok(Registered {
            version,
            created: true,
            is_exact: true,
            is_latest: true,
            warnings: Vec::new(),
        })
    }

    /// A revision is checked as the successor of all the others, so it must come after them.
    fn require_import_in_order(
        &self,
        subject: &Subject,
        registration: &Registration,
    ) -> Result<(), RegistryError> {
        match registration.version {
            Some(VersionSelector::Number(wanted))
                if self.state.catalog.owner(subject).is_some()
                    && wanted < self.state.registry.next_number(subject)? =>
            {
                let reason = format!(
                    "'{subject}' belongs to an event type, so import its versions in order."
                );
                Err(RegistryError::NotPermitted(reason))
            }
            _ => Ok(()),
        }
    }

    /// Undoes a bad revision. It is soft-deleted, so that messages with its id can still be read.
    pub fn delete_revision(
        &mut self,
        type_name: &str,
        version: EventVersion,
        revision: &semver::Version,
        force: Force,
    ) -> DecisionResult<()> {
        self.authorize(Role::Admin)?;
        let event_type = self.state.catalog.require_type(type_name)?;
        let found = (self.state.revisions(event_type, version))
            .find(|found| found.revision.as_ref() == Some(revision));
        let found = found.cloned().ok_or_else(|| Refusal::RevisionNotFound {
            name: event_type.subject(version),
            wanted: revision.to_string(),
        })?;
        let is_last_check = event_type.definition.versions.contains(version)
            && self.state.revisions(event_type, version).count() == 1;
        let forced = is_last_check && require_force_for_no_revision(event_type, version, force)?;
        let selector = VersionSelector::Number(found.number);
        self.state.registry.delete_version(
            &found.subject,
            selector,
            Deletion::Soft,
            &self.stamp(),
        )?;
        let event =
            ChangeEvent::SchemaDeleted { versions: vec![found.number], deletion: Deletion::Soft };
        self.record_with_event(Action::RevisionDeleted, &found.subject, forced, event);
        Ok(())
    }
}

/// Only force leaves a version in the range with all its revisions deleted. Says that it was needed.
pub(super) fn require_force_for_no_revision(
    event_type: &EventType,
    version: EventVersion,
    force: Force,
) -> Result<bool, Refusal> {
    match force {
        Force::Yes => Ok(true),
        Force::No => Err(Refusal::NoRevisionLeft { name: event_type.name.to_string(), version }),
    }
}
