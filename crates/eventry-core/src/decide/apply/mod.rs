//! A whole catalog in one transaction, by the same decisions as the single writes.

mod items;
mod schemas;

use std::{
    collections::HashSet,
    mem,
    sync::{Arc, LazyLock},
};

use self::{
    items::{definition_change, definition_item, duplicates},
    schemas::PinnedVersions,
};
use super::{
    Bundle, BundledDefinition, Force, Item, ItemKind, Plan, PlannedChange, Status, Transaction,
};
use crate::{
    Catch, DecisionResult, NeedsSlowCheck, Refusal, State,
    access::{Caller, Role},
    definition::Definition,
    events::{Envelope, EventType},
};

/// Makes the trial runs that show what a refused item would have done.
static TRIAL_ADMIN: LazyLock<Caller> = LazyLock::new(|| Caller::admin(""));

impl Transaction<'_> {
    /// Lands all of the bundle, or refuses with every problem. Also gives the state that results.
    pub fn apply(&mut self, bundle: &Bundle, force: Force) -> DecisionResult<(Plan, State)> {
        let (plan, state) = self.plan(bundle, force)?;
        Ok((plan.require_clear()?, state))
    }

    /// Loads the bundle if the registry has never been written to, and says whether it did.
    pub fn load_seed(&mut self, seed: &Bundle) -> DecisionResult<bool> {
        let is_new = self.state.is_new();
        if is_new {
            self.apply(seed, Force::No)?;
        }
        Ok(is_new)
    }

    /// Decides each item of the bundle, and goes on past the refused ones to list every problem.
    /// The result is thus fit only for a dry run.
    pub fn plan(&mut self, bundle: &Bundle, force: Force) -> DecisionResult<(Plan, State)> {
        self.authorize(Role::Reader)?;
        let mut plan =
            Plan { problems: duplicates(bundle, &self.state.registry), ..Plan::default() };
        for envelope in &bundle.envelopes {
            let item = definition_item(ItemKind::Envelope, envelope);
            let decided = self.allow_if_unchanged(|tx| tx.apply_envelope(&item, envelope, force));
            match decided.catch()? {
                Ok(change) => plan.changes.push(change),
                Err(refusal) => plan.add_refusal(&item, &refusal),
            }
        }

        // A new type comes before its schemas, to hold them to its rules. A wider range must wait.
        let waiting = self.apply_types(bundle.event_types.iter().collect(), force, &mut plan)?;
        let new_types =
            plan.changes.iter().filter(|change| change.item.kind == ItemKind::EventType);
        let new_types = new_types.filter(|change| change.status == Status::New);
        let new_types: HashSet<_> = new_types.map(|change| change.item.name.clone()).collect();
        let mut pins = PinnedVersions::new();
        for schema in &bundle.schemas {
            let owner = self.state.catalog.owner(&schema.subject);
            let is_live = owner.is_some_and(|(owner, _)| !new_types.contains(&*owner.name));
            self.apply_schema(schema, force, is_live, &mut pins, &mut plan)?;
        }
        let waiting = waiting.into_iter().map(|(event_type, _)| event_type).collect();
        for (event_type, refusal) in self.apply_types(waiting, force, &mut plan)? {
            plan.add_refusal(&definition_item(ItemKind::EventType, event_type), &refusal);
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
        let new = self.checks.memoize((name, document), make)??;
        let old = self.state.catalog.envelope(&item.name).cloned();
        let saved = self.put_envelope(&new, force)?;
        Ok(definition_change(item, old, saved, |envelope| &envelope.definition))
    }

    /// Applies event types, and gives back the refused ones. Each is tried twice, since one may
    /// free a name for another.
    fn apply_types<'b>(
        &mut self,
        types: Vec<&'b BundledDefinition>,
        force: Force,
        plan: &mut Plan,
    ) -> Result<Vec<(&'b BundledDefinition, Refusal)>, NeedsSlowCheck> {
        let mut try_each = |types: Vec<&'b BundledDefinition>| {
            let mut refused = Vec::new();
            for bundled in types {
                match self.allow_if_unchanged(|tx| tx.apply_type(bundled, force)).catch()? {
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

    /// Decides on a definition, and lets it pass without the caller's rights if it changes nothing.
    fn allow_if_unchanged(
        &mut self,
        decide: impl Fn(&mut Self) -> DecisionResult<PlannedChange>,
    ) -> DecisionResult<PlannedChange> {
        let forbidden = match self.with_rollback(&decide).catch()? {
            Err(forbidden @ Refusal::Forbidden(_)) => forbidden,
            decided => return Ok(decided?),
        };
        self.as_admin(|tx| {
            tx.with_rollback(|tx| match decide(tx).catch()? {
                Ok(change) if change.status == Status::Unchanged => Ok(change),
                _ => Err(forbidden.into()),
            })
        })
    }

    /// Makes a decision, and undoes its writes if it does not go through.
    fn with_rollback<T>(
        &mut self,
        decide: impl FnOnce(&mut Self) -> DecisionResult<T>,
    ) -> DecisionResult<T> {
        let (state, steps) = (self.state.clone(), self.changes.len());
        decide(self).inspect_err(|_| {
            self.state = state;
            self.changes.truncate(steps);
        })
    }

    fn as_admin<T>(&mut self, decide: impl FnOnce(&mut Self) -> T) -> T {
        let caller = mem::replace(&mut self.caller, &*TRIAL_ADMIN);
        let outcome = decide(self);
        self.caller = caller;
        outcome
    }
}
