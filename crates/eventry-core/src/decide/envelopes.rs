use std::sync::Arc;

use eventry_schema::{Finding, Level, Policy, Rule, Source, Warning, json};

use super::{
    Action, Force, Saved, Transaction,
    disruption::{Disruption, Remedy},
};
use crate::{
    DecisionResult, Refusal,
    access::Role,
    events::{CLOUDEVENTS, Envelope, EventType, Part},
};

impl Envelope {
    /// Whether `new` finds an event's type, version and payload wherever this envelope does.
    pub(super) fn is_laid_out_like(&self, new: &Self) -> bool {
        // Only CloudEvents can carry the payload in `data_base64`.
        self.layout == new.layout && (new.is_cloudevents() || !self.is_cloudevents())
    }
}

impl Transaction<'_> {
    pub fn put_envelope(
        &mut self,
        new: &Arc<Envelope>,
        force: Force,
    ) -> DecisionResult<Saved<Envelope>> {
        self.authorize(Role::Admin)?;
        if new.name == CLOUDEVENTS {
            return Err(Refusal::BuiltInEnvelope.into());
        }
        // The envelope's own schema is parsed first, so that a fault is reported in the author's
        // terms.
        let parsed = self.checks.parse(&new.own_source)?;
        let mut warnings = parsed.warnings;
        self.checks.parse(&new.source)?;

        let old = self.state.catalog.envelope(&new.name).cloned();
        let created = old.is_none();
        if let Some(fault) = parsed.strict_faults.into_iter().next()
            && old.as_ref().is_none_or(|old| old.own_source.text() != new.own_source.text())
        {
            return Err(fault.into());
        }
        if old.as_ref().is_none_or(|old| old.definition != new.definition) {
            let mut forced = false;
            if let Some(old) = &old {
                forced = self.envelope_disruption(old, new)?.require_force(force)?;
                warnings.extend(self.envelope_widening(old, new)?);
            }
            self.state.catalog.put_envelope(new.clone());
            let action = if created { Action::EnvelopeDeclared } else { Action::EnvelopeChanged };
            self.record(action, &new.name, forced);
        }
        Ok(Saved { item: new.clone(), created, warnings })
    }

    fn envelope_disruption(
        &mut self,
        old: &Envelope,
        new: &Envelope,
    ) -> DecisionResult<Disruption> {
        let users = self.state.catalog.types().filter(|user| user.definition.envelope == new.name);
        let users: Vec<Arc<EventType>> = users.cloned().collect();
        users.iter().try_for_each(|user| new.check_type_name(&user.name, self.checks))?;
        let (retired, live): (Vec<_>, Vec<_>) =
            users.iter().partition(|user| user.has_retired(Part::WholeType, self.today()));

        let mut disruption = Disruption::default();
        let mut causes = Vec::new();
        if !old.is_laid_out_like(new) {
            causes.push(format!("the envelope {} looks for parts elsewhere", new.name));
            for user in retired.iter().filter(|user| !user.definition.consumers.is_empty()) {
                let cause = format!("the events of {} are laid out differently", user.name);
                disruption.add(cause, Remedy::DropConsumers, user.consumers_of(Part::WholeType));
            }
        }
        if live.is_empty() {
            return Ok(disruption);
        }
        disruption.findings = self.envelope_findings(old, new, Level::Backward)?;
        let tightened = |finding| format!("the envelope {} is tightened: {finding}", new.name);
        causes.extend(disruption.findings.iter().map(tightened));
        if !causes.is_empty() {
            let consumers = live.iter().flat_map(|user| user.consumers_of(Part::WholeType));
            disruption.add(causes.join("; "), Remedy::AwaitSunset, consumers);
        }
        Ok(disruption)
    }

    /// The warning that consumers with the old envelope reject events that the new one allows.
    fn envelope_widening(
        &mut self,
        old: &Envelope,
        new: &Envelope,
    ) -> DecisionResult<Option<Warning>> {
        if !self.state.catalog.types().any(|user| user.definition.envelope == new.name) {
            return Ok(None);
        }
        Ok(self.envelope_findings(old, new, Level::Forward)?.first().map(json::widened))
    }

    /// Producers may put anything into an envelope that it allows, hence the strict policy.
    fn envelope_findings(
        &mut self,
        old: &Envelope,
        new: &Envelope,
        level: Level,
    ) -> DecisionResult<Vec<Finding>> {
        let mut compare = |old: &Arc<Source>, new: &Source| {
            let rule = Rule::Level(level, Policy::Strict);
            self.checks.compare(new, std::slice::from_ref(old), rule).map(|found| found.findings)
        };
        let same_parent = old.definition.extends == new.definition.extends;
        if same_parent && compare(&old.own_source, &new.own_source)?.is_empty() {
            return Ok(Vec::new());
        }
        Ok(compare(&old.source, &new.source)?)
    }
}
