//! The schemas of a bundle, each with its references bound to the versions that the others got.

use std::{collections::HashMap, sync::Arc};

use eventry_schema::Warning;

use super::items::schema_item;
use crate::{
    Catch, DecisionResult, NeedsSlowCheck, Refusal,
    access::Role,
    decide::{
        BundledSchema, Force, Plan, PlannedChange, Registered, Status, Transaction,
        schemas::ForceScope,
    },
    registry::{
        Match, RegistryError, Requested, Subject, Submission, SubmittedReference, Version,
        VersionNumber, VersionSelector, Visibility,
    },
};

/// The version that each subject of the bundle has got so far. `None` if its schema is unusable.
pub(super) type PinnedVersions = HashMap<Subject, Option<VersionNumber>>;

impl Transaction<'_> {
    pub(super) fn apply_schema(
        &mut self,
        bundled: &BundledSchema,
        force: Force,
        is_live: bool,
        pins: &mut PinnedVersions,
        plan: &mut Plan,
    ) -> Result<(), NeedsSlowCheck> {
        let requested = Requested::named(&bundled.subject);
        let subject = self.state.registry.resolve(&requested);
        let Some(submission) = pinned(bundled, &subject, pins) else {
            // A schema that it refers to is unusable, and that problem is in the plan already.
            pins.insert(subject, None);
            return Ok(());
        };
        let before = self.state.registry.latest(&subject).cloned();
        let item = schema_item(bundled, &self.state.registry);
        let registered = match self.register_bundled(&requested, &submission, force).catch()? {
            Ok(registered) => registered,
            Err(refusal) => {
                // A forced trial lets the schemas that refer to this one be checked with its new
                // text.
                let trial = self.as_admin(|tx| {
                    tx.with_rollback(|tx| {
                        tx.register_with(&subject, &submission.into(), Some(ForceScope::Level))
                    })
                });
                let pin = trial.catch()?.ok().map(|registered| registered.version.number);
                pins.insert(subject, pin);
                plan.add_refusal(&item, &refusal);
                return Ok(());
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
    ) -> DecisionResult<Registered> {
        let (subject, registration) =
            (self.state.registry.resolve(requested), submission.clone().into());
        if let Some(version) = self.latest_if_same(&subject, submission)? {
            let latest = version.clone();
            return Ok(Registered::existing(Match { version, is_exact: true }, Some(&latest)));
        }
        match self.with_rollback(|tx| tx.register(requested, &registration, Force::No)).catch()? {
            Err(Refusal::Incompatible(judgement)) if force == Force::Yes => {
                self.authorize(Role::Admin)?;
                let power = if judgement.owner.is_some() {
                    ForceScope::WaivableFindings
                } else {
                    ForceScope::Level
                };
                self.with_rollback(|tx| tx.register_with(&subject, &registration, Some(power)))
            }
            // What is there already needs no right, and no mode that allows writing.
            Err(
                refusal @ (Refusal::Forbidden(_)
                | Refusal::Registry(RegistryError::NotPermitted(_))),
            ) => match self.look_up(requested, submission, Visibility::Live).catch()? {
                Ok(found) => Ok(Registered::existing(found, self.state.registry.latest(&subject))),
                Err(_) => Err(refusal.into()),
            },
            decided => Ok(decided?),
        }
    }

    /// Gives the subject's latest version if it holds this schema. Metadata and config do not
    /// count, since a file has neither.
    fn latest_if_same(
        &mut self,
        subject: &Subject,
        submission: &Submission,
    ) -> DecisionResult<Option<Arc<Version>>> {
        let registry = &self.state.registry;
        let Some(latest) = registry.latest(subject) else { return Ok(None) };
        let candidate = registry.candidate(subject, submission, false, self.checks)?;
        let found = registry.find_ignoring_contract(subject, &candidate, self.checks)?;
        Ok(found.filter(|version| version.number == latest.number))
    }
}

/// The schema with its references bound to the bundle's own versions. `None` if one is unusable.
fn pinned(bundled: &BundledSchema, subject: &Subject, pins: &PinnedVersions) -> Option<Submission> {
    let references = bundled.references.iter().map(|reference| {
        let given =
            reference.version.map(|number| VersionNumber(number.try_into().unwrap_or(i32::MAX)));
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
