use std::sync::Arc;

use super::{
    Candidate, Checks, Content, Registry, RegistryError, SchemaId, StoredSchema, Subject,
    Submission, Version, VersionSelector,
};
use crate::schema::{Import, Source};

/// Whether a read sees soft-deleted versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Live,
    All,
}

impl Visibility {
    pub fn shows(self, version: &Version) -> bool {
        self == Self::All || !version.deleted
    }
}

impl Registry {
    /// A subject exists only through its versions.
    pub fn require_subject(&self, subject: &str, seen: Visibility) -> Result<(), RegistryError> {
        if self.versions(subject).any(|version| seen.shows(version)) {
            Ok(())
        } else {
            Err(RegistryError::SubjectNotFound(subject.to_owned()))
        }
    }

    pub fn require_schema(&self, id: SchemaId) -> Result<&Arc<StoredSchema>, RegistryError> {
        self.schema(id).ok_or_else(|| RegistryError::IdNotFound(id.to_string()))
    }

    /// Some version that holds a schema: a live one, if there is any.
    pub fn holder(&self, id: SchemaId) -> Result<&Arc<Version>, RegistryError> {
        let holder =
            self.holders(id).find(|held| !held.deleted).or_else(|| self.holders(id).next());
        holder.ok_or_else(|| RegistryError::IdNotFound(id.to_string()))
    }

    pub fn select(
        &self,
        subject: &str,
        selector: VersionSelector,
        seen: Visibility,
    ) -> Result<&Arc<Version>, RegistryError> {
        let found = match selector {
            VersionSelector::Latest => self.latest(subject),
            VersionSelector::Number(number) => self.version(subject, number),
        };
        if let Some(version) = found.filter(|version| seen.shows(version)) {
            return Ok(version);
        }
        self.require_subject(subject, seen)?;
        Err(RegistryError::VersionNotFound(selector))
    }

    /// The live versions of a subject, newest first.
    pub fn history(&self, subject: &str) -> Vec<Arc<Version>> {
        self.versions(subject).rev().filter(|version| !version.deleted).cloned().collect()
    }

    /// A stored schema with its references resolved.
    pub fn source<'a>(&self, schema: &'a StoredSchema) -> &'a Arc<Source> {
        schema.source.get_or_init(|| self.resolve(&schema.content))
    }

    pub(super) fn resolve(&self, content: &Content) -> Arc<Source> {
        let imports = content.references.iter().filter_map(|reference| {
            let target = self.version(&reference.subject, reference.version)?;
            Some(Import {
                name: reference.name.clone(),
                source: self.source(&target.schema).clone(),
            })
        });
        Arc::new(Source::new(content.format, content.text.clone(), imports.collect()))
    }

    /// The version of a subject that holds a submitted schema.
    pub fn look_up(
        &self,
        subject: &str,
        submission: &Submission,
        seen: Visibility,
        checks: &mut Checks,
    ) -> Result<Arc<Version>, RegistryError> {
        let subject = Subject::unchecked(subject);
        if !submission.is_blank() {
            let normalize = self.normalizes(&subject, submission);
            let candidate = self.candidate_as(submission, normalize, checks)?;
            let mut found = self.find(&subject, &candidate, seen);
            if found.is_none() && normalize {
                // Text that was fetched from here is found again, whatever the client's settings.
                found = self.find(&subject, &self.candidate_as(submission, false, checks)?, seen);
            }
            if let Some(version) = found {
                return Ok(version.clone());
            }
            checks.parse(&candidate.source)?;
        }
        self.require_subject(&subject, seen)?;
        Err(RegistryError::SchemaNotFound)
    }

    /// The newest version with the candidate's exact content, or else with equivalent content.
    pub(super) fn find(
        &self,
        subject: &Subject,
        candidate: &Candidate,
        seen: Visibility,
    ) -> Option<&Arc<Version>> {
        let exact = self.exact_matches(candidate).find_map(|schema| {
            self.holders_in(schema.id, subject).rfind(|version| seen.shows(version))
        });
        exact.or_else(|| {
            let mut versions = self.versions(subject);
            versions.rfind(|version| seen.shows(version) && candidate.matches(&version.schema))
        })
    }

    /// The content decides, not its hash: MD5 collisions can be made.
    pub(super) fn exact_matches<'a>(
        &'a self,
        candidate: &Candidate,
    ) -> impl Iterator<Item = &'a Arc<StoredSchema>> {
        self.schemas_with_guid(candidate.guid).filter(|schema| schema.content == candidate.content)
    }
}
