//! What a change of an event type does to its declared consumers.
//!
//! A sunset is notice to producers, and moves no queue. So these rules hold after it too.

use std::collections::{BTreeMap, HashMap};

use eventry_schema::Warning;

use super::disruption::{Disruption, Remedy};
use crate::{
    Refusal,
    events::{EventType, Reading},
};

/// A definition and the one that replaces it, consumer by consumer.
pub(super) struct ConsumerChanges<'a> {
    old: &'a EventType,
    new: &'a EventType,
    added: Vec<Reading<'a>>,
    dropped: Vec<Reading<'a>>,
    /// What each consumer that both definitions list reads before, and after.
    kept: Vec<[Reading<'a>; 2]>,
}

impl<'a> ConsumerChanges<'a> {
    pub fn between(old: &'a EventType, new: &'a EventType) -> Self {
        let by_name = |reading: Reading<'a>| (reading.consumer.to_lowercase(), reading);
        let mut earlier: HashMap<_, _> = old.readings().map(by_name).collect();
        let (mut added, mut kept) = (Vec::new(), Vec::new());
        for (name, after) in new.readings().map(by_name) {
            match earlier.remove(&name) {
                Some(before) => kept.push([before, after]),
                None => added.push(after),
            }
        }
        let mut dropped = Vec::from_iter(earlier.into_values());
        dropped.sort_by_key(|reading| reading.consumer);
        Self { old, new, added, dropped, kept }
    }

    /// The consumers that both definitions list.
    pub fn kept(&self) -> impl Iterator<Item = &'a String> {
        self.kept.iter().map(|[_, after]| after.consumer)
    }

    /// Adds each way in which a consumer is moved or cut off other than by its own entry.
    pub fn add_side_effects(&self, disruption: &mut Disruption) {
        let [old_range, range] =
            [self.old, self.new].map(|event_type| event_type.definition.versions);
        let mut effects = BTreeMap::<_, Vec<&String>>::new();
        for [before, after] in &self.kept {
            let (was, now) = (before.version, after.version);
            let leaves_range = !range.contains(was);
            let effect = if was == now && leaves_range {
                format!("would be left on version {was}, outside the range {range}")
            } else if was != now && !after.is_stated && (leaves_range || range.min != old_range.min)
            {
                format!("would be moved from version {was} to version {now}")
            } else {
                continue;
            };
            effects.entry(effect).or_default().push(after.consumer);
        }
        for (effect, consumers) in effects {
            let names = Vec::from_iter(consumers.iter().map(|name| name.as_str())).join(", ");
            disruption.add(format!("{names} {effect}"), Remedy::StateVersions, consumers);
        }

        if let Some(old) = self.old.address().filter(|_| !self.kept.is_empty()) {
            let (cause, remedy) = match self.new.address() {
                Some(new) if new == old => return,
                Some(new) => (format!("{old} becomes {new}"), Remedy::BindFirst),
                None => (format!("{old} is dropped"), Remedy::DropConsumers),
            };
            disruption.add(format!("the routing key {cause}"), remedy, self.kept());
        }
    }

    /// Names each consumer whose entry, version or binding changes, with the step to take.
    pub fn warnings(&self) -> Vec<Warning> {
        let added = self.added.iter().map(|after| {
            let message = format!("{} now reads version {}", after.consumer, after.version);
            Warning::new("consumer_added", message + &self.broker_steps(None, Some(after)))
        });
        let dropped = self.dropped.iter().map(|before| {
            let message = format!("{} no longer reads version {}", before.consumer, before.version);
            Warning::new("consumer_dropped", message + &self.broker_steps(Some(before), None))
        });
        let kept = self.kept.iter().filter_map(|[before, after]| {
            let (consumer, was, now) = (after.consumer, before.version, after.version);
            let steps = self.broker_steps(Some(before), Some(after));
            if was != now {
                let message = format!("{consumer} moves from version {was} to version {now}");
                return Some(Warning::new("consumer_moved", message + &steps));
            }
            let code = if steps.is_empty() { "consumer_kept" } else { "consumer_rerouted" };
            (!steps.is_empty() || before.is_stated != after.is_stated)
                .then(|| Warning::new(code, format!("{consumer} stays on version {now}{steps}")))
        });
        added.chain(kept).chain(dropped).collect()
    }

    fn broker_steps(&self, before: Option<&Reading>, after: Option<&Reading>) -> String {
        let old = before.and_then(|reading| self.old.binding(reading));
        let new = after.and_then(|reading| self.new.binding(reading));
        match (old, new) {
            (Some(old), Some(new)) if old != new => {
                format!(": import the definitions to add {new}, and then remove {old}")
            }
            (None, Some(new)) => format!(": import the definitions to add {new}"),
            (Some(old), None) => format!(": remove {old}"),
            _ => String::new(),
        }
    }
}

pub(super) fn require_consumers_in_range(new: &EventType) -> Result<(), Refusal> {
    let range = new.definition.versions;
    match new.definition.consumer_versions.iter().find(|(_, version)| !range.contains(**version)) {
        Some((consumer, version)) => Err(Refusal::InvalidDefinition(format!(
            "consumerVersions: {consumer} reads version {version}, which is outside the range {range}"
        ))),
        None => Ok(()),
    }
}
