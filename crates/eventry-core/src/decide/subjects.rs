//! Confluent's lookup, deletes, config and modes, kept from getting round the event rules.

use super::{Action, Force, Transaction};
use crate::{
    DecisionResult, Refusal,
    access::Role,
    registry::{
        Config, ConfigPatch, Context, ContextRecord, Deletion, Match, Mode, Registry,
        RegistryError, Requested, Subject, Submission, VersionNumber, VersionSelector, Visibility,
    },
    subscriptions::ChangeEvent,
};

impl Transaction<'_> {
    pub fn look_up(
        &mut self,
        subject: &Requested,
        submission: &Submission,
        seen: Visibility,
    ) -> DecisionResult<Match> {
        Ok(self.state.registry.look_up(subject, submission, seen, self.checks)?)
    }

    pub fn delete_subject(
        &mut self,
        subject: &Requested,
        deletion: Deletion,
    ) -> DecisionResult<Vec<VersionNumber>> {
        let subject = &self.state.registry.resolve(subject);
        self.authorize_deletion(subject, deletion)?;
        self.state.registry.require_subject(subject, Visibility::All)?;
        self.require_out_of_range(subject)?;
        let numbers = self.state.registry.delete_subject(subject, deletion, &self.stamp())?;
        let action = match deletion {
            Deletion::Soft => Action::SubjectDeleted,
            Deletion::Permanent => Action::SubjectErased,
        };
        self.record_with_event(
            action,
            subject,
            false,
            ChangeEvent::SchemaDeleted { versions: numbers.clone(), deletion },
        );
        Ok(numbers)
    }

    pub fn delete_version(
        &mut self,
        subject: &Requested,
        selector: VersionSelector,
        deletion: Deletion,
    ) -> DecisionResult<VersionNumber> {
        let subject = &self.state.registry.resolve(subject);
        self.authorize_deletion(subject, deletion)?;
        self.state.registry.select(subject, selector, Visibility::All)?;
        self.require_out_of_range(subject)?;
        let number =
            self.state.registry.delete_version(subject, selector, deletion, &self.stamp())?;
        let action = match deletion {
            Deletion::Soft => Action::VersionDeleted,
            Deletion::Permanent => Action::VersionErased,
        };
        self.record_with_event(
            action,
            subject,
            false,
            ChangeEvent::SchemaDeleted { versions: vec![number], deletion },
        );
        Ok(number)
    }

    pub fn delete_context(&mut self, context: &Context) -> DecisionResult<()> {
        self.authorize(Role::Admin)?;
        self.state.registry.delete_context(context)?;
        self.record(Action::ContextDeleted, context.as_str(), false);
        Ok(())
    }

    pub fn patch_config(&mut self, scope: &Subject, patch: &ConfigPatch) -> DecisionResult<Config> {
        self.authorize(Role::Admin)?;
        let config = self.state.registry.patch_config(scope, patch)?;
        if let Some((owner, _)) =
            self.state.catalog.owner(scope).filter(|_| config.alias().is_some())
        {
            let reason = format!(
                "'{scope}' belongs to the event type {}, so it cannot be an alias.",
                owner.name
            );
            return Err(RegistryError::NotPermitted(reason).into());
        }
        self.refuse_ineffective_settings(scope, &config)?;
        self.record(Action::ConfigChanged, scope, false);
        Ok(config)
    }

    /// Refuses the settings that would be stored for this scope and then have no effect.
    fn refuse_ineffective_settings(
        &self,
        scope: &Subject,
        config: &Config,
    ) -> Result<(), RegistryError> {
        let reason = if config.alias().is_some() && scope.name().is_empty() {
            "Only a subject can be an alias, and a context cannot. Set alias to null."
        } else if config.compatibility_group.is_some() && self.state.catalog.owner(scope).is_some()
        {
            "An event type's revisions are all compared with each other. Set compatibilityGroup to null."
        } else {
            return Ok(());
        };
        Err(RegistryError::NotPermitted(reason.to_owned()))
    }

    pub fn delete_config(&mut self, scope: &Subject) -> DecisionResult<Config> {
        self.authorize(Role::Admin)?;
        let config = self.state.registry.delete_config(scope)?;
        self.record(Action::ConfigDeleted, scope, false);
        Ok(config)
    }

    pub fn set_mode(
        &mut self,
        scope: &Subject,
        mode: Option<Mode>,
        force: Force,
    ) -> DecisionResult<()> {
        self.authorize(Role::Admin)?;
        scope.check_as_scope()?;
        let enters_import =
            mode == Some(Mode::Import) && self.state.registry.effective_mode(scope) != Mode::Import;
        if enters_import && force == Force::No {
            let erased = self.state.registry.clear_for_import(scope)?;
            erased.iter().try_for_each(|version| self.require_out_of_range(&version.subject))?;
        }
        self.state.registry.set_mode(scope, mode);
        self.record(Action::ModeChanged, scope, enters_import && force == Force::Yes);
        Ok(())
    }

    pub fn delete_mode(
        &mut self,
        scope: &Subject,
        recursive: bool,
    ) -> DecisionResult<Option<Mode>> {
        self.authorize(Role::Admin)?;
        let before = self.state.registry.delete_mode(scope, recursive)?;
        self.record(Action::ModeDeleted, scope, false);
        Ok(before)
    }

    /// Makes sure that no id or revision is given out that another state of the registry has used.
    pub fn reserve_ids(&mut self, used: &Registry) {
        for (context, ContextRecord { last_id, .. }) in used.contexts() {
            let record = self.state.registry.context(context);
            if record.last_id < *last_id {
                self.state
                    .registry
                    .put_context(context.clone(), ContextRecord { last_id: *last_id, ..record });
                self.record(Action::IdsReserved, context.as_str(), false);
            }
        }
        for subject in used.subjects("").chain(used.subjects_with_erased_revisions()) {
            self.state.registry.reserve_revisions(subject, used);
            self.record(Action::RevisionsReserved, subject, false);
        }
    }

    fn authorize_deletion(&self, subject: &str, deletion: Deletion) -> Result<(), Refusal> {
        match deletion {
            Deletion::Soft => self.authorize_subject_change(subject, Force::No),
            Deletion::Permanent => self.authorize(Role::Admin),
        }
    }

    /// Refuses to delete from the subject of a version that is in its event type's range. With its
    /// history gone, that version would take any schema.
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
