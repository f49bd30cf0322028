use std::sync::Arc;

use quick_cache::{OptionsBuilder, Weighter, sync::Cache};
use serde_json::value::{RawValue, to_raw_value};

use crate::{
    registry::{Guid, StoredSchema},
    schema::{Fingerprint, InvalidSchema, Loader, Schema, Source},
};

const PARSED_BYTES: u64 = 128 << 20;
const QUOTED_BYTES: u64 = 32 << 20;
const SHARDS: u64 = 4;

/// What is derived from a schema's content alone, and so never goes stale. Filled on first use.
pub struct Caches {
    parsed: Cache<Fingerprint, Arc<Schema>, BySize>,
    quoted: Cache<Guid, Arc<Quoted>, BySize>,
}

/// A schema's text as a JSON string. Escaping it is most of the work of a response.
pub struct Quoted {
    text: Arc<str>,
    pub json: Box<RawValue>,
}

impl Caches {
    pub fn quoted(&self, schema: &StoredSchema) -> Arc<Quoted> {
        let text = &schema.content.text;
        let is_this_text = |cached: &Arc<Quoted>| Arc::ptr_eq(&cached.text, text);
        self.quoted.get(&schema.guid).filter(is_this_text).unwrap_or_else(|| {
            let json = to_raw_value(text).expect("a string serializes");
            let quoted = Arc::new(Quoted { text: text.clone(), json });
            self.quoted.insert(schema.guid, quoted.clone());
            quoted
        })
    }
}

impl Loader for Caches {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        let key = source.fingerprint();
        let parse = || Schema::parse(source).map(Arc::new);
        match self.parsed.get(&key) {
            Some(schema) => Ok(schema),
            // Requests that miss together wait for one parse, off the async threads.
            None => tokio::task::block_in_place(|| self.parsed.get_or_insert_with(&key, parse)),
        }
    }
}

impl Default for Caches {
    fn default() -> Self {
        Self { parsed: bounded(PARSED_BYTES), quoted: bounded(QUOTED_BYTES) }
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

impl Weighter<Guid, Arc<Quoted>> for BySize {
    fn weight(&self, _: &Guid, quoted: &Arc<Quoted>) -> u64 {
        (quoted.json.get().len() as u64 + 128).min(self.heaviest)
    }
}
