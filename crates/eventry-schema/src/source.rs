use std::{
    collections::HashSet,
    hash::{BuildHasher, Hash, RandomState},
    sync::{Arc, LazyLock, OnceLock},
};

use highway::{HighwayHash, HighwayHasher, Key};

use super::{Format, InvalidSchema};

/// Linking recurses, so the chains of imports are bounded.
const MAX_DEPTH: usize = 100;

/// A schema's text with all that it refers to: everything that its meaning depends on.
#[derive(Debug)]
pub struct Source {
    format: Format,
    text: Arc<str>,
    imports: Vec<Import>,
    depth: usize,
    bytes: usize,
    fingerprint: Fingerprint,
    /// It is filled on first use, so that matching parses a stored schema only once.
    pub(super) identity: OnceLock<Option<Identity>>,
}

/// What the spellings of one schema have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// A digest of the order and the names in which the schema is written. Where a subject holds
    /// several spellings of one schema, it picks the closest.
    pub(super) layout: Fingerprint,
    /// A digest that is equal for all spellings of the schema.
    pub(super) meaning: Fingerprint,
    /// The meaning without the options that a Protobuf descriptor does not carry.
    pub(super) compiled: Fingerprint,
    /// The meaning without the places of Protobuf's groups, which Confluent does not keep.
    pub(super) loose: Fingerprint,
}

/// Another schema, under the name by which a source refers to it.
#[derive(Clone, Debug)]
pub struct Import {
    pub name: String,
    pub source: Arc<Source>,
}

/// A hash that is equal only for equal sources. It keys caches, differs between processes, and is
/// never shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint([u64; 4]);

/// With a secret key no one can make a collision, and the hash is four times as fast as SHA-256.
static FINGERPRINT_KEY: LazyLock<Key> =
    LazyLock::new(|| Key([0, 1, 2, 3].map(|part: u8| RandomState::new().hash_one(part))));

impl Fingerprint {
    /// A fingerprint of any other value that slow work depends on.
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = HighwayHasher::new(*FINGERPRINT_KEY);
        value.hash(&mut hasher);
        Self(hasher.finalize256())
    }
}

impl Drop for Source {
    /// Frees the imports in a loop, since a chain of them can be longer than a small stack holds.
    fn drop(&mut self) {
        while let Some(import) = self.imports.pop() {
            if let Some(mut source) = Arc::into_inner(import.source) {
                self.imports.append(&mut source.imports);
            }
        }
    }
}

impl Source {
    pub fn new(format: Format, text: impl Into<Arc<str>>, imports: Vec<Import>) -> Self {
        let text = text.into();
        let mut hasher = HighwayHasher::new(*FINGERPRINT_KEY);
        let mut feed = |part: &[u8]| {
            hasher.append(&part.len().to_le_bytes());
            hasher.append(part);
        };
        feed(format.name().as_bytes());
        feed(text.as_bytes());
        for import in &imports {
            feed(import.name.as_bytes());
            feed(import.source.fingerprint.0.map(u64::to_le_bytes).as_flattened());
        }
        let depths = imports.iter().map(|import| import.source.depth + 1);
        Self {
            bytes: imports
                .iter()
                .map(|import| import.source.bytes)
                .fold(text.len(), usize::saturating_add),
            format,
            text,
            depth: depths.max().unwrap_or(0),
            imports,
            fingerprint: Fingerprint(hasher.finalize256()),
            identity: OnceLock::new(),
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The size of its text and its imports', counted once for each way to reach them.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn imports(&self) -> &[Import] {
        &self.imports
    }

    /// The length of the longest chain of imports.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn check_depth(&self) -> Result<(), InvalidSchema> {
        let fault = || format!("its references form a chain longer than the limit of {MAX_DEPTH}");
        if self.depth > MAX_DEPTH { Err(InvalidSchema(fault())) } else { Ok(()) }
    }

    /// Direct and indirect imports, dependencies before dependents. Of a repeated name the first wins.
    pub fn all_imports(&self) -> Vec<&Import> {
        fn visit<'a>(source: &'a Source, seen: &mut HashSet<&'a str>, all: &mut Vec<&'a Import>) {
            for import in &source.imports {
                if seen.insert(&import.name) {
                    visit(&import.source, seen, all);
                    all.push(import);
                }
            }
        }
        let mut all = Vec::new();
        visit(self, &mut HashSet::new(), &mut all);
        all
    }
}
