//! A whole catalog in one transaction, by the same decisions as the single writes.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::{Arc, LazyLock},
};

use serde::Serialize;

use super::{Force, Registered, Saved, Transaction, schemas::Override};
use crate::{
    catalog::{
        Bundle, BundledDefinition, BundledSchema, Caller, Cause, Definition, Envelope, EventType,
        Item, ItemKind, Obstacle, Plan, PlannedChange, Refusal, Role, State, Status,
    },
    registry::{
        Content, Match, Registry, RegistryError, Requested, Subject, Submission,
        SubmittedReference, Version, VersionNumber, VersionSelector, Visibility,
    },
    schema::{Warning, definition_differences},
};

/// Makes the trial runs that show what a refused item would have done.
static UNRESTRICTED: LazyLock<Caller> = LazyLock::new(|| Caller::admin(""));

/// The version that each subject of the bundle has got so far. `None` if its schema is unusable.
type Pins = HashMap<Subject, Option<VersionNumber>>;

impl Transaction<'_> {
    /// Lands all of the bundle, or refuses with every problem. Also gives the state that results.
    pub fn apply(&mut self, bundle: &Bundle, force: Force) -> Result<(Plan, State), Refusal> {
        let (plan, state) = self.plan(bundle, force)?;
        Ok((plan.require_clear()?, state))
    }

    /// Loads the bundle if the registry has never been written to, and says whether it did.
    pub fn load_seed(&mut self, seed: &Bundle) -> Result<bool, Refusal> {
        Ok(self.state.sequence == 0 && self.apply(seed, Force::No).map(|_| true)?)
    }

    /// Goes on past each problem, so it is for dry runs only.
    pub fn plan(&mut self, bundle: &Bundle, force: Force) -> Result<(Plan, State), Refusal> {
        self.permit(Role::Reader)?;
        let mut plan =
            Plan { problems: duplicates(bundle, &self.state.registry), ..Plan::default() };
        for envelope in &bundle.envelopes {
            let item = definition_item(ItemKind::Envelope, envelope);
            let decided = self.unless_unchanged(|tx| tx.apply_envelope(&item, envelope, force));
            note(&mut plan, &item, decided)?;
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
    ) -> Result<PlannedChange, Refusal> {
        let new =
            Envelope::new(&item.name, Definition::from_document(bundled.definition.clone())?)?;
        let old = self.state.catalog.envelope(&item.name).cloned();
        let saved = self.put_envelope(&Arc::new(new), force)?;
        Ok(definition_change(item, old, saved, |envelope| &envelope.definition))
    }

    /// Gives back the refused ones. Each is tried twice, since one may free a name for another.
    fn apply_types<'b>(
        &mut self,
        types: Vec<&'b BundledDefinition>,
        force: Force,
        plan: &mut Plan,
    ) -> Result<Vec<(&'b BundledDefinition, Refusal)>, Refusal> {
        let mut try_each = |types: Vec<&'b BundledDefinition>| {
            let mut refused = Vec::new();
            for bundled in types {
                match self.unless_unchanged(|tx| tx.apply_type(bundled, force)) {
                    Ok(change) => plan.changes.push(change),
                    Err(refusal) if refusal.is_unchecked() => return Err(refusal),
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
    ) -> Result<PlannedChange, Refusal> {
        let item = definition_item(ItemKind::EventType, bundled);
        let new =
            EventType::new(&item.name, Definition::from_document(bundled.definition.clone())?)?;
        let old = self.state.catalog.event_type(&item.name).cloned();
        let saved = self.put_event_type(&new, force)?;
        Ok(definition_change(&item, old, saved, |event_type| &event_type.definition))
    }

    fn apply_schema(
        &mut self,
        bundled: &BundledSchema,
        force: Force,
        is_live: bool,
        pins: &mut Pins,
        plan: &mut Plan,
    ) -> Result<(), Refusal> {
        let requested = Requested::named(&bundled.subject);
        let subject = self.state.registry.resolve(&requested);
        let Some(submission) = pinned(bundled, &subject, pins) else {
            // What it refers to has been reported.
            pins.insert(subject, None);
            return Ok(());
        };
        let before = self.state.registry.latest(&subject).cloned();
        let item = schema_item(bundled, &self.state.registry);
        let registered = match self.register_bundled(&requested, &submission, force) {
            Ok(registered) => registered,
            Err(refusal) => {
                // So that the schemas that use it are checked with its new text all the same.
                let trial = self.as_unrestricted(|tx| {
                    tx.attempt(|tx| {
                        tx.register_with(&subject, &submission.into(), Some(Override::Level))
                    })
                });
                let pin = match trial {
                    Err(refusal) if refusal.is_unchecked() => return Err(refusal),
                    trial => trial.ok().map(|it| it.version.number),
                };
                pins.insert(subject, pin);
                return note(plan, &item, Err(refusal));
            }
        };

        let Registered { version, created, is_latest, mut warnings, .. } = registered;
        let status = match (created, is_latest, &before) {
            (true, _, None) => Status::New,
            (true, _, Some(_)) => Status::Changed,
            (false, true, _) => Status::Unchanged,
            (false, false, _) => Status::Older,
        };
        warnings.retain(|warning| is_live || warning.code != Warning::FIRST_SCHEMA);
        let source = |schema| self.state.registry.source(schema).clone();
        plan.changes.push(PlannedChange {
            id: Some(version.schema.id()),
            version: Some(version.number),
            revision: version.revision.clone(),
            warnings: warnings.into_iter().map(|warning| warning.message).collect(),
            sources: before
                .as_ref()
                .filter(|_| created)
                .map(|old| [source(&old.schema), source(&version.schema)]),
            ..PlannedChange::new(&item, status)
        });
        pins.insert(subject, Some(version.number));
        Ok(())
    }

    /// Force is used only where it is needed, so that the audit trail shows where that was.
    fn register_bundled(
        &mut self,
        requested: &Requested,
        submission: &Submission,
        force: Force,
    ) -> Result<Registered, Refusal> {
        let (subject, registration) =
            (self.state.registry.resolve(requested), submission.clone().into());
        if let Some(version) = self.latest_if_same(&subject, submission)? {
            let latest = version.clone();
            return Ok(Registered::existing(Match { version, is_exact: true }, Some(&latest)));
        }
        match self.attempt(|tx| tx.register(requested, &registration, Force::No)) {
            Err(Refusal::Incompatible(judgement)) if force == Force::Yes => {
                self.permit(Role::Admin)?;
                let power = if judgement.owner.is_some() {
                    Override::WaivableFindings
                } else {
                    Override::Level
                };
                self.attempt(|tx| tx.register_with(&subject, &registration, Some(power)))
            }
            // What is there already needs no right, and no mode that allows writing.
            Err(
                refusal @ (Refusal::Forbidden(_)
                | Refusal::Registry(RegistryError::NotPermitted(_))),
            ) => match self.look_up(requested, submission, Visibility::Live) {
                Ok(found) => Ok(Registered::existing(found, self.state.registry.latest(&subject))),
                Err(other) => Err(if other.is_unchecked() { other } else { refusal }),
            },
            decided => decided,
        }
    }

    /// A file has no metadata and knows no config, so neither makes it differ from the latest.
    fn latest_if_same(
        &mut self,
        subject: &Subject,
        submission: &Submission,
    ) -> Result<Option<Arc<Version>>, Refusal> {
        let Some(latest) = self.state.registry.latest(subject) else { return Ok(None) };
        let new = self.state.registry.candidate(subject, submission, false, self.checks)?.content;
        let old = &latest.schema.content;
        let targets = |content: &Content| -> HashSet<_> {
            let references = content.references.iter();
            references
                .map(|it| (it.name.clone(), it.target(&subject.context()), it.version))
                .collect()
        };
        let is_same =
            old.format == new.format && old.text == new.text && targets(old) == targets(&new);
        Ok(is_same.then(|| latest.clone()))
    }

    /// A definition that changes nothing needs no right.
    fn unless_unchanged(
        &mut self,
        decide: impl Fn(&mut Self) -> Result<PlannedChange, Refusal>,
    ) -> Result<PlannedChange, Refusal> {
        let forbidden = match self.attempt(&decide) {
            Err(forbidden @ Refusal::Forbidden(_)) => forbidden,
            decided => return decided,
        };
        self.as_unrestricted(|tx| {
            tx.attempt(|tx| match decide(tx) {
                Ok(change) if change.status == Status::Unchanged => Ok(change),
                Err(refusal) if refusal.is_unchecked() => Err(refusal),
                _ => Err(forbidden),
            })
        })
    }

    /// Leaves no trace if it is refused.
    fn attempt<T>(
        &mut self,
        decide: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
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

fn note(
    plan: &mut Plan,
    item: &Item,
    decided: Result<PlannedChange, Refusal>,
) -> Result<(), Refusal> {
    match decided {
        Ok(change) => plan.changes.push(change),
        Err(refusal) if refusal.is_unchecked() => return Err(refusal),
        Err(refusal) => plan.block(item, &refusal),
    }
    Ok(())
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

/// The schema with its references bound to the bundle's own versions. `None` if one is unusable.
fn pinned(bundled: &BundledSchema, subject: &Subject, pins: &Pins) -> Option<Submission> {
    let references = bundled.references.iter().map(|reference| {
        let given = reference.version.map(|it| VersionNumber(it.try_into().unwrap_or(i32::MAX)));
        let version = match (given, pins.get(&subject.context().subject(&reference.subject))) {
            (Some(number), _) => VersionSelector::Number(number),
            (None, Some(pin)) => VersionSelector::Number((*pin)?),
            (None, None) => VersionSelector::Latest,
        };
        Some(SubmittedReference {
            name: reference.name.clone(),
            subject: reference.subject.clone(),
            version,
        })
    });
    let references = references.collect::<Option<_>>()?;
    Some(Submission {
        references,
        ..Submission::plain(bundled.schema_type, bundled.schema.clone())
    })
}
