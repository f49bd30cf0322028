use std::sync::Arc;

use super::{InvalidSchema, Schema, Source};

/// Gives the parsed form of a source, so that a caller with a cache parses each schema once.
pub trait Loader {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema>;

    /// Loads a schema that may not be needed again, such as one that a request brings. A cache need
    /// not keep it for long.
    fn load_once(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        self.load(source)
    }
}

/// A loader without a cache, which parses the source each time.
pub struct Uncached;

impl Loader for Uncached {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        Schema::parse(source).map(Arc::new)
    }
}
