//! The catalog folder. `reader` follows its layout, `link` turns schema files into schemas with
//! references, and `write` goes the other way.

mod fault;
mod files;
mod finder;
mod layout;
mod link;
mod mentions;
mod overrides;
mod places;
mod reader;
mod snapshot;
mod strays;
mod walk;
mod write;
mod yaml;

use std::{collections::HashSet, path::Path, sync::Arc};

use anyhow::{bail, ensure};
use eventry_core::{decide::Bundle, registry::Subject};
use eventry_schema::{Import, Source};

pub use fault::{FileFault, FileFaults};
use files::{Files, normalized, parent, schema_format};
use finder::Finder;
use link::{Linker, as_seen_from};
use overrides::Overrides;
use reader::Reading;
pub use snapshot::{Snapshot, StoredSchema};
pub use write::{create, write};

/// A catalog folder in which everything has its effect.
pub struct Folder(Reading);

impl Folder {
    /// Refuses one with a file, a key or an override that would be passed over.
    pub fn read(root: &Path, max_file_bytes: usize) -> anyhow::Result<Self> {
        let reading = reader::read(root, max_file_bytes)?;
        ensure!(reading.omissions.is_empty(), FileFaults(reading.omissions));
        Ok(Self(reading))
    }

    /// The bundle for a registry with these subjects. A file in a tree keeps the subject that it
    /// has there, and so its history, when a schema starts or stops referring to it.
    pub fn bundle_for(
        self,
        held: impl FnOnce() -> anyhow::Result<HashSet<Subject>>,
    ) -> anyhow::Result<Bundle> {
        let Reading { mut bundle, other_subjects: mut kept, .. } = self.0;
        if kept.is_empty() {
            return Ok(bundle);
        }
        let held = held()?;
        let listed: HashSet<_> = bundle.schemas.iter().map(|schema| &*schema.subject).collect();
        kept.retain(|own, other| {
            !held.contains(own) && held.contains(other) && !listed.contains(&**other)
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

/// The folder that a change starts from. What that passes over is no fault of the change, which
/// may be the one that mends it.
pub fn read_base(root: &Path, max_file_bytes: usize) -> anyhow::Result<Bundle> {
    Ok(reader::read(root, max_file_bytes)?.bundle)
}

/// One schema, with what it refers to read from beside it.
pub fn read_schema_file(file: &Path, max_file_bytes: usize) -> anyhow::Result<Arc<Source>> {
    let (files, file) = (Files::anywhere(max_file_bytes), normalized(file));
    let Some(format) = schema_format(&file) else {
        bail!("{}: a schema file ends in .json, .avsc or .proto", file.display());
    };
    let finder = Finder::new(&files, parent(&file), files.list(parent(&file)).unwrap_or_default());
    let mut overrides = Overrides::default();
    let mut linker = Linker::new(&files, finder, &mut overrides);
    let place = linker.load(&file, format)?;
    let mut sources: Vec<Arc<Source>> = Vec::new();
    for loaded in linker.loaded.into_values() {
        let imports = loaded
            .imports
            .into_iter()
            .map(|(name, at)| Import { name, source: sources[at].clone() });
        let source =
            Source::new(loaded.schema.schema_type, loaded.schema.schema, imports.collect());
        sources.push(Arc::new(source));
    }
    Ok(sources.swap_remove(place))
}
