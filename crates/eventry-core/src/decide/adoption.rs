//! A new event type takes over the subjects of its name that exist already.

use std::sync::Arc;

use eventry_schema::{Format, Rule};

use super::Transaction;
use crate::{
    DecisionResult, Refusal, State,
    events::EventType,
    registry::{Subject, Version},
};

impl Transaction<'_> {
    /// Checks that the type can take over its existing subjects, and gives their versions revisions.
    pub(super) fn adopt_subjects(&mut self, new: &EventType) -> DecisionResult<()> {
        self.require_adoptable_subjects(new)?;
        self.require_analysable_versions(new)?;
        self.number_existing_versions(new)
    }

    fn require_adoptable_subjects(&self, new: &EventType) -> Result<(), Refusal> {
        let State { registry, catalog, .. } = &self.state;
        let is_ours = |subject: &&Subject| {
            catalog.owner(subject).is_some_and(|(owner, _)| owner.name == new.name)
        };
        let holds_another_format = |subject: &&Subject| {
            registry.versions(subject).any(|version| version.schema.content.format != Format::Json)
        };
        let refusal = |subject: &Subject, fault: &str| Refusal::SubjectNotAdoptable {
            subject: subject.to_string(),
            fault: fault.to_owned(),
        };
        if let Some(alias) = registry.aliases(&new.name).map(|(alias, _)| alias).find(is_ours) {
            return Err(refusal(alias, "is an alias"));
        }
        match registry.subjects(&new.name).filter(is_ours).find(holds_another_format) {
            Some(subject) => Err(refusal(subject, "holds a schema that is not JSON Schema")),
            None => Ok(()),
        }
    }

    /// Events are checked against the live versions, and each new revision is compared with them all.
    fn require_analysable_versions(&mut self, new: &EventType) -> DecisionResult<()> {
        for major in self.state.versions_with_subject(new) {
            let (registry, subject) = (&self.state.registry, new.subject(major));
            for version in registry.versions(&subject).filter(|version| !version.deleted) {
                if let Some(fault) = self.checks.fault(registry.source(&version.schema))? {
                    let fault = format!(
                        "needs its version {} soft-deleted first, since that cannot be analysed: {fault}",
                        version.number
                    );
                    return Err(Refusal::SubjectNotAdoptable { subject, fault }.into());
                }
            }
        }
        Ok(())
    }

    /// Takes over the subjects that were there before the type, by giving each version a revision.
    fn number_existing_versions(&mut self, new: &EventType) -> DecisionResult<()> {
        for major in self.state.versions_with_subject(new) {
            let subject = new.subject(major);
            let versions: Vec<_> = self.state.registry.versions(&subject).cloned().collect();
            let mut previous: Option<Arc<Version>> = None;
            for mut version in versions {
                if version.revision.is_none() {
                    let same = match previous.as_deref() {
                        Some(old) if self.are_equivalent(old, &version)? => Some(old),
                        _ => None,
                    };
                    let revision = Some(self.state.next_revision(&subject, major, same));
                    let numbered = Version { revision, ..Version::clone(&version) };
                    version = self.state.registry.put_version(numbered);
                }
                previous = Some(version);
            }
        }
        Ok(())
    }

    fn are_equivalent(&mut self, old: &Version, new: &Version) -> DecisionResult<bool> {
        let [old, new] = [old, new].map(|version| self.state.registry.source(&version.schema));
        Ok(self.checks.fault(new)?.is_none()
            && self.checks.compare(new, std::slice::from_ref(old), Rule::Event)?.equivalent)
    }
}
