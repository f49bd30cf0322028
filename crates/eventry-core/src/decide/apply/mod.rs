//! A whole catalog in one transaction, by the same decisions as the single writes.

mod schemas;

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::{Arc, LazyLock},
};

use eventry_schema::definition_differences;
use serde::Serialize;

use self::schemas::Pins;
use super::{
    Bundle, BundledDefinition, BundledSchema, Cause, Force, Item, ItemKind, Obstacle, Plan,
    PlannedChange, Saved, Status, Transaction,
};
use crate::{
    Catch, DecisionResult, NeedsSlowCheck, Refusal, State,
    access::{Caller, Role},
    definition::Definition,
    events::{Envelope, EventType},
    registry::{Registry, Requested},
};

/// Makes the trial runs that show what a refused item would have done.
static UNRESTRICTED: LazyLock<Caller> = LazyLock::new(|| Caller::admin(""));

impl Transaction<'_> {
    /// Lands all of the bundle, or refuses with every problem. Also gives the state that results.
    pub fn apply(&mut self, bundle: &Bundle, force: Force) -> DecisionResult<(Plan, State)> {
        let (plan, state) = self.plan(bundle, force)?;
        Ok((plan.require_clear()?, state))
    }

    /// Loads the bundle if the registry has never been written to, and says whether it did.
    pub fn load_seed(&mut self, seed: &Bundle) -> DecisionResult<bool> {
        Ok(self.state.is_new() && self.apply(seed, Force::No).map(|_| true)?)
    }

    /// Goes on past each problem, so it is for dry runs only.
    pub fn plan(&mut self, bundle: &Bundle, force: Force) -> DecisionResult<(Plan, State)> {
        self.permit(Role::Reader)?;
        let mut plan =
            Plan { problems: duplicates(bundle, &self.state.registry), ..Plan::default() };
        for envelope in &bundle.envelopes {
            let item = definition_item(ItemKind::Envelope, envelope);
            let decided = self.unless_unchanged(|tx| tx.apply_envelope(&item, envelope, force));
            match decided.catch()? {
                Ok(change) => plan.changes.push(change),
                Err(refusal) => plan.block(&item, &refusal),
            }
        }

        // A new type comes before its schemas, to hold them to its rules. A wider range must wait.
        let waiting = self.apply_types(bundle.event_types.iter().collect(), force, &mut plan)?;
        let new_types = plan.changes.iter().filter(|it| it.item.kind == ItemKind::EventType);
        let new_types = new_types.filter(|it| it.status == Status::New);
        let new_types: HashSet<_> = new_types.map(|it| it.item.name.clone()).collect();
        let mut pins = Pins::new();
        for schema in &bundle.schemas {
            let owner = self.state.catalog.owner(&schema.subject);
            let is_live = owner.is_some_and(|(owner, _)| !new_types.contains(&*owner.name));
            self.apply_schema(schema, force, is_live, &mut pins, &mut plan)?;
        }
        let waiting = waiting.into_iter().map(|(event_type, _)| event_type).collect();
        for (event_type, refusal) in self.apply_types(waiting, force, &mut plan)? {
            plan.block(&definition_item(ItemKind::EventType, event_type), &refusal);
        }
        Ok((plan, self.state.clone()))
    }

    fn apply_envelope(
        &mut self,
        item: &Item,
        bundled: &BundledDefinition,
        force: Force,
    ) -> DecisionResult<PlannedChange> {
        let (name, document) = (&item.name, &bundled.definition);
        // Compiling its `typePattern` can be slow.
        let make = || Envelope::new(name, Definition::named(name, document.clone())?).map(Arc::new);
        let new = self.checks.once((name, document), make)??;
        let old = self.state.catalog.envelope(&item.name).cloned();
        let saved = self.put_envelope(&new, force)?;
        Ok(definition_change(item, old, saved, |envelope| &envelope.definition))
    }

    /// Gives back the refused ones. Each is tried twice, since one may free a name for another.
    fn apply_types<'b>(
        &mut self,
        types: Vec<&'b BundledDefinition>,
        force: Force,
        plan: &mut Plan,
    ) -> Result<Vec<(&'b BundledDefinition, Refusal)>, NeedsSlowCheck> {
        let mut try_each = |types: Vec<&'b BundledDefinition>| {
            let mut refused = Vec::new();
            for bundled in types {
                match self.unless_unchanged(|tx| tx.apply_type(bundled, force)).catch()? {
                    Ok(change) => plan.changes.push(change),
                    Err(refusal) => refused.push((bundled, refusal)),
                }
            }
            Ok(refused)
        };
        let refused = try_each(types)?;
        try_each(refused.into_iter().map(|(bundled, _)| bundled).collect())
    }

    fn apply_type(
        &mut self,
        bundled: &BundledDefinition,
        force: Force,
    ) -> DecisionResult<PlannedChange> {
        let item = definition_item(ItemKind::EventType, bundled);
        let new =
            EventType::new(&item.name, Definition::named(&item.name, bundled.definition.clone())?)?;
        let old = self.state.catalog.event_type(&item.name).cloned();
        let saved = self.put_event_type(&new, force)?;
        Ok(definition_change(&item, old, saved, |event_type| &event_type.definition))
    }

    /// A definition that changes nothing needs no right.
    fn unless_unchanged(
        &mut self,
        decide: impl Fn(&mut Self) -> DecisionResult<PlannedChange>,
    ) -> DecisionResult<PlannedChange> {
        let forbidden = match self.attempt(&decide).catch()? {
            Err(forbidden @ Refusal::Forbidden(_)) => forbidden,
            decided => return Ok(decided?),
        };
        self.as_unrestricted(|tx| {
            tx.attempt(|tx| match decide(tx).catch()? {
                Ok(change) if change.status == Status::Unchanged => Ok(change),
                _ => Err(forbidden.into()),
            })
        })
    }

    /// Leaves no trace if it is refused.
    fn attempt<T>(
        &mut self,
        decide: impl FnOnce(&mut Self) -> DecisionResult<T>,
    ) -> DecisionResult<T> {
        let (state, steps) = (self.state.clone(), self.changes.len());
        decide(self).inspect_err(|_| {
            self.state = state;
            self.changes.truncate(steps);
        })
    }

    fn as_unrestricted<T>(&mut self, decide: impl FnOnce(&mut Self) -> T) -> T {
        let caller = mem::replace(&mut self.caller, &*UNRESTRICTED);
        let outcome = decide(self);
        self.caller = caller;
        outcome
    }
}

fn definition_item(kind: ItemKind, bundled: &BundledDefinition) -> Item {
    Item { kind, name: bundled.name.clone(), file: bundled.file.clone() }
}

fn schema_item(bundled: &BundledSchema, registry: &Registry) -> Item {
    let name = registry.resolve(&Requested::named(&bundled.subject)).to_string();
    Item { kind: ItemKind::Schema, name, file: bundled.file.clone() }
}

/// Two items of one name would undo each other on every apply.
fn duplicates(bundle: &Bundle, registry: &Registry) -> Vec<Obstacle> {
    let envelopes = bundle.envelopes.iter().map(|it| definition_item(ItemKind::Envelope, it));
    let types = bundle.event_types.iter().map(|it| definition_item(ItemKind::EventType, it));
    let mut seen = HashMap::new();
    let items =
        envelopes.chain(types).chain(bundle.schemas.iter().map(|it| schema_item(it, registry)));
    let repeated = items.filter_map(|item| {
        let first = seen.insert((item.kind, item.name.clone()), item.to_string())?;
        let message = format!("the {} {} is also given by {first}", item.kind, item.name);
        Some(Obstacle::new(&item, Cause::Invalid, message))
    });
    repeated.collect()
}

fn definition_change<T, D: Serialize + PartialEq>(
    item: &Item,
    old: Option<Arc<T>>,
    saved: Saved<T>,
    definition: fn(&T) -> &D,
) -> PlannedChange {
    let new = definition(&saved.item);
    let (status, fields) = match old.as_deref().map(definition) {
        None => (Status::New, Vec::new()),
        Some(old) if old == new => return PlannedChange::new(item, Status::Unchanged),
        Some(old) => (Status::Changed, definition_differences(old, new)),
    };
    let warnings = saved.warnings.into_iter().map(|warning| warning.message).collect();
    PlannedChange { fields, warnings, ..PlannedChange::new(item, status) }
}
