//! Submitted texts in the form that is stored.

use std::sync::Arc;

use eventry_schema::{Fingerprint, InvalidSchema, Source};
use quick_cache::{Weighter, sync::Cache};

use super::records::TextDigest;

const CACHE_BYTES: u64 = 8 << 20;

#[derive(Clone)]
pub(super) struct Rendering {
    pub source: Arc<Source>,
    pub digest: TextDigest,
}

impl Rendering {
    pub fn of(submitted: &Arc<Source>, normalize: bool) -> Result<Self, InvalidSchema> {
        let text = eventry_schema::render(submitted, normalize)?;
        let digest = TextDigest::of(&text);
        let source = match text == **submitted.text() {
            true => submitted.clone(),
            false => Arc::new(Source::new(submitted.format(), text, submitted.imports().to_vec())),
        };
        Ok(Self { source, digest })
    }
}

/// Recent renderings. Each instance of each producer submits the same text again when it starts.
pub struct RenderingCache(Cache<(Fingerprint, bool), Rendering, BySize>);

impl RenderingCache {
    pub(super) fn get(&self, submitted: &Source, normalize: bool) -> Option<Rendering> {
        self.0.get(&(submitted.fingerprint(), normalize))
    }

    /// Renders a text and keeps the result.
    pub(super) fn render(
        &self,
        submitted: &Arc<Source>,
        normalize: bool,
    ) -> Result<Rendering, InvalidSchema> {
        let rendering = Rendering::of(submitted, normalize)?;
        self.0.insert((submitted.fingerprint(), normalize), rendering.clone());
        Ok(rendering)
    }
}

impl Default for RenderingCache {
    fn default() -> Self {
        Self(Cache::with_weighter(1024, CACHE_BYTES, BySize))
    }
}

#[derive(Clone)]
struct BySize;

impl Weighter<(Fingerprint, bool), Rendering> for BySize {
    fn weight(&self, _: &(Fingerprint, bool), rendering: &Rendering) -> u64 {
        // With its imports, which it keeps alive.
        (rendering.source.bytes() as u64).min(CACHE_BYTES) + 512
    }
}

#[cfg(test)]
mod tests {
    use eventry_schema::{Format, Import};

    use super::*;

    #[test]
    fn a_small_text_with_an_import_too_large_for_the_cache_is_not_kept() {
        let source = |text: &str, imports| Arc::new(Source::new(Format::ALL[0], text, imports));
        let kept_with = |bytes: usize| {
            let import =
                Import { name: "a".into(), source: source(&" ".repeat(bytes), Vec::new()) };
            let rendering =
                Rendering { source: source("1", vec![import]), digest: TextDigest::of("") };
            BySize.weight(&(rendering.source.fingerprint(), false), &rendering) <= CACHE_BYTES
        };
        assert_eq!([10, CACHE_BYTES as usize].map(kept_with), [true, false]);
    }
}
