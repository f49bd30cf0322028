use std::sync::Arc;

use eventry_schema::{Format, Rule, Warning};
use jiff::ToSpan;

use super::{
    Action, Force, Saved, Transaction,
    consumers::{ConsumerChanges, require_consumers_in_range},
    disruption::{Disruption, Remedy},
    schemas::permit_no_revision,
};
use crate::{
    DecisionResult, Refusal, State,
    events::{Deprecation, EventType, Part},
    registry::{Subject, Version},
    subscriptions::ChangeEvent,
};

impl Transaction<'_> {
    pub fn put_event_type(
        &mut self,
        event_type: &EventType,
        force: Force,
    ) -> DecisionResult<Saved<EventType>> {
        self.permit_change(&event_type.name, force)?;
        let stored = self.state.catalog.event_type(&event_type.name).cloned();
        let old = stored.as_deref();
        // An alias claims a name as much as a type does.
        let is_claimed =
            |alias: &&String| old.is_none_or(|old| !old.definition.aliases.contains(alias));
        event_type
            .definition
            .aliases
            .iter()
            .filter(is_claimed)
            .try_for_each(|it| self.caller.require_prefix(it))?;
        self.permit_routing(old, event_type)?;
        let mut new = event_type.clone();
        self.require_fitting_envelope(&new)?;
        self.require_free_names(&new)?;
        let mut warnings = self.announce_deprecations(old, &mut new)?;
        warnings.extend(unused_deprecations(old, &new));
        let mut forced = self.require_schemas_for_new_versions(old, &new, force)?;
        if let Some(old) = old {
            let consumers = ConsumerChanges::between(old, &new);
            let mut disruption = self.disruption_of_change(old, &new, &consumers)?;
            consumers.add_side_effects(&mut disruption);
            forced |= disruption.permit(force)?;
            warnings.extend(consumers.warnings());
        }
        require_consumers_in_range(&new)?;

        let new = Arc::new(new);
        if old != Some(&new) {
            self.state.catalog.put_type(new.clone());
        }
        let created = old.is_none();
        if created {
            self.require_adoptable_subjects(&new)?;
            self.require_analysable_versions(&new)?;
            self.number_existing_versions(&new)?;
        }
        let (action, event) = match stored {
            None => (Action::EventTypeDeclared, ChangeEvent::TypeDeclared(new.clone())),
            Some(old) => {
                (Action::EventTypeChanged, ChangeEvent::TypeChanged { old, new: new.clone() })
            }
        };
        self.announce(action, &new.name, forced, event);
        Ok(Saved { item: new, created, warnings })
    }

    /// The type's subjects stay, as plain ones, since messages carry their ids.
    pub fn delete_event_type(&mut self, name: &str, force: Force) -> DecisionResult<()> {
        self.permit_change(name, force)?;
        let old = self.state.catalog.require_type(name)?.clone();
        let forced = self.disruption_of_deletion(&old).permit(force)?;
        self.state.catalog.remove_type(name);
        self.announce(Action::EventTypeDeleted, name, forced, ChangeEvent::TypeDeleted(old));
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

    /// Dates each deprecation, holds it to the notice period, and warns of withdrawn ones.
    fn announce_deprecations(
        &self,
        old: Option<&EventType>,
        new: &mut EventType,
    ) -> Result<Vec<Warning>, Refusal> {
        let announced = old.map_or(&[][..], |old| &old.definition.deprecations);
        let notice = self.settings.deprecation_notice_days;
        let days = notice.value;
        let earliest = self.today().saturating_add(i32::from(days).days());
        for deprecation in &mut new.definition.deprecations {
            let before = announced.iter().find(|before| before.part() == deprecation.part());
            deprecation.announced_at = before.map_or(Some(self.now), |before| before.announced_at);
            // A new type has no producers to warn, so a catalog always loads into a fresh registry.
            let Some(sunset) = deprecation.sunset.filter(|_| old.is_some()) else { continue };
            let is_sooner = before.and_then(|before| before.sunset).is_none_or(|was| sunset < was);
            if is_sooner && sunset < earliest {
                return Err(Refusal::InvalidDefinition(format!(
                    "the sunset of {} must be at least {days} days away, so {earliest} or later{}",
                    deprecation.part(),
                    notice.hint()
                )));
            }
        }
        let is_withdrawn = |before: &&Deprecation| {
            new.definition.deprecations.iter().all(|kept| kept.part() != before.part())
        };
        let warning = |before: &Deprecation| {
            let message = format!("the deprecation of {} is withdrawn", before.part());
            Warning::new("deprecation_withdrawn", message)
        };
        Ok(announced.iter().filter(is_withdrawn).map(warning).collect())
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
        let mut forced = false;
        for version in new.definition.versions.iter().filter(|n| is_added(*n) && !has_schema(*n)) {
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
                forced = permit_no_revision(new, version, force)?;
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
        let is_retired = |part| [old, new].iter().any(|of| of.has_retired(part, self.today()));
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

    fn require_adoptable_subjects(&self, new: &EventType) -> Result<(), Refusal> {
        let State { registry, catalog, .. } = &self.state;
        let is_ours =
            |subject: &&Subject| catalog.owner(subject).is_some_and(|(it, _)| it.name == new.name);
        let holds_another_format = |subject: &&Subject| {
            registry.versions(subject).any(|it| it.schema.content.format != Format::Json)
        };
        let aliases = registry
            .aliases(&new.name)
            .map(|(alias, _)| alias)
            .filter(is_ours)
            .map(|it| (it, "is an alias"));
        let others = registry.subjects(&new.name).filter(is_ours).filter(holds_another_format);
        match aliases.chain(others.map(|it| (it, "holds a schema that is not JSON Schema"))).next()
        {
            Some((subject, fault)) => Err(Refusal::SubjectNotAdoptable {
                subject: subject.to_string(),
                fault: fault.to_owned(),
            }),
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

/// A new notice of something that the type does not have warns no producer, and may be a typo.
fn unused_deprecations(old: Option<&EventType>, new: &EventType) -> Vec<Warning> {
    let announced = old.map_or(&[][..], |old| &old.definition.deprecations);
    let is_unused = |part: &Part| match *part {
        Part::WholeType => false,
        Part::Version(version) => !new.definition.versions.contains(version),
        Part::Alias(alias) => new.definition.aliases.iter().all(|known| known != alias),
    };
    let parts = new.definition.deprecations.iter().map(Deprecation::part).filter(is_unused);
    let is_new = |part: &Part| announced.iter().all(|before| before.part() != *part);
    let warning = |part| {
        let message = format!("{part} is deprecated, but the type does not accept it");
        Warning::new("deprecation_unused", message)
    };
    parts.filter(is_new).map(warning).collect()
}
