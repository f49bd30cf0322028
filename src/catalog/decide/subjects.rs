//! Confluent's lookup, deletes and config, kept from getting round the event rules.

use std::sync::Arc;

use super::Transaction;
use crate::{
    catalog::{Action, Refusal},
    registry::{
        Config, ConfigPatch, Deletion, Scope, Submission, Version, VersionNumber, VersionSelector,
        Visibility,
    },
};

impl Transaction<'_> {
    pub fn look_up(
        &mut self,
        subject: &str,
        submission: &Submission,
        seen: Visibility,
    ) -> Result<Arc<Version>, Refusal> {
        Ok(self.state.registry.look_up(subject, submission, seen, self.checks)?)
    }

    pub fn delete_subject(
        &mut self,
        subject: &str,
        deletion: Deletion,
    ) -> Result<Vec<VersionNumber>, Refusal> {
        self.state.registry.require_subject(subject, Visibility::All)?;
        self.require_out_of_range(subject)?;
        let numbers = self.state.registry.delete_subject(subject, deletion, self.now)?;
        let action = match deletion {
            Deletion::Soft => Action::SubjectDeleted,
            Deletion::Permanent => Action::SubjectErased,
        };
        self.record(action, subject, false);
        Ok(numbers)
    }

    pub fn delete_version(
        &mut self,
        subject: &str,
        selector: VersionSelector,
        deletion: Deletion,
    ) -> Result<VersionNumber, Refusal> {
        self.state.registry.select(subject, selector, Visibility::All)?;
        self.require_out_of_range(subject)?;
        let number = self.state.registry.delete_version(subject, selector, deletion, self.now)?;
        let action = match deletion {
            Deletion::Soft => Action::VersionDeleted,
            Deletion::Permanent => Action::VersionErased,
        };
        self.record(action, subject, false);
        Ok(number)
    }

    pub fn patch_config(&mut self, scope: &Scope, patch: &ConfigPatch) -> Result<Config, Refusal> {
        let config = self.state.registry.patch_config(scope, patch);
        self.record(Action::ConfigChanged, &scope.to_string(), false);
        Ok(config)
    }

    pub fn delete_config(&mut self, scope: &Scope) -> Result<Config, Refusal> {
        let config = self.state.registry.delete_config(scope)?;
        self.record(Action::ConfigDeleted, &scope.to_string(), false);
        Ok(config)
    }

    /// With its history deleted, a version would take any schema.
    fn require_out_of_range(&self, subject: &str) -> Result<(), Refusal> {
        match self.state.catalog.owner(subject) {
            Some((owner, version)) if owner.definition.versions.contains(version) => {
                let (subject, name) = (subject.to_owned(), owner.name.to_string());
                Err(Refusal::SubjectInUse { subject, name, version })
            }
            _ => Ok(()),
        }
    }
}
