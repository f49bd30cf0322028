use std::{cell::RefCell, convert::Infallible, sync::Arc};

use eventry_schema::{Fingerprint, InvalidSchema, Loader, Schema, Source, Style};
use quick_cache::{OptionsBuilder, Weighter, sync::Cache};
use serde_json::value::{RawValue, to_raw_value};

const PARSED_BYTES: u64 = 128 << 20;
const QUOTED_BYTES: u64 = 32 << 20;
const FIELD_NAME_BYTES: u64 = 64 << 20;
const SHARDS: u64 = 4;

thread_local! {
    /// The schema that this thread is working on. It stays out of the cache, where a stream of
    /// checks, or one search, would push out the validators that are in use.
    static IN_HAND: RefCell<Option<(Fingerprint, Arc<Schema>)>> = const { RefCell::new(None) };
}

/// What is derived from a schema's content alone, and so never goes stale. Filled on first use.
pub struct Caches {
    parsed: Cache<Fingerprint, Arc<Schema>, BySize>,
    quoted: Cache<(Fingerprint, Option<Style>), Arc<RawValue>, BySize>,
    field_names: Cache<Fingerprint, Arc<str>, BySize>,
}

impl Caches {
    /// A schema's text, in a style if its format has it, as a JSON string. Escaping it is most of
    /// the work of a response.
    pub fn quoted(
        &self,
        source: &Source,
        style: Option<Style>,
    ) -> Result<Arc<RawValue>, InvalidSchema> {
        let key = (source.fingerprint(), style);
        self.quoted.get(&key).map(Ok).unwrap_or_else(|| {
            let quoted =
                Arc::from(to_raw_value(&self.text(source, style)?).expect("a string serializes"));
            self.quoted.insert(key, Arc::clone(&quoted));
            Ok(quoted)
        })
    }

    /// The names of a schema's fields at any depth, a line each.
    pub fn field_names(&self, source: &Source) -> Arc<str> {
        let Ok(names) = self.field_names.get_or_insert_with(&source.fingerprint(), || {
            let names = self.load_once(source).map(|it| it.all_field_names()).unwrap_or_default();
            Ok::<_, Infallible>(String::from_iter(names.into_iter().map(|it| it + "\n")).into())
        });
        names
    }

    pub(super) fn cached(&self, source: &Source) -> Option<Arc<Schema>> {
        self.parsed.get(&source.fingerprint())
    }

    /// Puts a schema into the cache. Threads that miss it together wait for one parse.
    pub(super) fn keep(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        self.parsed
            .get_or_insert_with(&source.fingerprint(), || Schema::parse(source).map(Arc::new))
    }

    fn known(&self, key: Fingerprint) -> Option<Arc<Schema>> {
        let in_hand = || IN_HAND.with_borrow(|last| last.clone().filter(|it| it.0 == key));
        self.parsed.get(&key).or_else(|| Some(in_hand()?.1))
    }

    pub fn text(&self, source: &Source, style: Option<Style>) -> Result<Arc<str>, InvalidSchema> {
        let styled = style.filter(|style| style.applies_to(source)).map(|style| {
            tokio::task::block_in_place(|| self.load(source)?.styled(style).transpose())
        });
        Ok(styled.transpose()?.flatten().map_or_else(|| source.text().clone(), Arc::from))
    }
}

impl Loader for Caches {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        match self.known(source.fingerprint()) {
            Some(schema) => Ok(schema),
            // The caller may be an async thread, whose other tasks must go on meanwhile.
            None => tokio::task::block_in_place(|| self.keep(source)),
        }
    }

    fn load_once(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        self.known(source.fingerprint()).map(Ok).unwrap_or_else(|| {
            IN_HAND.take();
            let schema = Arc::new(Schema::parse(source)?);
            IN_HAND.set(Some((source.fingerprint(), schema.clone())));
            Ok(schema)
        })
    }
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            parsed: bounded(PARSED_BYTES),
            quoted: bounded(QUOTED_BYTES),
            field_names: bounded(FIELD_NAME_BYTES),
        }
    }
}

fn bounded<K, V>(bytes: u64) -> Cache<K, V, BySize>
where
    K: Eq + std::hash::Hash,
    V: Clone,
    BySize: Weighter<K, V>,
{
    let mut options = OptionsBuilder::new();
    options.shards(SHARDS as usize).estimated_items_capacity(4096).weight_capacity(bytes);
    let options = options.build().expect("the capacity is set");
    // An entry heavier than its shard would never be kept, and be built anew for each request.
    let weighter = BySize { heaviest: bytes / SHARDS / 2 };
    Cache::with_options(options, weighter, Default::default(), Default::default())
}

#[derive(Clone)]
struct BySize {
    heaviest: u64,
}

impl Weighter<Fingerprint, Arc<Schema>> for BySize {
    fn weight(&self, _: &Fingerprint, schema: &Arc<Schema>) -> u64 {
        (schema.weight() as u64).clamp(1, self.heaviest)
    }
}

impl Weighter<Fingerprint, Arc<str>> for BySize {
    fn weight(&self, _: &Fingerprint, names: &Arc<str>) -> u64 {
        (names.len() as u64 + 128).min(self.heaviest)
    }
}

impl<K> Weighter<K, Arc<RawValue>> for BySize {
    fn weight(&self, _: &K, quoted: &Arc<RawValue>) -> u64 {
        (quoted.get().len() as u64 + 128).min(self.heaviest)
    }
}
