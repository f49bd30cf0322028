//! Whether a subject holds a schema already.

use std::sync::Arc;

use super::{
    Candidate, Checks, Metadata, Registry, RegistryError, Requested, StoredSchema, Subject,
    Submission, Version, Visibility,
};

/// A version that holds a schema.
#[derive(Clone, Debug)]
pub struct Match {
    pub version: Arc<Version>,
    /// False if it is only equivalent.
    pub is_exact: bool,
}

type Found = Result<Option<Match>, RegistryError>;

impl Registry {
    pub fn look_up(
        &self,
        requested: &Requested,
        submission: &Submission,
        seen: Visibility,
        checks: &mut Checks,
    ) -> Result<Match, RegistryError> {
        let subject = self.resolve(requested);
        if !submission.is_blank() {
            let mut found = self.look_up_in(&subject, submission, seen, checks);
            for namesake in self.namesakes(&subject) {
                if matches!(found, Ok(Some(_)) | Err(RegistryError::Unchecked)) {
                    break;
                }
                // Its references may resolve in one context and not in another.
                match self.look_up_in(&namesake, submission, seen, checks) {
                    Ok(None) | Err(RegistryError::InvalidSchema(_)) => {}
                    elsewhere => found = elsewhere,
                }
            }
            if let Some(found) = found? {
                return Ok(found);
            }
        }
        self.require_subject(&subject, seen)?;
        Err(RegistryError::SchemaNotFound)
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
            if let Some(found) = self.find(subject, &own, |it| seen.shows(it), checks)? {
                return Ok(Some(found));
            }
            let (hash, inherited) = (own.hash, self.inherit(subject, own, &config));
            if inherited.hash != hash
                && let Some(found) = self.find(subject, &inherited, |it| seen.shows(it), checks)?
            {
                return Ok(Some(found));
            }
            source = Some(inherited.source);
        }
        let Some(source) = source else { return Ok(None) };
        checks.glance_at(&source);
        checks.parse(&source).map(|_| None)
    }

    /// The newest eligible version with the candidate's exact content, or else with equivalent content.
    pub(super) fn find(
        &self,
        subject: &Subject,
        candidate: &Candidate,
        is_eligible: impl Fn(&Version) -> bool,
        checks: &mut Checks,
    ) -> Found {
        let holders =
            self.exact_matches(subject, candidate).flat_map(|it| self.holders_in(it.id(), subject));
        if let Some(version) = holders.filter(|it| is_eligible(it)).max_by_key(|it| it.number) {
            return Ok(Some(Match { version: version.clone(), is_exact: true }));
        }

        let ours = &candidate.content;
        let is_alike = |version: &&Arc<Version>| {
            let theirs = &version.schema.content;
            is_eligible(version)
                && (ours.format, &ours.rule_set) == (theirs.format, &theirs.rule_set)
                // Some clients leave the references out, with or without their targets inlined.
                && (ours.references.is_empty() || ours.references == theirs.references)
                && Metadata::matches(ours.metadata.as_deref(), theirs.metadata.as_deref(), version.number)
        };
        let alike: Vec<_> = self.versions(subject).rev().filter(is_alike).collect();
        let mut position =
            alike.iter().position(|version| version.schema.content.text == ours.text);
        if position.is_none() && ours.format.has_many_spellings() {
            let sources: Vec<_> =
                alike.iter().map(|version| self.source(&version.schema).clone()).collect();
            position = checks.find_equivalent(&candidate.source, &sources)?;
        }
        Ok(position.map(|at| Match { version: alike[at].clone(), is_exact: false }))
    }

    /// Those in the subject's context. The content decides, not its hash: MD5 collisions can be made.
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
