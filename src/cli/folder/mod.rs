//! The catalog folder. `reader` follows its layout, `link` turns schema files into schemas with
//! references, and `write` goes the other way.

mod fault;
mod file_tree;
mod files;
mod layout;
mod link;
mod overrides;
mod paths;
mod reader;
mod reference_names;
mod resolver;
mod snapshot;
mod unused;
mod write;
mod yaml;

use std::{collections::HashSet, path::Path, sync::Arc};

use anyhow::{bail, ensure};
use eventry_core::{decide::Bundle, registry::Subject};
use eventry_schema::{Import, Source};

pub use fault::{FileFault, FileFaults};
use files::{Files, normalized, parent, schema_format};
use link::{Linker, as_seen_from};
use overrides::Overrides;
use reader::FolderContents;
use resolver::Resolver;
pub use snapshot::{Snapshot, StoredSchema};
pub use write::{create, write};

/// A catalog folder in which no file, key or override is ignored.
pub struct Folder(FolderContents);

impl Folder {
    /// Reads a folder, and refuses it if a file, a key or an override would be ignored.
    pub fn read(root: &Path, max_file_bytes: usize) -> anyhow::Result<Self> {
        let contents = reader::read(root, max_file_bytes)?;
        ensure!(contents.omissions.is_empty(), FileFaults(contents.omissions));
        Ok(Self(contents))
    }

    /// The bundle for a registry with these subjects. A file in a tree keeps the subject that it
    /// has there, and so its history, when a schema starts or stops referring to it.
    pub fn bundle_for(
        self,
        existing: impl FnOnce() -> anyhow::Result<HashSet<Subject>>,
    ) -> anyhow::Result<Bundle> {
        let FolderContents { mut bundle, other_subjects: mut kept, .. } = self.0;
        if kept.is_empty() {
            return Ok(bundle);
        }
        let existing = existing()?;
        let listed: HashSet<_> = bundle.schemas.iter().map(|schema| &*schema.subject).collect();
        kept.retain(|own, other| {
            !existing.contains(own) && existing.contains(other) && !listed.contains(&**other)
        });
        for schema in &mut bundle.schemas {
            let own = Subject::named(&schema.subject);
            let subject = kept.get(&own).unwrap_or(&own);
            for reference in schema.references.iter_mut().filter(|to| to.version.is_none()) {
                if let Some(target) = kept.get(&own.context().subject(&reference.subject)) {
                    reference.subject = as_seen_from(subject, target);
                }
            }
            schema.subject = subject.to_string();
        }
        Ok(bundle)
    }
}

/// The bundle for an empty registry.
pub fn read(root: &Path, max_file_bytes: usize) -> anyhow::Result<Bundle> {
    Ok(Folder::read(root, max_file_bytes)?.0.bundle)
}

/// Reads the folder that a change starts from. Ignored files are no fault here, since the change
/// may be the one that fixes them.
pub fn read_base(root: &Path, max_file_bytes: usize) -> anyhow::Result<Bundle> {
    Ok(reader::read(root, max_file_bytes)?.bundle)
}

/// One schema, with what it refers to read from beside it.
pub fn read_schema_file(file: &Path, max_file_bytes: usize) -> anyhow::Result<Arc<Source>> {
    let (files, file) = (Files::anywhere(max_file_bytes), normalized(file));
    let Some(format) = schema_format(&file) else {
        bail!("{}: a schema file ends in .json, .avsc or .proto", file.display());
    };
    let resolver =
        Resolver::new(&files, parent(&file), files.list(parent(&file)).unwrap_or_default());
    let mut overrides = Overrides::default();
    let mut linker = Linker::new(&files, resolver, &mut overrides);
    let index = linker.load(&file, format)?;
    let mut sources: Vec<Arc<Source>> = Vec::new();
    for loaded in linker.loaded.into_values() {
        let imports = loaded
            .imports
            .into_iter()
            .map(|(name, target)| Import { name, source: sources[target].clone() });
        let source =
            Source::new(loaded.schema.schema_type, loaded.schema.schema, imports.collect());
        sources.push(Arc::new(source));
    }
    Ok(sources.swap_remove(index))
}
