use std::sync::Arc;

use jiff::Timestamp;

use super::{Registry, RegistryError, Scope, Version, VersionNumber, VersionSelector, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deletion {
    /// Hides a version. Messages that carry its id can still be read.
    Soft,
    /// Erases a version that is soft-deleted already.
    Permanent,
}

impl Deletion {
    /// The versions that a deletion acts on, and the referrers that block it.
    fn reach(self) -> Visibility {
        match self {
            Self::Soft => Visibility::Live,
            Self::Permanent => Visibility::All,
        }
    }
}

impl Registry {
    /// Deletes all of a subject's versions, or none. Gives their numbers.
    pub fn delete_subject(
        &mut self,
        subject: &str,
        deletion: Deletion,
        now: Timestamp,
    ) -> Result<Vec<VersionNumber>, RegistryError> {
        self.require_subject(subject, Visibility::All)?;
        let reached = self.versions(subject).filter(|version| deletion.reach().shows(version));
        let doomed: Vec<Arc<Version>> = reached.cloned().collect();
        if doomed.is_empty() {
            return Err(RegistryError::SubjectAlreadyDeleted(subject.to_owned()));
        }
        for version in &doomed {
            self.require_unreferenced(version, deletion, |holder| *holder.subject != *subject)?;
            if deletion == Deletion::Permanent && !version.deleted {
                return Err(RegistryError::SubjectNotDeleted(subject.to_owned()));
            }
        }
        for version in &doomed {
            self.delete(version, deletion, now);
        }
        Ok(doomed.iter().map(|version| version.number).collect())
    }

    pub fn delete_version(
        &mut self,
        subject: &str,
        selector: VersionSelector,
        deletion: Deletion,
        now: Timestamp,
    ) -> Result<VersionNumber, RegistryError> {
        let version = self.select(subject, selector, Visibility::All)?.clone();
        if deletion == Deletion::Soft && version.deleted {
            return Err(RegistryError::VersionAlreadyDeleted(version.number));
        }
        self.require_unreferenced(&version, deletion, |_| true)?;
        if deletion == Deletion::Permanent && !version.deleted {
            return Err(RegistryError::VersionNotDeleted(version.number));
        }
        self.delete(&version, deletion, now);
        Ok(version.number)
    }

    fn require_unreferenced(
        &self,
        target: &Version,
        deletion: Deletion,
        counts: impl Fn(&Version) -> bool,
    ) -> Result<(), RegistryError> {
        let blocks = |holder: &Arc<Version>| deletion.reach().shows(holder) && counts(holder);
        match self.referrers(target).find(|id| self.holders(*id).any(blocks)) {
            Some(referrer) => Err(RegistryError::Referenced {
                subject: target.subject.to_string(),
                version: target.number,
                referrer,
            }),
            None => Ok(()),
        }
    }

    fn delete(&mut self, version: &Version, deletion: Deletion, now: Timestamp) {
        if deletion == Deletion::Soft {
            self.put_version(Version { deleted: true, written_at: now, ..version.clone() });
            return;
        }
        self.remove_version(&version.subject, version.number);
        if self.holders(version.schema.id).next().is_none() {
            self.remove_schema(version.schema.id);
        }
        if self.versions(&version.subject).next().is_none() {
            self.remove_config(&Scope::Subject(version.subject.clone()));
        }
    }
}
