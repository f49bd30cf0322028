use std::sync::Arc;

use super::{
    Action, Force, Saved, Transaction,
    consumers::{ConsumerChanges, require_consumers_in_range},
    deprecations::unused_deprecations,
    disruption::{Disruption, Remedy},
    schemas::require_force_for_no_revision,
};
use crate::{
    DecisionResult, Refusal,
    events::{EventType, Part},
    subscriptions::ChangeEvent,
};

impl Transaction<'_> {
    pub fn put_event_type(
        &mut self,
        event_type: &EventType,
        force: Force,
    ) -> DecisionResult<Saved<EventType>> {
        self.authorize_change(&event_type.name, force)?;
        let stored = self.state.catalog.event_type(&event_type.name).cloned();
        let old = stored.as_deref();
        // An alias claims a name as much as a type does.
        let is_claimed =
            |alias: &&String| old.is_none_or(|old| !old.definition.aliases.contains(alias));
        for alias in event_type.definition.aliases.iter().filter(is_claimed) {
            self.caller.require_prefix(alias)?;
        }
        self.authorize_routing(old, event_type)?;
        let mut new = event_type.clone();
        self.require_fitting_envelope(&new)?;
        self.require_free_names(&new)?;
        let mut warnings = self.date_deprecations(old, &mut new)?;
        warnings.extend(unused_deprecations(old, &new));
        let mut forced = self.require_schemas_for_new_versions(old, &new, force)?;
        if let Some(old) = old {
            let consumers = ConsumerChanges::between(old, &new);
            let mut disruption = self.disruption_of_change(old, &new, &consumers)?;
            consumers.add_side_effects(&mut disruption);
            forced |= disruption.require_force(force)?;
            warnings.extend(consumers.warnings());
        }
        require_consumers_in_range(&new)?;

        let new = Arc::new(new);
        if old != Some(&new) {
            self.state.catalog.put_type(new.clone());
        }
        let created = old.is_none();
        if created {
            self.adopt_subjects(&new)?;
        }
        let (action, event) = match stored {
            None => (Action::EventTypeDeclared, ChangeEvent::TypeDeclared(new.clone())),
            Some(old) => {
                (Action::EventTypeChanged, ChangeEvent::TypeChanged { old, new: new.clone() })
            }
        };
        self.record_with_event(action, &new.name, forced, event);
        Ok(Saved { item: new, created, warnings })
    }

    /// The type's subjects stay, as plain ones, since messages carry their ids.
    pub fn delete_event_type(&mut self, name: &str, force: Force) -> DecisionResult<()> {
        self.authorize_change(name, force)?;
        let old = self.state.catalog.require_type(name)?.clone();
        let forced = self.disruption_of_deletion(&old).require_force(force)?;
        self.state.catalog.remove_type(name);
        self.record_with_event(
            Action::EventTypeDeleted,
            name,
            forced,
            ChangeEvent::TypeDeleted(old),
        );
        Ok(())
    }

    fn require_fitting_envelope(&mut self, new: &EventType) -> DecisionResult<()> {
        let envelope = self.state.catalog.require_envelope(&new.definition.envelope);
        let envelope =
            envelope.map_err(|missing| Refusal::InvalidDefinition(missing.to_string()))?;
        envelope.check_type_name(&new.name, self.checks)
    }

    fn require_free_names(&self, new: &EventType) -> Result<(), Refusal> {
        for name in new.definition.aliases.iter().map(String::as_str).chain([&*new.name]) {
            if let Some(owner) = self.state.catalog.type_called(name)
                && owner.name != new.name
            {
                let (name, owner) = (name.to_owned(), owner.name.to_string());
                return Err(Refusal::NameTaken { name, owner });
            }
        }
        Ok(())
    }

    /// Refuses to accept a version whose payloads would go unchecked. Says whether force was needed.
    fn require_schemas_for_new_versions(
        &self,
        old: Option<&EventType>,
        new: &EventType,
        force: Force,
    ) -> Result<bool, Refusal> {
        let has_schema = |version| self.state.newest_revision(new, version).is_some();
        let with_subject = self.state.versions_with_subject(new);
        let lowest = with_subject.iter().copied().find(|version| has_schema(*version));
        let is_added = |version| old.is_none_or(|old| !old.definition.versions.contains(version));
        let is_added_without_schema = |version: &_| is_added(*version) && !has_schema(*version);
        let mut forced = false;
        for version in new.definition.versions.iter().filter(is_added_without_schema) {
            let is_above_a_schema = lowest.is_some_and(|lowest| lowest < version);
            let was_checked = with_subject.contains(&version)
                || self.state.registry.erased_revisions(&new.subject(version)).next().is_some();
            // Callers that name no version get the lowest, so lowering it can turn their checks off.
            let replaces_checked_default = version == new.definition.versions.min
                && old.is_some_and(|old| {
                    let default = old.definition.versions.min;
                    version < default && has_schema(default)
                });
            if replaces_checked_default && !is_above_a_schema
                || was_checked && (old.is_some() || is_above_a_schema)
            {
                forced = require_force_for_no_revision(new, version, force)?;
            } else if is_above_a_schema {
                return Err(Refusal::VersionWithoutSchema { version });
            }
        }
        Ok(forced)
    }

    /// What goes away when `old` becomes `new`, and has not reached its sunset.
    fn disruption_of_change(
        &self,
        old: &EventType,
        new: &EventType,
        consumers: &ConsumerChanges,
    ) -> Result<Disruption, Refusal> {
        let is_retired =
            |part| [old, new].iter().any(|event_type| event_type.has_retired(part, self.today()));
        let mut disruption = Disruption::default();
        let mut lose = |part, cause| {
            if !is_retired(part) {
                disruption.add(cause, Remedy::AwaitSunset, old.consumers_of(part));
            }
        };

        let (before, after) = (&old.definition, &new.definition);
        for version in before.versions.iter().filter(|version| !after.versions.contains(*version)) {
            lose(Part::Version(version), format!("version {version} leaves the range"));
        }
        for alias in before.aliases.iter().filter(|alias| !after.aliases.contains(alias)) {
            lose(Part::Alias(alias), format!("the alias {alias} is dropped"));
        }
        if before.envelope != after.envelope {
            let cause = format!("the envelope {} becomes {}", before.envelope, after.envelope);
            lose(Part::WholeType, cause);
            let envelope = |name| self.state.catalog.require_envelope(name);
            if consumers.kept().next().is_some()
                && !envelope(&before.envelope)?.is_laid_out_like(envelope(&after.envelope)?)
            {
                let cause = "its events are laid out differently".to_owned();
                disruption.add(cause, Remedy::DropConsumers, consumers.kept());
            }
        }
        Ok(disruption)
    }

    fn disruption_of_deletion(&self, old: &EventType) -> Disruption {
        let mut disruption = Disruption::default();
        let is_retired = |version| old.has_retired(Part::Version(version), self.today());
        if !old.definition.versions.iter().all(is_retired) {
            disruption.add(format!("{} is deleted", old.name), Remedy::AwaitSunset, []);
        }
        if !old.definition.consumers.is_empty() {
            let cause = format!("{} still has consumers", old.name);
            disruption.add(cause, Remedy::DropConsumers, old.consumers_of(Part::WholeType));
        }
        disruption
    }
}
