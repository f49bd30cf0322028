use std::sync::Arc;

use super::{
    Context, ContextRecord, Registry, RegistryError, Stamp, Subject, Version, VersionNumber,
    VersionSelector, Visibility,
};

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
        subject: &Subject,
        deletion: Deletion,
        stamp: &Stamp,
    ) -> Result<Vec<VersionNumber>, RegistryError> {
        self.require_subject(subject, Visibility::All)?;
        let reached = self.versions(subject).filter(|version| deletion.reach().shows(version));
        let to_delete: Vec<Arc<Version>> = reached.cloned().collect();
        if to_delete.is_empty() {
            return Err(RegistryError::SubjectAlreadyDeleted(subject.to_string()));
        }
        self.require_writable(subject)?;
        for version in &to_delete {
            self.require_unreferenced(version, deletion, |holder| holder.subject != *subject)?;
            if deletion == Deletion::Permanent && !version.deleted {
                return Err(RegistryError::SubjectNotDeleted(subject.to_string()));
            }
        }
        for version in &to_delete {
            self.delete(version, deletion, stamp);
        }
        Ok(to_delete.iter().map(|version| version.number).collect())
    }

    pub fn delete_version(
        &mut self,
        subject: &Subject,
        selector: VersionSelector,
        deletion: Deletion,
        stamp: &Stamp,
    ) -> Result<VersionNumber, RegistryError> {
        let version = self.select(subject, selector, Visibility::All)?.clone();
        if deletion == Deletion::Soft && version.deleted {
            return Err(RegistryError::VersionAlreadyDeleted(version.number));
        }
        self.require_writable(subject)?;
        self.require_unreferenced(&version, deletion, |_| true)?;
        if deletion == Deletion::Permanent && !version.deleted {
            return Err(RegistryError::VersionNotDeleted(version.number));
        }
        self.delete(&version, deletion, stamp);
        Ok(version.number)
    }

    /// Deletes an empty context. Its ids are not given out again, and its config and mode stay.
    pub fn delete_context(&mut self, context: &Context) -> Result<(), RegistryError> {
        if self.subjects(&context.subject("")).any(|subject| subject.context() == *context) {
            return Err(RegistryError::ContextNotEmpty(context.as_str().to_owned()));
        }
        let record = self.context(context);
        if record.listed {
            self.put_context(context.clone(), ContextRecord { listed: false, ..record });
        }
        Ok(())
    }

    pub(super) fn require_unreferenced(
        &self,
        target: &Version,
        deletion: Deletion,
        counts: impl Fn(&Version) -> bool,
    ) -> Result<(), RegistryError> {
        let blocks = |holder: &Arc<Version>| deletion.reach().shows(holder) && counts(holder);
        match self.referrers(target).find(|key| self.holders(key).any(blocks)) {
            Some(referrer) => Err(RegistryError::Referenced {
                subject: target.subject.to_string(),
                version: target.number,
                referrer: referrer.1,
            }),
            None => Ok(()),
        }
    }

    fn delete(&mut self, version: &Version, deletion: Deletion, stamp: &Stamp) {
        match deletion {
            Deletion::Soft => drop(self.put_version(Version {
                deleted: true,
                written: stamp.clone(),
                ..version.clone()
            })),
            Deletion::Permanent => self.erase(version),
        }
    }

    pub(super) fn erase(&mut self, version: &Version) {
        self.remove_version(&version.subject, version.number);
        self.retire_revision(version);
        if self.holders(&version.schema.key).next().is_none() {
            self.remove_schema(&version.schema.key);
        }
        if self.versions(&version.subject).next().is_none() {
            self.remove_config(&version.subject);
            self.remove_mode(&version.subject);
        }
    }
}
