//! A revision's number stands for one schema for good, also after its version is erased.

use std::sync::Arc;

use super::{Guid, Registry, RegistryError, Subject, Version, VersionNumber};
use crate::version_suffix;

impl Registry {
    /// Remembers the revision of a version that is no longer here.
    pub(super) fn retire_revision(&mut self, version: &Version) {
        if let Some(revision) = &version.revision {
            self.put_erased_revision(
                version.subject.clone(),
                revision.clone(),
                version.schema.hash,
            );
        }
    }

    /// Sets aside the revisions of a subject that another state of the registry has used.
    pub fn reserve_revisions(&mut self, subject: &Subject, used: &Self) {
        for version in used.versions(subject) {
            let kept = self.version(subject, version.number);
            if kept.is_none_or(|kept| kept.revision != version.revision) {
                self.retire_revision(version);
            }
        }
        for revision in used.erased_revisions(subject) {
            if let (Some(hash), None) =
                (used.erased_hash(subject, revision), self.erased_hash(subject, revision))
            {
                self.put_erased_revision(subject.clone(), revision.clone(), hash);
            }
        }
    }

    /// An imported revision must be one that the subject could have given out itself.
    pub(super) fn require_free_revision(
        &self,
        subject: &Subject,
        number: VersionNumber,
        revision: &semver::Version,
        hash: Guid,
    ) -> Result<(), RegistryError> {
        let major = version_suffix::split(subject).map_or(1, |(_, major)| major.into());
        let [minor, patch] = [revision.minor, revision.patch].map(|part| part.min(u32::MAX.into()));
        let allows_it = |other: &Arc<Version>| match &other.revision {
            Some(used) if other.number == number => used == revision,
            Some(used) => used != revision,
            None => true,
        };
        if *revision == semver::Version::new(major, minor, patch)
            && self.versions(subject).all(allows_it)
            && self.erased_hash(subject, revision).is_none_or(|erased| erased == hash)
        {
            return Ok(());
        }
        let reason = format!("Version {number} of '{subject}' cannot be revision {revision}.");
        Err(RegistryError::NotPermitted(reason))
    }
}
