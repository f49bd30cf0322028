//! A cache that is bounded by the memory that its values hold.

use std::{hash::Hash, sync::Arc};

use quick_cache::{OptionsBuilder, Weighter, sync::Cache};

const SHARDS: usize = 4;

/// A cache for several threads, whose values are cheap to clone.
pub struct SizedCache<K, V: ?Sized>(Cache<K, Arc<V>, BySize<V>>);

impl<K: Eq + Hash + Clone, V: ?Sized> SizedCache<K, V> {
    /// `size_of` gives roughly the bytes that a value holds.
    pub fn new(capacity_bytes: u64, size_of: fn(&V) -> usize) -> Self {
        let mut options = OptionsBuilder::new();
        options.shards(SHARDS).estimated_items_capacity(4096).weight_capacity(capacity_bytes);
        let options = options.build().expect("the capacity is set");
        // An entry heavier than its shard would never be kept, and be built anew for each request.
        let weighter = BySize { size_of, heaviest: capacity_bytes / SHARDS as u64 / 2 };
        Self(Cache::with_options(options, weighter, Default::default(), Default::default()))
    }

    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0.get(key)
    }

    pub fn insert(&self, key: K, value: Arc<V>) {
        self.0.insert(key, value);
    }

    /// Threads that miss the same key together wait for one of them to make its value.
    pub fn get_or_insert_with<E>(
        &self,
        key: &K,
        make: impl FnOnce() -> Result<Arc<V>, E>,
    ) -> Result<Arc<V>, E> {
        self.0.get_or_insert_with(key, make)
    }
}

struct BySize<V: ?Sized> {
    size_of: fn(&V) -> usize,
    heaviest: u64,
}

impl<V: ?Sized> Clone for BySize<V> {
    fn clone(&self) -> Self {
        Self { size_of: self.size_of, heaviest: self.heaviest }
    }
}

impl<K, V: ?Sized> Weighter<K, Arc<V>> for BySize<V> {
    fn weight(&self, _: &K, value: &Arc<V>) -> u64 {
        ((self.size_of)(value) as u64).clamp(1, self.heaviest)
    }
}
