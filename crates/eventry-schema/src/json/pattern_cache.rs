use std::sync::Arc;

use quick_cache::{Weighter, sync::Cache};

use super::pattern::Pattern;
use crate::InvalidSchema;

const CAPACITY_BYTES: u64 = 16 << 20;

/// Compiled patterns, for schemas to share. Compiling one pattern costs more than parsing the rest
/// of a schema, and each revision of a schema repeats the patterns of the one before.
pub struct PatternCache(Cache<String, Arc<Pattern>, ByWeight>);

impl PatternCache {
    pub(super) fn compile(&self, text: &str) -> Result<Arc<Pattern>, InvalidSchema> {
        self.0.get_or_insert_with(text, || Pattern::compile(text))
    }
}

impl Default for PatternCache {
    fn default() -> Self {
        Self(Cache::with_weighter(1024, CAPACITY_BYTES, ByWeight))
    }
}

#[derive(Clone)]
struct ByWeight;

impl Weighter<String, Arc<Pattern>> for ByWeight {
    fn weight(&self, _: &String, pattern: &Arc<Pattern>) -> u64 {
        pattern.weight() as u64
    }
}
