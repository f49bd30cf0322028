//! Revisions: the versions of an event version's subject, numbered in semver.

use std::sync::Arc;

use semver::VersionReq;

use super::{EventType, EventVersion};
use crate::{Refusal, State, registry::Version};

impl State {
    /// The live revisions of one version, oldest first.
    pub fn revisions<'a>(
        &'a self,
        of: &EventType,
        version: EventVersion,
    ) -> impl Iterator<Item = &'a Arc<Version>> + use<'a> {
        self.registry.versions(&of.subject(version)).filter(|revision| !revision.deleted)
    }

    /// The highest revision that meets a requirement, or without one the newest. If neither that nor
    /// a version is given, it is sought in the range.
    pub fn find_revision(
        &self,
        of: &EventType,
        version: Option<EventVersion>,
        requirement: Option<&VersionReq>,
    ) -> Result<&Arc<Version>, Refusal> {
        let found = match (version, requirement) {
            (None, None) => of
                .definition
                .versions
                .iter()
                .rev()
                .find_map(|version| self.newest_revision(of, version)),
            (Some(version), None) => self.newest_revision(of, version),
            (_, Some(requirement)) => (self.versions_with_subject(of).into_iter())
                .filter(|candidate| version.is_none_or(|wanted| wanted == *candidate))
                .flat_map(|version| self.revisions(of, version))
                .filter(|found| {
                    found.revision.as_ref().is_some_and(|number| requirement.matches(number))
                })
                .max_by_key(|found| &found.revision),
        };
        found.ok_or_else(|| Refusal::RevisionNotFound {
            name: of.name.to_string(),
            wanted: match (version, requirement) {
                (None, None) => "in its range".to_owned(),
                (Some(version), None) => format!("of version {version}"),
                (None, Some(requirement)) => format!("that meets {requirement}"),
                (Some(version), Some(requirement)) => {
                    format!("of version {version} that meets {requirement}")
                }
            },
        })
    }

    /// The number for a subject's next revision: a patch of the revision that it is equivalent to,
    /// or else a new minor. Deleted and erased revisions count, so that no number is used twice.
    pub(crate) fn next_revision(
        &self,
        subject: &str,
        major: EventVersion,
        equivalent_to: Option<&Version>,
    ) -> semver::Version {
        let held = self.registry.versions(subject).filter_map(|version| version.revision.as_ref());
        let used = held.chain(self.registry.erased_revisions(subject));
        let (minor, patch) = match equivalent_to.and_then(|version| version.revision.as_ref()) {
            Some(base) => {
                let patches = used.filter(|used| used.minor == base.minor).map(|used| used.patch);
                (base.minor, patches.max().unwrap_or(base.patch) + 1)
            }
            None => (used.map(|used| used.minor + 1).max().unwrap_or(0), 0),
        };
        semver::Version::new(major.0.into(), minor, patch)
    }
}
