use std::{collections::HashSet, sync::Arc};

use sha2::{Digest, Sha256};

use super::Format;

/// A schema's text with all that it refers to: everything that its meaning depends on.
#[derive(Debug)]
pub struct Source {
    format: Format,
    text: Arc<str>,
    imports: Vec<Import>,
    depth: usize,
    bytes: usize,
    fingerprint: Fingerprint,
}

/// Another schema, under the name by which a source refers to it.
#[derive(Clone, Debug)]
pub struct Import {
    pub name: String,
    pub source: Arc<Source>,
}

/// Equal only for equal sources. It keys caches and is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

impl Source {
    pub fn new(format: Format, text: impl Into<Arc<str>>, imports: Vec<Import>) -> Self {
        let text = text.into();
        let mut hasher = Sha256::new();
        let mut feed = |part: &[u8]| {
            hasher.update(part.len().to_le_bytes());
            hasher.update(part);
        };
        feed(format.name().as_bytes());
        feed(text.as_bytes());
        for import in &imports {
            feed(import.name.as_bytes());
            feed(&import.source.fingerprint.0);
        }
        let depths = imports.iter().map(|import| import.source.depth + 1);
        Self {
            bytes: imports.iter().map(|it| it.source.bytes).fold(text.len(), usize::saturating_add),
            format,
            text,
            depth: depths.max().unwrap_or(0),
            imports,
            fingerprint: Fingerprint(hasher.finalize().into()),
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
