//! Whether a subject holds a schema already.

use std::{collections::HashSet, sync::Arc};

use eventry_schema::MatchKey;

use super::{
    Candidate, Checks, Content, Metadata, Registry, RegistryError, Requested, StoredSchema,
    Subject, Submission, Version, Visibility,
};
use crate::{Catch, DecisionResult};

/// A version that holds a schema.
#[derive(Clone, Debug)]
pub struct Match {
    pub version: Arc<Version>,
    /// False if the version holds an equivalent schema, and not the very same one.
    pub is_exact: bool,
}

type Found = DecisionResult<Option<Match>, RegistryError>;

impl Registry {
    pub fn look_up(
        &self,
        requested: &Requested,
        submission: &Submission,
        seen: Visibility,
        checks: &mut Checks,
    ) -> DecisionResult<Match, RegistryError> {
        let subject = self.resolve(requested);
        if !submission.is_blank() {
            let mut found = self.look_up_in(&subject, submission, seen, checks).catch()?;
            for other in self.in_other_contexts(&subject) {
                if matches!(found, Ok(Some(_))) {
                    break;
                }
                // Its references may resolve in one context and not in another.
                match self.look_up_in(&other, submission, seen, checks).catch()? {
                    Ok(None) | Err(RegistryError::InvalidSchema(_)) => {}
                    elsewhere => found = elsewhere,
                }
            }
            if let Some(found) = found? {
                return Ok(found);
            }
        }
        self.require_subject(&subject, seen)?;
        Err(RegistryError::SchemaNotFound.into())
    }

    fn look_up_in(
        &self,
        subject: &Subject,
        submission: &Submission,
        seen: Visibility,
        checks: &mut Checks,
    ) -> Found {
        let config = self.effective_config(subject);
        let normalize = submission.normalizes(&config);
        let mut source = None;
        // Text that was fetched from here is found again, whatever the client's settings.
        for normalize in [true, false].into_iter().skip(usize::from(!normalize)) {
            let own = self.candidate(subject, submission, normalize, checks)?;
            if let Some(found) = self.find(subject, &own, |version| seen.shows(version), checks)? {
                return Ok(Some(found));
            }
            let (hash, inherited) = (own.hash, self.inherit(subject, own, &config));
            if inherited.hash != hash
                && let Some(found) =
                    self.find(subject, &inherited, |version| seen.shows(version), checks)?
            {
                return Ok(Some(found));
            }
            source = Some(inherited.source);
        }
        let Some(source) = source else { return Ok(None) };
        checks.parse(&source).map(|_| None)
    }

    /// The eligible version that holds the candidate with its references and its contract.
    pub(super) fn find(
        &self,
        subject: &Subject,
        candidate: &Candidate,
        is_eligible: impl Fn(&Version) -> bool,
        checks: &mut Checks,
    ) -> Found {
        let holders = (self.exact_matches(subject, candidate))
            .flat_map(|schema| self.holders_in(schema.id(), subject))
            .filter(|version| is_eligible(version));
        if let Some(version) = holders.max_by_key(|version| version.number) {
            return Ok(Some(Match { version: version.clone(), is_exact: true }));
        }

        let ours = &candidate.content;
        let is_alike = |version: &Version| {
            let theirs = &version.schema.content;
            is_eligible(version)
                && ours.rule_set == theirs.rule_set
                // Some clients leave the references out, with or without their targets inlined.
                && (ours.references.is_empty() || has_same_references(subject, ours, theirs))
                && Metadata::matches(ours.metadata.as_deref(), theirs.metadata.as_deref(), version.number)
        };
        let closest = self.closest(subject, candidate, is_alike, checks)?;
        Ok(closest.map(|version| Match { version, is_exact: false }))
    }

    /// The live version that holds the candidate with its references, under any contract.
    pub fn find_ignoring_contract(
        &self,
        subject: &Subject,
        candidate: &Candidate,
        checks: &mut Checks,
    ) -> DecisionResult<Option<Arc<Version>>, RegistryError> {
        let is_alike = |version: &Version| {
            !version.deleted
                && has_same_references(subject, &candidate.content, &version.schema.content)
        };
        self.closest(subject, candidate, is_alike, checks)
    }

    /// The version with the candidate's text, or else with the closest spelling of it. Among equals
    /// the newest wins.
    fn closest(
        &self,
        subject: &Subject,
        candidate: &Candidate,
        is_alike: impl Fn(&Version) -> bool,
        checks: &mut Checks,
    ) -> DecisionResult<Option<Arc<Version>>, RegistryError> {
        let Content { format, text, .. } = &candidate.content;
        let alike: Vec<_> = (self.versions(subject).rev())
            .filter(|version| version.schema.content.format == *format && is_alike(version))
            .collect();
        let same_text = alike.iter().find(|version| version.schema.content.text == *text);
        if same_text.is_some() || alike.is_empty() {
            return Ok(same_text.copied().cloned());
        }

        let mut identified = Vec::new();
        for version in alike {
            let identity = checks.identity(self.source(&version.schema))?;
            identified.extend(identity.map(|identity| (version, identity)));
        }
        let mut keys = checks.keys(&candidate.sent, &candidate.source)?;
        keys.retain(|key| {
            candidate.sent.via_confluent_api || !matches!(key, MatchKey::InConfluent(_))
        });
        let own = checks.identity(&candidate.source)?;
        let found = keys.into_iter().find_map(|key| {
            (identified.iter())
                .filter(|(version, identity)| identity.fits(key, version.origin))
                .max_by_key(|(version, identity)| (identity.has_layout_of(own), version.number))
        });
        Ok(found.map(|(version, _)| Arc::clone(version)))
    }

    /// The schemas in the subject's context that have the candidate's content. The hash alone does
    /// not decide, because MD5 collisions can be made.
    pub(super) fn exact_matches<'a>(
        &'a self,
        subject: &Subject,
        candidate: &Candidate,
    ) -> impl Iterator<Item = &'a Arc<StoredSchema>> {
        let context = subject.context();
        let with_hash = self.schemas_with_guid(candidate.hash);
        with_hash
            .filter(move |schema| schema.key.0 == context && schema.content == candidate.content)
    }
}

/// Compares references in any order, since normalizing sorts them.
fn has_same_references(subject: &Subject, ours: &Content, theirs: &Content) -> bool {
    let targets = |content: &Content| -> HashSet<_> {
        let references = content.references.iter();
        references.map(|to| (to.name.clone(), to.target(&subject.context()), to.version)).collect()
    };
    ours.references == theirs.references || targets(ours) == targets(theirs)
}
