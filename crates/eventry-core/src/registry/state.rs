use std::{ops::Bound, sync::Arc};

use imbl::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};

use super::{
    Config, Context, Guid, Mode, SchemaId, SchemaKey, StoredSchema, Subject, Version,
    VersionNumber, versions::Versions,
};

/// All schemas, versions and settings. The maps share structure, so a clone costs nothing and a
/// write copies only the paths that it changes.
#[derive(Clone, Default)]
pub struct Registry {
    contexts: OrdMap<Context, ContextRecord>,
    schemas: OrdMap<SchemaKey, Arc<StoredSchema>>,
    subjects: OrdMap<Subject, Versions>,
    configs: OrdMap<Subject, Arc<Config>>,
    modes: OrdMap<Subject, Mode>,
    /// The revisions that no version holds any more, each with the hash of the schema that it had.
    erased_revisions: OrdMap<Subject, OrdMap<semver::Version, Guid>>,

    /// Finds schemas by guid and by the hash of their content, which differ only after an import.
    guids: OrdSet<(Guid, SchemaKey)>,
    holders: OrdMap<(SchemaKey, Subject, VersionNumber), Arc<Version>>,
    referrers: OrdSet<(Subject, VersionNumber, SchemaKey)>,

    touched: Vec<Key>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ContextRecord {
    /// The highest id ever given out there, which no delete lowers.
    pub last_id: SchemaId,
    /// False once the context is deleted.
    pub listed: bool,
}

/// Names one record of the registry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Key {
    Context(Context),
    Schema(SchemaKey),
    Version(Subject, VersionNumber),
    Config(Subject),
    Mode(Subject),
    ErasedRevision(Subject, semver::Version),
}

fn starting_with<'a, V: Clone>(
    map: &'a OrdMap<Subject, V>,
    prefix: &str,
) -> impl Iterator<Item = (&'a Subject, &'a V)> + use<'a, V> {
    let (from, prefix) =
        (map.range::<_, str>((Bound::Included(prefix), Bound::Unbounded)), prefix.to_owned());
    from.take_while(move |(name, _)| name.starts_with(&prefix))
}

/// Reads of the maps and their indexes.
impl Registry {
    /// The contexts that have ever held a schema, the default one first.
    pub fn contexts(&self) -> impl Iterator<Item = (&Context, &ContextRecord)> {
        self.contexts.iter()
    }

    pub fn context(&self, context: &Context) -> ContextRecord {
        self.contexts.get(context).copied().unwrap_or_default()
    }

    pub fn schema(&self, key: &SchemaKey) -> Option<&Arc<StoredSchema>> {
        self.schemas.get(key)
    }

    /// The schemas with this guid or this hash, by context and then id.
    pub fn schemas_with_guid(&self, guid: Guid) -> impl Iterator<Item = &Arc<StoredSchema>> {
        let from = self.guids.range((guid, SchemaKey::default())..);
        let keys = from.take_while(move |(found, _)| *found == guid);
        keys.filter_map(|(_, key)| self.schema(key))
    }

    /// The subjects whose qualified name starts with `prefix` and that have a version, live or not.
    pub fn subjects<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a Subject> + use<'a> {
        starting_with(&self.subjects, prefix).map(|(subject, _)| subject)
    }

    pub fn subject_count(&self) -> usize {
        self.subjects.len()
    }

    /// The subjects whose qualified name starts with `prefix`, each with whether it has a live
    /// version.
    pub fn subjects_and_liveness<'a>(
        &'a self,
        prefix: &str,
    ) -> impl Iterator<Item = (&'a Subject, bool)> + use<'a> {
        starting_with(&self.subjects, prefix)
            .map(|(subject, all)| (subject, all.latest().is_some()))
    }

    /// A subject's versions, live and soft-deleted, oldest first.
    pub fn versions<'a>(
        &'a self,
        subject: &str,
    ) -> impl DoubleEndedIterator<Item = &'a Arc<Version>> + use<'a> {
        self.subjects.get(subject).into_iter().flat_map(Versions::iter)
    }

    pub fn version(&self, subject: &str, number: VersionNumber) -> Option<&Arc<Version>> {
        self.subjects.get(subject)?.get(number)
    }

    /// The highest live version.
    pub fn latest(&self, subject: &str) -> Option<&Arc<Version>> {
        self.subjects.get(subject)?.latest()
    }

    /// The versions that hold a schema, by subject and then number.
    pub fn holders(&self, key: &SchemaKey) -> impl Iterator<Item = &Arc<Version>> + use<'_> {
        let start = |key| (key, Subject::default(), VersionNumber(0));
        let (from, key) = (self.holders.range(start(key.clone())..), key.clone());
        from.map(|(_, version)| version).take_while(move |version| version.schema.key == key)
    }

    /// The versions of one subject that hold the schema with an id in its context, oldest first.
    pub fn holders_in(
        &self,
        id: SchemaId,
        subject: &Subject,
    ) -> impl DoubleEndedIterator<Item = &Arc<Version>> + use<'_> {
        let key =
            |number| (SchemaKey(subject.context(), id), subject.clone(), VersionNumber(number));
        self.holders.range(key(0)..=key(i32::MAX)).map(|(_, version)| version)
    }

    /// The schemas that refer directly to a version, by context and then id.
    pub fn referrers(&self, target: &Version) -> impl Iterator<Item = &SchemaKey> + use<'_> {
        let (subject, number) = (target.subject.clone(), target.number);
        let from = self.referrers.range((subject.clone(), number, SchemaKey::default())..);
        from.take_while(move |(to_subject, to_number, _)| {
            *to_subject == subject && *to_number == number
        })
        .map(|(_, _, referrer)| referrer)
    }

    pub fn config(&self, scope: &str) -> Option<&Config> {
        self.configs.get(scope).map(|config| &**config)
    }

    /// Each scope that has settings of its own.
    pub fn configs(&self) -> impl Iterator<Item = (&Subject, &Config)> {
        self.configs.iter().map(|(scope, config)| (scope, &**config))
    }

    /// The aliases whose qualified name starts with `prefix`, each with its target.
    pub fn aliases<'a>(
        &'a self,
        prefix: &str,
    ) -> impl Iterator<Item = (&'a Subject, Subject)> + use<'a> {
        let configs = starting_with(&self.configs, prefix);
        configs
            .filter_map(|(alias, config)| Some((alias, alias.context().subject(config.alias()?))))
    }

    pub fn mode(&self, scope: &str) -> Option<Mode> {
        self.modes.get(scope).copied()
    }

    pub(super) fn scopes_with_a_mode(&self) -> impl Iterator<Item = &Subject> {
        self.modes.keys()
    }

    pub fn subjects_with_erased_revisions(&self) -> impl Iterator<Item = &Subject> {
        self.erased_revisions.keys()
    }

    pub fn erased_revisions<'a>(
        &'a self,
        subject: &str,
    ) -> impl Iterator<Item = &'a semver::Version> + use<'a> {
        self.erased_revisions.get(subject).into_iter().flat_map(OrdMap::keys)
    }

    /// The hash of the schema that a revision had, if it was erased.
    pub fn erased_hash(&self, subject: &str, revision: &semver::Version) -> Option<Guid> {
        self.erased_revisions.get(subject)?.get(revision).copied()
    }
}

/// Writes of single records. They keep the indexes right and apply no rule.
impl Registry {
    /// The records written or removed since the last call.
    pub fn take_touched(&mut self) -> Vec<Key> {
        std::mem::take(&mut self.touched)
    }

    /// A context's last id only ever rises.
    pub fn put_context(&mut self, context: Context, record: ContextRecord) {
        let last_id = record.last_id.max(self.context(&context).last_id);
        self.touched.push(Key::Context(context.clone()));
        self.contexts.insert(context, ContextRecord { last_id, ..record });
    }

    pub fn put_schema(&mut self, schema: Arc<StoredSchema>) {
        let key @ SchemaKey(context, id) = &schema.key;
        for reference in &schema.content.references {
            self.referrers.insert((reference.target(context), reference.version, key.clone()));
        }
        self.guids.extend([schema.guid, schema.hash].map(|guid| (guid, key.clone())));
        // The schema itself is the record of this id, until it is removed.
        let record = self.contexts.entry(context.clone()).or_default();
        record.last_id = record.last_id.max(*id);
        self.touched.push(Key::Schema(key.clone()));
        self.schemas.insert(key.clone(), schema);
    }

    pub fn put_version(&mut self, version: Version) -> Arc<Version> {
        let version = Arc::new(version);
        let (subject, number) = (&version.subject, version.number);
        self.holders.insert((version.schema.key.clone(), subject.clone(), number), version.clone());
        self.subjects.entry(subject.clone()).or_default().insert(version.clone());
        self.touched.push(Key::Version(subject.clone(), number));
        version
    }

    pub fn put_config(&mut self, scope: Subject, config: Config) {
        self.touched.push(Key::Config(scope.clone()));
        self.configs.insert(scope, Arc::new(config));
    }

    pub fn put_mode(&mut self, scope: Subject, mode: Mode) {
        self.touched.push(Key::Mode(scope.clone()));
        self.modes.insert(scope, mode);
    }

    pub fn put_erased_revision(&mut self, subject: Subject, revision: semver::Version, hash: Guid) {
        self.touched.push(Key::ErasedRevision(subject.clone(), revision.clone()));
        self.erased_revisions.entry(subject).or_default().insert(revision, hash);
    }

    pub fn remove(&mut self, key: &Key) {
        match key {
            Key::Context(_) | Key::ErasedRevision(..) => {}
            Key::Schema(key) => self.remove_schema(key),
            Key::Version(subject, number) => self.remove_version(subject, *number),
            Key::Config(scope) => self.remove_config(scope),
            Key::Mode(scope) => self.remove_mode(scope),
        }
    }

    pub(super) fn remove_schema(&mut self, key: &SchemaKey) {
        let Some(schema) = self.schemas.remove(key) else { return };
        for reference in &schema.content.references {
            self.referrers.remove(&(reference.target(&key.0), reference.version, key.clone()));
        }
        for guid in [schema.guid, schema.hash] {
            self.guids.remove(&(guid, key.clone()));
        }
        self.touched.extend([Key::Schema(key.clone()), Key::Context(key.0.clone())]);
    }

    pub(super) fn remove_version(&mut self, subject: &Subject, number: VersionNumber) {
        let Some(versions) = self.subjects.get_mut(subject) else { return };
        let Some(version) = versions.remove(number) else { return };
        if versions.is_empty() {
            self.subjects.remove(subject);
        }
        self.holders.remove(&(version.schema.key.clone(), subject.clone(), number));
        self.touched.push(Key::Version(subject.clone(), number));
    }

    pub(super) fn remove_config(&mut self, scope: &Subject) {
        self.touched.extend(self.configs.remove(scope).map(|_| Key::Config(scope.clone())));
    }

    pub(super) fn remove_mode(&mut self, scope: &Subject) {
        self.touched.extend(self.modes.remove(scope).map(|_| Key::Mode(scope.clone())));
    }
}
