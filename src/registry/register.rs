use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Candidate, Checks, Registry, RegistryError, SchemaId, StoredSchema, Subject, Submission,
    Version, VersionNumber, VersionSelector, Visibility,
};

/// A request to give a subject a version.
#[derive(Clone, Debug)]
pub struct Registration {
    pub subject: Subject,
    pub submission: Submission,
    /// The id that the caller expects the schema to have.
    pub id: Option<SchemaId>,
    /// The place that the caller expects it to have. With `Latest` an older match does not count.
    pub version: Option<VersionSelector>,
}

impl Registration {
    pub fn new(subject: Subject, submission: Submission) -> Self {
        Self { subject, submission, id: None, version: None }
    }
}

/// Where a registration stands before any compatibility check.
pub enum Admission {
    /// The subject holds the schema already, and nothing is checked or written.
    Existing(Arc<Version>),
    New(Candidate),
}

impl Registry {
    pub fn admit(
        &self,
        registration: &Registration,
        checks: &mut Checks,
    ) -> Result<Admission, RegistryError> {
        let Registration { subject, submission, id, version } = registration;
        let latest = self.latest(subject);
        if let Some(latest) = latest.filter(|_| submission.is_blank()) {
            return Ok(Admission::Existing(latest.clone()));
        }

        let candidate = self.candidate(subject, submission, checks)?;
        let existing = match version {
            None => self.find(subject, &candidate, Visibility::Live),
            Some(VersionSelector::Latest) => latest,
            Some(VersionSelector::Number(number)) => id.and(self.version(subject, *number)),
        };
        let is_match = |existing: &&Arc<Version>| {
            !existing.deleted
                && candidate.matches(&existing.schema)
                && id.is_none_or(|id| id == existing.schema.id)
        };
        if let Some(existing) = existing.filter(is_match) {
            return Ok(Admission::Existing(existing.clone()));
        }

        if id.is_some() {
            let reason = format!("Subject '{subject}' is not in import mode, so no id can be set.");
            return Err(RegistryError::NotPermitted(reason));
        }
        self.require_live_targets(&candidate)?;
        Ok(Admission::New(candidate))
    }

    /// Stores a candidate as the subject's next version. The caller has checked its compatibility.
    pub fn add(
        &mut self,
        registration: &Registration,
        candidate: Candidate,
        revision: Option<semver::Version>,
        now: Timestamp,
    ) -> Result<Arc<Version>, RegistryError> {
        let subject = &registration.subject;
        let highest = self.versions(subject).next_back().map_or(0, |version| version.number.0);
        let number = VersionNumber(successor(highest, "version numbers")?);
        if let Some(VersionSelector::Number(wanted)) = registration.version
            && wanted != number
        {
            let reason = format!("version {wanted} was asked for, but the next one is {number}");
            return Err(RegistryError::invalid_schema(reason));
        }

        let schema = self.intern(candidate)?;
        // A deleted revision stays, so that its number is never used again.
        let superseded: Vec<_> = (self.holders_in(schema.id, subject))
            .filter(|old| old.deleted && old.revision.is_none())
            .filter(|old| self.referrers(old).next().is_none())
            .map(|old| old.number)
            .collect();
        for old in superseded {
            self.remove_version(subject, old);
        }
        let subject = subject.clone();
        let deleted = false;
        Ok(self.put_version(Version {
            subject,
            number,
            schema,
            deleted,
            written_at: now,
            revision,
        }))
    }

    /// The same content has the same id in every subject.
    fn intern(&mut self, candidate: Candidate) -> Result<Arc<StoredSchema>, RegistryError> {
        if let Some(schema) = self.exact_matches(&candidate).next() {
            return Ok(schema.clone());
        }
        let id = SchemaId(successor(self.last_id().0, "schema ids")?);
        let Candidate { content, guid, source } = candidate;
        let schema = Arc::new(StoredSchema { id, guid, content, source: source.into() });
        self.put_schema(schema.clone());
        Ok(schema)
    }

    fn require_live_targets(&self, candidate: &Candidate) -> Result<(), RegistryError> {
        for reference in &candidate.content.references {
            let target = self.version(&reference.subject, reference.version);
            if target.is_none_or(|target| target.deleted) {
                return Err(RegistryError::invalid_schema(format!(
                    "reference {:?} points at version {} of '{}', which is deleted",
                    reference.name, reference.version, reference.subject
                )));
            }
        }
        Ok(())
    }
}

fn successor(last: i32, what: &str) -> Result<i32, RegistryError> {
    last.checked_add(1)
        .ok_or_else(|| RegistryError::NotPermitted(format!("The {what} are used up.")))
}
