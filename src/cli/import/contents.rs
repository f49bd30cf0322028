//! Reading what a registry holds, also from one that lacks the newer routes and fields.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context as _;
use eventry_core::{
    events::{CLOUDEVENTS, EventVersion},
    registry::{Context, Subject, Visibility},
};
use eventry_schema::Origin;
use rayon::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::{
    api::{find, path},
    paging::{PAGE_SIZE, all_pages},
    report::spinner,
};
use crate::cli::remote::Remote;

/// A subject and a version number.
pub type VersionKey = (Subject, i32);

/// A version as it is listed, which is also the request that imports it.
#[skip_serializing_none]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VersionRecord {
    #[serde(skip_serializing)]
    pub subject: Subject,
    pub version: i32,
    pub id: i32,
    pub guid: Option<String>,
    pub revision: Option<String>,
    origin: Option<Origin>,
    pub schema_type: Option<String>,
    pub schema: String,
    pub references: Option<Vec<Reference>>,
    pub metadata: Option<Value>,
    pub rule_set: Option<Value>,
    #[serde(skip_serializing)]
    deleted: Option<bool>,
    #[serde(skip_serializing)]
    aliases: Option<Vec<String>>,
    /// Why an Eventry cannot analyse it, if it was asked.
    #[serde(skip_serializing)]
    pub unanalysable: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Reference {
    name: String,
    pub subject: String,
    pub version: i32,
}

impl VersionRecord {
    pub fn key(&self) -> VersionKey {
        (self.subject.clone(), self.version)
    }

    pub fn name(&self) -> String {
        format!("version {} of '{}' (id {})", self.version, self.subject, self.id)
    }

    pub fn is_deleted(&self) -> bool {
        self.deleted == Some(true)
    }

    fn aliases(&self) -> impl Iterator<Item = Subject> {
        let context = self.subject.context();
        self.aliases.iter().flatten().map(move |alias| context.subject(alias))
    }

    /// The versions that this one refers to.
    pub fn dependencies(&self) -> impl Iterator<Item = VersionKey> {
        let context = self.subject.context();
        self.references
            .iter()
            .flatten()
            .map(move |reference| (context.subject(&reference.subject), reference.version))
    }
}

pub struct Contents {
    pub contexts: BTreeSet<Context>,
    pub subjects: BTreeSet<Subject>,
    pub aliases: BTreeSet<Subject>,
    pub versions: BTreeMap<VersionKey, VersionRecord>,
    /// The envelopes and event types, which only an Eventry has.
    pub catalog: Option<Catalog>,
    /// Each scope's own settings, from a registry that lists them.
    pub configs: Option<Configs>,
    /// The size of the largest schema that the registry accepts, if it says.
    pub max_schema_bytes: Option<usize>,
}

pub type Configs = BTreeMap<Subject, Map<String, Value>>;

/// All that an Eventry holds, at one moment.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Export {
    envelopes: Vec<Value>,
    event_types: Vec<Value>,
    schemas: Vec<VersionRecord>,
    contexts: BTreeSet<Context>,
    configs: Configs,
    max_schema_bytes: usize,
}

/// Definitions by name.
pub struct Catalog {
    pub envelopes: BTreeMap<String, Value>,
    pub types: BTreeMap<String, Value>,
}

impl Contents {
    pub fn read(remote: &Remote) -> anyhow::Result<Self> {
        Self::read_with(remote, "history=true")
    }

    /// Reads the contents, with the reason for each version that cannot be analysed. The registry
    /// has to parse every schema for that.
    pub fn read_analysed(remote: &Remote) -> anyhow::Result<Self> {
        Self::read_with(remote, "history=true&analyse=true")
    }

    fn read_with(remote: &Remote, query: &str) -> anyhow::Result<Self> {
        let _spinner = spinner(format!("Reading {}", remote.url()));
        match find(remote, &format!("/api/v1/export?{query}"))? {
            Some(export) => Ok(Self::of_export(export)),
            None => Self::read_lists(remote),
        }
    }

    fn of_export(
        Export { envelopes, event_types, schemas, mut contexts, configs, max_schema_bytes }: Export,
    ) -> Self {
        let subjects: BTreeSet<_> = schemas.iter().map(|record| record.subject.clone()).collect();
        contexts.extend(subjects.iter().map(Subject::context).chain([Context::default()]));
        let is_alias = |config: &Map<_, _>| config.get("alias").is_some_and(|target| target != "");
        let aliases = configs.iter().filter(|(_, config)| is_alias(config));
        let [envelopes, types] =
            [envelopes, event_types].map(|list| list.into_iter().map(by_name).collect());
        Self {
            contexts,
            subjects,
            aliases: aliases.map(|(alias, _)| alias.clone()).collect(),
            versions: schemas.into_iter().map(|record| (record.key(), record)).collect(),
            catalog: Some(Catalog { envelopes, types }),
            configs: Some(configs),
            max_schema_bytes: Some(max_schema_bytes),
        }
    }

    /// Reads the contents through Confluent's lists. Writes may land between the calls, and the
    /// comparison at the end of an import finds those.
    fn read_lists(remote: &Remote) -> anyhow::Result<Self> {
        let contexts: Option<BTreeSet<Context>> = find(remote, "/contexts")?;
        let everywhere = if contexts.is_some() { "subjectPrefix=%3A*%3A&" } else { "" };
        let subjects = format!("/subjects?{everywhere}deleted=true");
        let subjects = list(remote, &subjects, Subject::clone)?.context("it lists no subjects")?;
        let schemas = format!("/schemas?{everywhere}aliases=true&revisions=true&deleted=true");
        let mut versions = list(remote, &schemas, VersionRecord::key)?.unwrap_or_default();

        // What `/schemas` leaves out, or does not mark as live or deleted, is read by subject.
        let mut subjects: BTreeSet<_> = subjects.into_keys().collect();
        subjects.extend(versions.keys().map(|(subject, _)| subject.clone()));
        let listed: BTreeSet<_> = versions.keys().map(|(subject, _)| subject.clone()).collect();
        // Just one full page may be the work of a server that caps the list and ignores the offset.
        let may_be_cut = versions.len() == PAGE_SIZE;
        let unlisted =
            subjects.par_iter().filter(|subject| may_be_cut || !listed.contains(*subject));
        let records = unlisted
            .map(|subject| read_subject(remote, subject))
            .collect::<anyhow::Result<Vec<_>>>();
        for record in records?.into_iter().flatten() {
            versions.entry(record.key()).or_insert(record);
        }
        let mut unmarked: Vec<_> =
            versions.values_mut().filter(|record| record.deleted.is_none()).collect();
        unmarked.par_chunk_by_mut(|a, b| a.subject == b.subject).try_for_each(|records| {
            let live = numbers(remote, &records[0].subject, Visibility::Live)?;
            records
                .iter_mut()
                .for_each(|record| record.deleted = Some(!live.contains(&record.version)));
            anyhow::Ok(())
        })?;

        let mut contexts = contexts.unwrap_or_default();
        contexts.extend(subjects.iter().map(Subject::context).chain([Context::default()]));
        let aliases = versions.values().flat_map(VersionRecord::aliases).collect();
        let catalog = Catalog::read(remote)?;
        // The only Eventry without the export is 0.1.0.
        if catalog.is_some() {
            versions.values_mut().for_each(|record| record.origin = Some(Origin::Unrecorded));
        }
        Ok(Self {
            contexts,
            subjects,
            aliases,
            versions,
            catalog,
            configs: None,
            max_schema_bytes: None,
        })
    }

    /// Each subject's highest live version.
    pub fn latest_versions(&self) -> BTreeMap<&Subject, &VersionRecord> {
        let live = self.versions.values().filter(|record| !record.is_deleted());
        live.map(|record| (&record.subject, record)).collect()
    }

    /// The event type and version that a subject belongs to.
    pub fn owner<'a>(&self, subject: &'a str) -> Option<(&'a str, EventVersion)> {
        let split = EventVersion::split_from(subject).filter(|(_, n)| *n != EventVersion::FIRST);
        let (name, version) = split.unwrap_or((subject, EventVersion::FIRST));
        self.catalog.as_ref()?.types.contains_key(name).then_some((name, version))
    }

    /// Every subject and context that may have a config or a mode. Confluent has no route that
    /// lists them.
    pub fn scopes(&self) -> BTreeSet<Subject> {
        let contexts = self.contexts.iter().map(|context| context.subject(""));
        let types = self
            .catalog
            .iter()
            .flat_map(|catalog| catalog.types.keys())
            .map(|name| Subject::named(name));
        let configured = self.configs.iter().flat_map(Configs::keys);
        let subjects = self.subjects.union(&self.aliases).chain(configured).cloned();
        subjects.chain(contexts).chain(types).chain([Subject::everywhere()]).collect()
    }
}

impl Catalog {
    fn read(remote: &Remote) -> anyhow::Result<Option<Self>> {
        let read = |collection| {
            let page = find::<Value>(remote, &format!("/api/v1/{collection}?limit={}", i32::MAX))?;
            let items = page.as_ref().and_then(|page| page["items"].as_array());
            anyhow::Ok(items.map(|items| items.iter().cloned().map(by_name).collect()))
        };
        let Some(types) = read("event-types")? else { return Ok(None) };
        let mut envelopes: BTreeMap<_, _> = read("envelopes")?.unwrap_or_default();
        envelopes.remove(CLOUDEVENTS);
        Ok(Some(Self { envelopes, types }))
    }
}

/// Pairs a definition with its name, and drops the dates that each server sets for itself.
fn by_name(mut definition: Value) -> (String, Value) {
    let deprecations = definition.get_mut("deprecations").and_then(Value::as_array_mut);
    for deprecation in deprecations.into_iter().flatten().filter_map(Value::as_object_mut) {
        deprecation.remove("announcedAt");
    }
    (definition["name"].as_str().unwrap_or_default().to_owned(), definition)
}

/// A whole list, if the registry has it.
fn list<K: Ord, T: DeserializeOwned>(
    remote: &Remote,
    path: &str,
    key: impl Fn(&T) -> K,
) -> anyhow::Result<Option<BTreeMap<K, T>>> {
    all_pages(|paging| find(remote, &format!("{path}&{paging}")), key)
}

/// Confluent can hold a subject with an empty name, which a path can only give with its context.
fn subject_path(subject: &str) -> String {
    path("/subjects", if subject.is_empty() { ":.:" } else { subject })
}

fn numbers(
    remote: &Remote,
    subject: &str,
    visibility: Visibility,
) -> anyhow::Result<BTreeSet<i32>> {
    let deleted = visibility == Visibility::All;
    let path = format!("{}/versions?deleted={deleted}", subject_path(subject));
    Ok(list(remote, &path, |number: &i32| *number)?.unwrap_or_default().into_keys().collect())
}

fn read_subject(remote: &Remote, subject: &str) -> anyhow::Result<Vec<VersionRecord>> {
    let path = subject_path(subject);
    let read = |number| remote.get(&format!("{path}/versions/{number}?deleted=true"));
    numbers(remote, subject, Visibility::All)?.into_iter().map(read).collect()
}
