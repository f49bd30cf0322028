use std::{convert::Infallible, sync::Arc};

use eventry_core::{
    SizedCache,
    registry::{Checks, RenderingCache},
    validate::SchemaCache,
};
use eventry_schema::{Fingerprint, InvalidSchema, Loader, Schema, Source, Style};
use serde_json::value::{RawValue, to_raw_value};
use tokio::task::block_in_place;

const QUOTED_BYTES: u64 = 32 << 20;
const FIELD_NAME_BYTES: u64 = 64 << 20;
/// What a cache's entry takes beside its text.
const ENTRY_BYTES: usize = 128;

/// What is derived from a schema's content alone, and so never goes stale. It is filled on first
/// use.
pub struct Caches {
    pub(super) schemas: SchemaCache,
    renderings: Arc<RenderingCache>,
    quoted: SizedCache<(Fingerprint, Option<Style>), RawValue>,
    field_names: SizedCache<Fingerprint, str>,
}

impl Caches {
    /// A schema's text, in a style if its format has that style.
    pub fn text(&self, source: &Source, style: Option<Style>) -> Result<Arc<str>, InvalidSchema> {
        let styled = match style.filter(|style| style.applies_to(source)) {
            Some(style) => block_in_place(|| self.schemas.load(source)?.styled(style).transpose())?,
            None => None,
        };
        Ok(styled.map_or_else(|| source.text().clone(), Arc::from))
    }

    /// [`Self::text`] as a JSON string. Escaping the text is most of the work of a response.
    pub fn quoted(
        &self,
        source: &Source,
        style: Option<Style>,
    ) -> Result<Arc<RawValue>, InvalidSchema> {
        let key = (source.fingerprint(), style);
        if let Some(quoted) = self.quoted.get(&key) {
            return Ok(quoted);
        }
        let quoted = to_raw_value(&self.text(source, style)?).expect("a string serializes");
        let quoted = Arc::from(quoted);
        self.quoted.insert(key, Arc::clone(&quoted));
        Ok(quoted)
    }

    /// The names of a schema's fields at any depth, one on each line.
    pub fn field_names(&self, source: &Source) -> Arc<str> {
        let Ok(lines) = self.field_names.get_or_insert_with(&source.fingerprint(), || {
            let names = self.load_once(source).map(|schema| schema.all_field_names());
            let lines = names.unwrap_or_default().into_iter().map(|name| name + "\n");
            Ok::<_, Infallible>(String::from_iter(lines).into())
        });
        lines
    }

    /// The checks for a new decision, which reuse the renderings of earlier ones.
    pub(super) fn new_checks(&self) -> Checks {
        Checks::with_cache(self.renderings.clone())
    }
}

impl Loader for Caches {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        match self.schemas.find(source) {
            Some(schema) => Ok(schema),
            // The caller may be an async thread, whose other tasks must go on meanwhile.
            None => block_in_place(|| self.schemas.keep(source)),
        }
    }

    fn load_once(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        self.schemas.load_once(source)
    }
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            schemas: SchemaCache::default(),
            renderings: Arc::default(),
            quoted: SizedCache::new(QUOTED_BYTES, |json: &RawValue| json.get().len() + ENTRY_BYTES),
            field_names: SizedCache::new(FIELD_NAME_BYTES, |lines: &str| lines.len() + ENTRY_BYTES),
        }
    }
}
