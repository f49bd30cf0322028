//! Parsed schemas, kept for as long as the caller keeps the cache.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
};

use eventry_schema::{Fingerprint, InvalidSchema, Loader, Schema, Source, json::PatternCache};

use crate::SizedCache;

const CAPACITY_BYTES: u64 = 128 << 20;
const MAX_TRANSIENT_SCHEMAS: usize = 16;
const MAX_TRANSIENT_BYTES: usize = 64 << 20;

/// The [`Loader`] that parses each schema once. Its keys are the schemas' contents, so it never goes
/// stale, and one cache serves every state and every thread of a program.
pub struct SchemaCache {
    parsed: SizedCache<Fingerprint, Schema>,
    /// The last few schemas of [`Loader::load_once`], oldest first. They are kept apart, or a stream
    /// of checks, or one search, would push out the schemas that events are validated with.
    transient: Mutex<VecDeque<Transient>>,
    patterns: PatternCache,
}

struct Transient {
    fingerprint: Fingerprint,
    schema: Arc<Schema>,
    bytes: usize,
}

impl SchemaCache {
    /// The schema, if it is kept for repeated use. This never parses or waits.
    pub fn get(&self, source: &Source) -> Option<Arc<Schema>> {
        self.parsed.get(&source.fingerprint())
    }

    /// The schema, if a load would not have to parse it.
    pub fn find(&self, source: &Source) -> Option<Arc<Schema>> {
        self.get(source).or_else(|| self.get_transient(source))
    }

    /// Gives the schema, and keeps it for repeated use.
    pub fn keep(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        self.parsed.get_or_insert_with(&source.fingerprint(), || {
            self.get_transient(source).map_or_else(|| self.parse(source), Ok)
        })
    }

    fn parse(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        Schema::parse_with(source, Some(&self.patterns)).map(Arc::new)
    }

    fn get_transient(&self, source: &Source) -> Option<Arc<Schema>> {
        let transient = self.lock_transient();
        let found = transient.iter().find(|entry| entry.fingerprint == source.fingerprint())?;
        Some(found.schema.clone())
    }

    /// Gives back the entries that made room, so that they are freed outside the lock.
    fn add_transient(&self, source: &Source, schema: Arc<Schema>) -> Vec<Transient> {
        let newest =
            Transient { fingerprint: source.fingerprint(), bytes: schema.weight(), schema };
        let (mut transient, mut evicted) = (self.lock_transient(), Vec::new());
        let mut bytes = newest.bytes + transient.iter().map(|entry| entry.bytes).sum::<usize>();
        while (transient.len() >= MAX_TRANSIENT_SCHEMAS || bytes > MAX_TRANSIENT_BYTES)
            && let Some(oldest) = transient.pop_front()
        {
            bytes -= oldest.bytes;
            evicted.push(oldest);
        }
        transient.push_back(newest);
        evicted
    }

    fn lock_transient(&self) -> MutexGuard<'_, VecDeque<Transient>> {
        self.transient.lock().expect("nothing panics with the lock")
    }
}

impl Loader for SchemaCache {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        self.find(source).map_or_else(|| self.keep(source), Ok)
    }

    fn load_once(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        if let Some(known) = self.find(source) {
            return Ok(known);
        }
        let schema = self.parse(source)?;
        drop(self.add_transient(source, schema.clone()));
        Ok(schema)
    }
}

impl Default for SchemaCache {
    fn default() -> Self {
        Self {
            parsed: SizedCache::new(CAPACITY_BYTES, Schema::weight),
            transient: Mutex::default(),
            patterns: PatternCache::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use eventry_schema::Format;

    use super::*;

    fn source(number: usize) -> Source {
        Source::new(Format::Json, format!(r#"{{"const": {number}}}"#), Vec::new())
    }

    #[test]
    fn schemas_that_are_needed_once_push_out_only_each_other() {
        let cache = SchemaCache::default();
        let in_use = cache.load(&source(0)).unwrap();
        let first = cache.load_once(&source(1)).unwrap();
        assert!(Arc::ptr_eq(&first, &cache.load(&source(1)).unwrap()));
        assert!(cache.get(&source(1)).is_none());

        for number in 2..2 + MAX_TRANSIENT_SCHEMAS {
            cache.load_once(&source(number)).unwrap();
        }
        assert!(!Arc::ptr_eq(&first, &cache.load_once(&source(1)).unwrap()));
        assert!(Arc::ptr_eq(&in_use, &cache.get(&source(0)).unwrap()));
    }
}
