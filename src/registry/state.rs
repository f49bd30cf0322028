use std::{ops::Bound, sync::Arc};

use imbl::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};

use super::{Config, Guid, SchemaId, Scope, StoredSchema, Subject, Version, VersionNumber};

/// All schemas, versions and config. The maps share structure, so a clone costs nothing and a
/// write copies only the paths that it changes.
#[derive(Clone, Default)]
pub struct Registry {
    schemas: OrdMap<SchemaId, Arc<StoredSchema>>,
    subjects: OrdMap<Subject, OrdMap<VersionNumber, Arc<Version>>>,
    configs: OrdMap<Scope, Config>,
    /// The highest id ever given out, which a delete does not lower.
    last_id: SchemaId,

    guids: OrdSet<(Guid, SchemaId)>,
    holders: OrdMap<(SchemaId, Subject, VersionNumber), Arc<Version>>,
    referrers: OrdSet<(Subject, VersionNumber, SchemaId)>,

    touched: Vec<Key>,
}

/// Names one record of the registry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Key {
    Schema(SchemaId),
    Version(Subject, VersionNumber),
    Config(Scope),
}

/// Reads of the maps and their indexes.
impl Registry {
    pub fn last_id(&self) -> SchemaId {
        self.last_id
    }

    pub fn schema(&self, id: SchemaId) -> Option<&Arc<StoredSchema>> {
        self.schemas.get(&id)
    }

    pub fn schemas_with_guid(&self, guid: Guid) -> impl Iterator<Item = &Arc<StoredSchema>> {
        let ids = self.guids.range((guid, SchemaId(0))..=(guid, SchemaId(i32::MAX)));
        ids.filter_map(|(_, id)| self.schema(*id))
    }

    /// The subjects that start with `prefix` and have a version, live or soft-deleted.
    pub fn subjects<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a Subject> {
        let from_prefix =
            self.subjects.range::<_, str>((Bound::Included(prefix), Bound::Unbounded));
        from_prefix.map(|(subject, _)| subject).take_while(move |name| name.starts_with(prefix))
    }

    /// A subject's versions, live and soft-deleted, oldest first.
    pub fn versions<'a>(
        &'a self,
        subject: &str,
    ) -> impl DoubleEndedIterator<Item = &'a Arc<Version>> + use<'a> {
        self.subjects.get(subject).into_iter().flat_map(OrdMap::values)
    }

    pub fn version(&self, subject: &str, number: VersionNumber) -> Option<&Arc<Version>> {
        self.subjects.get(subject)?.get(&number)
    }

    /// The highest live version.
    pub fn latest(&self, subject: &str) -> Option<&Arc<Version>> {
        let versions = self.subjects.get(subject)?;
        // Validation asks this for every event, and an iterator allocates.
        match versions.get_max()? {
            (_, highest) if !highest.deleted => Some(highest),
            _ => versions.values().rfind(|version| !version.deleted),
        }
    }

    /// The versions that hold a schema, by subject and then number.
    pub fn holders(&self, id: SchemaId) -> impl Iterator<Item = &Arc<Version>> {
        let from_id = self.holders.range((id, Subject::default(), VersionNumber(0))..);
        from_id.map(|(_, version)| version).take_while(move |version| version.schema.id == id)
    }

    /// The versions of one subject that hold a schema, oldest first.
    pub fn holders_in(
        &self,
        id: SchemaId,
        subject: &Subject,
    ) -> impl DoubleEndedIterator<Item = &Arc<Version>> + use<'_> {
        let key = |number| (id, subject.clone(), VersionNumber(number));
        self.holders.range(key(0)..=key(i32::MAX)).map(|(_, version)| version)
    }

    /// The schemas that refer directly to a version, by id.
    pub fn referrers(&self, target: &Version) -> impl Iterator<Item = SchemaId> + use<'_> {
        let key = |id| (target.subject.clone(), target.number, SchemaId(id));
        self.referrers.range(key(0)..=key(i32::MAX)).map(|(_, _, id)| *id)
    }

    pub fn config(&self, scope: &Scope) -> Option<&Config> {
        self.configs.get(scope)
    }
}

/// Writes of single records. They keep the indexes right and apply no rule.
impl Registry {
    /// The records written or removed since the last call.
    pub fn take_touched(&mut self) -> Vec<Key> {
        std::mem::take(&mut self.touched)
    }

    pub fn raise_last_id(&mut self, id: SchemaId) {
        self.last_id = self.last_id.max(id);
    }

    pub fn put_schema(&mut self, schema: Arc<StoredSchema>) {
        for reference in &schema.content.references {
            self.referrers.insert((reference.subject.clone(), reference.version, schema.id));
        }
        self.guids.insert((schema.guid, schema.id));
        self.raise_last_id(schema.id);
        self.touched.push(Key::Schema(schema.id));
        self.schemas.insert(schema.id, schema);
    }

    pub fn put_version(&mut self, version: Version) -> Arc<Version> {
        let version = Arc::new(version);
        let (subject, number) = (&version.subject, version.number);
        self.holders.insert((version.schema.id, subject.clone(), number), version.clone());
        self.subjects.entry(subject.clone()).or_default().insert(number, version.clone());
        self.touched.push(Key::Version(subject.clone(), number));
        version
    }

    pub fn put_config(&mut self, scope: Scope, config: Config) {
        self.touched.push(Key::Config(scope.clone()));
        self.configs.insert(scope, config);
    }

    pub fn remove(&mut self, key: &Key) {
        match key {
            Key::Schema(id) => self.remove_schema(*id),
            Key::Version(subject, number) => self.remove_version(subject, *number),
            Key::Config(scope) => self.remove_config(scope),
        }
    }

    pub(super) fn remove_schema(&mut self, id: SchemaId) {
        let Some(schema) = self.schemas.remove(&id) else { return };
        for reference in &schema.content.references {
            self.referrers.remove(&(reference.subject.clone(), reference.version, id));
        }
        self.guids.remove(&(schema.guid, id));
        self.touched.push(Key::Schema(id));
    }

    pub(super) fn remove_version(&mut self, subject: &Subject, number: VersionNumber) {
        let Some(versions) = self.subjects.get_mut(subject) else { return };
        let Some(version) = versions.remove(&number) else { return };
        if versions.is_empty() {
            self.subjects.remove(subject);
        }
        self.holders.remove(&(version.schema.id, subject.clone(), number));
        self.touched.push(Key::Version(subject.clone(), number));
    }

    pub(super) fn remove_config(&mut self, scope: &Scope) {
        if self.configs.remove(scope).is_some() {
            self.touched.push(Key::Config(scope.clone()));
        }
    }
}
