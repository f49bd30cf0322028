//! Registration, in Confluent's order. The compatibility check comes between its two halves.

use std::{collections::HashSet, sync::Arc};

use eventry_schema::{Origin, SentSchema};

use super::{
    Candidate, Checks, Config, ContextRecord, Guid, Match, Metadata, Mode, Registry, RegistryError,
    SchemaId, SchemaKey, Stamp, StoredSchema, Subject, Submission, Tagging, Version, VersionNumber,
    VersionSelector,
};
use crate::{Catch, DecisionResult};

/// A request to give a subject a version.
#[derive(Clone, Debug)]
pub struct Registration {
    pub submission: Submission,
    /// The id that the schema has in the registry that it is imported from.
    pub id: Option<SchemaId>,
    /// The guid that an imported schema had, which the other registry's rendering decided.
    pub guid: Option<Guid>,
    /// The revision that an imported schema had, which depends on when others were deleted there.
    pub revision: Option<semver::Version>,
    /// Its origin there, if that registry is an Eventry.
    pub origin: Option<Origin>,
    /// The place that the caller expects it to have. With `Latest` an older match does not count.
    pub version: Option<VersionSelector>,
    pub tagging: Option<Tagging>,
}

impl From<Submission> for Registration {
    fn from(submission: Submission) -> Self {
        let (id, guid, revision, origin, version, tagging) = Default::default();
        Self { submission, id, guid, revision, origin, version, tagging }
    }
}

/// Where a registration stands before any compatibility check.
pub enum Admission {
    /// The subject holds the schema already, and nothing is checked or written.
    Existing(Match),
    New(Candidate),
    Imported(Candidate),
}

impl Registry {
    pub fn admit(
        &self,
        subject: &Subject,
        registration: &Registration,
        checks: &mut Checks,
    ) -> DecisionResult<Admission, RegistryError> {
        subject.check()?;
        let submission = &registration.submission;
        let (config, latest) = (self.effective_config(subject), self.latest(subject));
        let is_import = self.effective_mode(subject) == Mode::Import;
        let normalize = submission.normalizes(&config);
        let own = match latest.filter(|_| submission.is_blank() && !is_import) {
            // A new contract for the schema that is there.
            Some(latest) => {
                let StoredSchema { content, hash, .. } = &*latest.schema;
                let source = self.source(&latest.schema).clone();
                let sent = SentSchema {
                    source: source.clone(),
                    normalize: false,
                    via_confluent_api: true,
                };
                let same = Candidate { content: content.clone(), hash: *hash, source, sent };
                same.with_contract(submission.metadata.clone(), submission.rule_set.clone())
            }
            None if is_import && registration.id.is_some() => {
                self.imported_candidate(subject, submission, checks)?
            }
            None => self.candidate(subject, submission, normalize, checks)?,
        };
        let (own, lost_tags) = match &registration.tagging {
            Some(tagging) => self.tag(subject, own, tagging, normalize, checks)?,
            None => (own, None),
        };

        let existing = |candidate: &Candidate, checks: &mut Checks| {
            let is_eligible = |version: &Version| {
                let is_in_place = match registration.version {
                    None => true,
                    Some(VersionSelector::Latest) => {
                        latest.is_some_and(|latest| latest.number == version.number)
                    }
                    Some(VersionSelector::Number(number)) => {
                        registration.id.is_some() && number == version.number
                    }
                };
                !version.deleted
                    && is_in_place
                    && registration.id.is_none_or(|id| id == version.schema.id())
            };
            self.find(subject, candidate, is_eligible, checks)
        };
        // An existing schema is found in any mode, so producers that register on start-up keep
        // working.
        if (is_import || !config.adds_to_contracts() && !submission.is_blank())
            && let Some(found) = existing(&own, checks)?
        {
            return Ok(Admission::Existing(found));
        }

        self.require_writable(subject)?;
        if is_import != registration.id.is_some() {
            let fault = if is_import {
                "is in IMPORT mode, so give an id"
            } else {
                "is not in IMPORT mode, so no id can be set"
            };
            return Err(RegistryError::NotPermitted(format!("Subject '{subject}' {fault}.")).into());
        }
        if is_import {
            return Ok(Admission::Imported(own));
        }

        let mut candidate = self.inherit(subject, own, &config);
        if let Some(found) = existing(&candidate, checks)? {
            return Ok(Admission::Existing(found));
        }
        if let Some(refusal) = lost_tags {
            return Err(refusal.into());
        }
        self.require_strictly_valid(subject, &candidate, &config, checks)?;
        let (metadata, rule_set) =
            (candidate.content.metadata.as_deref(), candidate.content.rule_set.as_deref());
        if registration.version.is_some() || metadata.is_some_and(Metadata::is_numbered) {
            let (mut metadata, rule_set) =
                (metadata.cloned().unwrap_or_default(), rule_set.cloned());
            metadata.set_number(self.next_number(subject)?);
            candidate = candidate.with_contract(Some(metadata), rule_set);
        }
        Ok(Admission::New(candidate))
    }

    /// The strict parse, which asks more of a new schema than of one that is stored somewhere. A
    /// fault that the latest version has already is not held against the next.
    pub fn require_strictly_valid(
        &self,
        subject: &Subject,
        candidate: &Candidate,
        config: &Config,
        checks: &mut Checks,
    ) -> DecisionResult<(), RegistryError> {
        let latest = self.latest(subject).map(|latest| &latest.schema);
        let parsed = checks.parse(&candidate.source)?;
        if config.validate_new_schemas == Some(false) {
            return Ok(());
        }
        let refusal = |fault: &str| {
            RegistryError::invalid_schema(format!(
                "{fault}. To register it as it is, set `validateNewSchemas` to false in the \
                 subject's config."
            ))
        };
        for reference in &candidate.content.references {
            let target = self.version(&reference.target(&subject.context()), reference.version);
            if target.is_none_or(|target| target.deleted)
                && latest.is_none_or(|latest| !latest.content.references.contains(reference))
            {
                return Err(refusal(&format!(
                    "reference {:?} points at version {} of '{}', which is deleted",
                    reference.name, reference.version, reference.subject
                ))
                .into());
            }
        }
        let latest = latest.filter(|_| !parsed.strict_faults.is_empty());
        let held: HashSet<_> =
            match latest.map(|latest| checks.parse(self.source(latest)).catch()).transpose()? {
                Some(Ok(latest)) => latest.strict_faults.into_iter().map(|fault| fault.0).collect(),
                None | Some(Err(RegistryError::InvalidSchema(_))) => HashSet::new(),
                Some(Err(other)) => return Err(other.into()),
            };
        let new = parsed.strict_faults.iter().find(|fault| !held.contains(&fault.0));
        new.map_or(Ok(()), |fault| Err(refusal(&fault.0).into()))
    }

    pub fn next_number(&self, subject: &str) -> Result<VersionNumber, RegistryError> {
        let highest = self.versions(subject).next_back().map_or(0, |version| version.number.0);
        successor(highest, "version numbers").map(VersionNumber)
    }

    /// Stores a candidate as a version. The caller has checked its compatibility.
    pub fn add(
        &mut self,
        subject: &Subject,
        registration: &Registration,
        candidate: Candidate,
        revision: Option<semver::Version>,
        stamp: &Stamp,
    ) -> Result<Arc<Version>, RegistryError> {
        let number = match registration.version {
            Some(VersionSelector::Number(wanted)) if registration.id.is_some() => wanted,
            Some(VersionSelector::Number(wanted)) if wanted != self.next_number(subject)? => {
                let reason = format!(
                    "version {wanted} was asked for, but the next one is {}",
                    self.next_number(subject)?
                );
                return Err(RegistryError::invalid_schema(reason));
            }
            _ => self.next_number(subject)?,
        };
        let schema = self.intern(subject, registration, candidate)?;
        if self.version(subject, number).is_some_and(|taken| taken.schema.key != schema.key) {
            let reason = format!("Version {number} of '{subject}' holds another schema already.");
            return Err(RegistryError::NotPermitted(reason));
        }

        let imported = registration.revision.clone().filter(|_| registration.id.is_some());
        if let Some(imported) = &imported {
            self.require_free_revision(subject, number, imported, schema.hash)?;
        }
        // A version that is imported over itself keeps the revision that it has.
        let held = self.version(subject, number).and_then(|taken| taken.revision.clone());
        let revision = held.or(imported).or(revision);

        // A deleted revision stays, so that its number is never used again. An import keeps all.
        let superseded: Vec<_> = (self.holders_in(schema.id(), subject))
            .filter(|old| old.deleted && old.revision.is_none() && registration.id.is_none())
            .filter(|old| self.referrers(old).next().is_none())
            .map(|old| old.number)
            .collect();
        for old in superseded {
            self.remove_version(subject, old);
        }
        let origin = match registration.origin {
            _ if registration.id.is_none() => Origin::Registered,
            // Only an import could give a schema of 0.1.0 a guid that is not its hash.
            Some(Origin::Unrecorded) if schema.guid != schema.hash => Origin::Imported,
            origin => origin.unwrap_or(Origin::Imported),
        };
        let (subject, deleted) = (subject.clone(), false);
        Ok(self.put_version(Version {
            subject,
            number,
            schema,
            deleted,
            written: stamp.clone(),
            revision,
            origin,
        }))
    }

    /// The same content has the same id in every subject of a context, unless an import says otherwise.
    fn intern(
        &mut self,
        subject: &Subject,
        registration: &Registration,
        candidate: Candidate,
    ) -> Result<Arc<StoredSchema>, RegistryError> {
        let context = subject.context();
        let taken = |what: String| {
            RegistryError::NotPermitted(format!("{what} belongs to another schema already."))
        };
        let written_last = |schema: &&Arc<StoredSchema>| {
            self.any_holder(&schema.key).map(|holder| holder.written.at)
        };
        let known = match registration.id {
            Some(id) => self.schema(&SchemaKey(context.clone(), id)),
            None => self.exact_matches(subject, &candidate).max_by_key(written_last),
        };
        match known {
            Some(known) if known.content == candidate.content => return Ok(known.clone()),
            Some(other) => return Err(taken(format!("The id {}", other.id()))),
            None => {}
        }

        let Candidate { content, hash, source, .. } = candidate;
        let guid = registration.guid.filter(|_| registration.id.is_some()).unwrap_or(hash);
        if guid != hash && self.schemas_with_guid(guid).any(|other| other.content != content) {
            return Err(taken(format!("The guid {}", guid.0)));
        }
        let record = self.context(&context);
        let id = registration
            .id
            .map_or_else(|| successor(record.last_id.0, "schema ids").map(SchemaId), Ok)?;
        if !record.listed {
            self.put_context(context.clone(), ContextRecord { listed: true, ..record });
        }
        let schema = Arc::new(StoredSchema {
            key: SchemaKey(context, id),
            guid,
            hash,
            content,
            source: source.into(),
        });
        self.put_schema(schema.clone());
        Ok(schema)
    }
}

fn successor(last: i32, what: &str) -> Result<i32, RegistryError> {
    last.checked_add(1)
        .ok_or_else(|| RegistryError::NotPermitted(format!("The {what} are used up.")))
}
