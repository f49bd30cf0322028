use std::sync::Arc;

use super::{Disruption, Force, Saved, Transaction};
use crate::{
    catalog::{Action, CLOUDEVENTS, Envelope, EventType, Refusal, Role, deprecation::Part},
    schema::{Finding, Level, Policy, Rule, Source, Warning, json},
};

impl Transaction<'_> {
    pub fn put_envelope(
        &mut self,
        new: &Arc<Envelope>,
        force: Force,
    ) -> Result<Saved<Envelope>, Refusal> {
        self.permit(Role::Admin)?;
        if new.name == CLOUDEVENTS {
            return Err(Refusal::BuiltInEnvelope);
        }
        // On its own first, so that a fault is reported in the author's terms.
        let mut warnings = self.checks.parse(&new.own_source)?.warnings;
        self.checks.parse(&new.source)?;

        let old = self.state.catalog.envelope(&new.name).cloned();
        let created = old.is_none();
        if old.as_ref().is_none_or(|old| old.definition != new.definition) {
            let disruption =
                old.as_ref().map(|old| self.envelope_disruption(old, new)).transpose()?;
            let forced = disruption.unwrap_or_default().permit(force)?;
            warnings
                .extend(old.map(|old| self.envelope_widening(&old, new)).transpose()?.flatten());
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
    ) -> Result<Disruption, Refusal> {
        let users = self.state.catalog.types().filter(|user| user.definition.envelope == new.name);
        let mut users: Vec<Arc<EventType>> = users.cloned().collect();
        users.iter().try_for_each(|user| new.check_type_name(&user.name))?;
        users.retain(|user| !user.has_retired(Part::WholeType, self.today()));

        let mut disruption = Disruption::default();
        if users.is_empty() {
            return Ok(disruption);
        }
        // Only CloudEvents can carry the payload in `data_base64`.
        if old.layout != new.layout || old.is_cloudevents() && !new.is_cloudevents() {
            disruption.causes.push(format!("the envelope {} looks for parts elsewhere", new.name));
        }
        disruption.findings = self.envelope_findings(old, new, Level::Backward)?;
        let tightened = |finding| format!("the envelope {} is tightened: {finding}", new.name);
        disruption.causes.extend(disruption.findings.iter().map(tightened));
        disruption
            .consumers
            .extend(users.iter().flat_map(|user| user.definition.consumers.clone()));
        Ok(disruption)
    }

    /// The warning that consumers with the old envelope reject events that the new one allows.
    fn envelope_widening(
        &mut self,
        old: &Envelope,
        new: &Envelope,
    ) -> Result<Option<Warning>, Refusal> {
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
    ) -> Result<Vec<Finding>, Refusal> {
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
