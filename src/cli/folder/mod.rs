//! The catalog folder. Here is its layout; `link` turns schema files into schemas with references,
//! and `write` goes the other way.

mod files;
mod finder;
mod link;
mod mentions;
mod overrides;
mod places;
mod write;
mod yaml;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{bail, ensure};

use crate::{
    catalog::{Bundle, BundledDefinition, BundledExample, Envelope, EventType, EventVersion},
    schema::{Format, Import, Source},
};
pub use files::FileFault;
use files::{Files, file_name, is_json, is_yaml, normalized, parent, schema_format, stem};
use link::Linker;
use overrides::Overrides;
pub use write::{Snapshot, StoredSchema, create, write};

const ENVELOPES: &str = "envelopes";
const EVENT_TYPES: &str = "event-types";
const SUBJECTS: &str = "subjects";

/// Files that are no part of a catalog, such as a README, are passed over.
pub fn read(root: &Path, max_file_bytes: usize) -> anyhow::Result<Bundle> {
    let files = &Files::inside(root, max_file_bytes)?;
    let top = files.list(Path::new(""))?;
    let parts = [ENVELOPES, EVENT_TYPES, SUBJECTS].map(|part| directory(files, &top, part));
    ensure!(
        parts.iter().any(Option::is_some),
        "{} is not a catalog folder: it has none of {ENVELOPES}/, {EVENT_TYPES}/, {SUBJECTS}/",
        root.display()
    );
    let [envelopes, event_types, subjects] = parts;

    let overrides = Overrides::read(files, &top)?;
    let (bundle, schemas, misfits) = Default::default();
    let mut reader = Reader { files, overrides, bundle, schemas, misfits };
    reader.each(envelopes, Reader::envelope)?;
    reader.each(subjects, Reader::subject)?;
    reader.each(event_types, Reader::event_type)?;
    reader.finish(subjects.unwrap_or(Path::new(SUBJECTS)))
}

/// One schema, with what it refers to read from beside it.
pub fn read_schema_file(file: &Path, max_file_bytes: usize) -> anyhow::Result<Arc<Source>> {
    let (files, file) = (Files::anywhere(max_file_bytes), normalized(file));
    let Some(format) = schema_format(&file) else {
        bail!("{}: a schema file ends in .json, .avsc or .proto", file.display());
    };
    let mut linker = Linker::new(&files, parent(&file), Overrides::default());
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

struct Reader<'a> {
    files: &'a Files,
    overrides: Overrides,
    bundle: Bundle,
    /// Files, with their subjects.
    schemas: Vec<(PathBuf, String)>,
    /// Files that are plainly meant for the catalog but have no place in its layout, with what would
    /// fit. Passing over a misnamed schema would leave its events unchecked.
    misfits: Vec<(PathBuf, &'static str)>,
}

impl Reader<'_> {
    fn each(
        &mut self,
        directory: Option<&Path>,
        read: impl Fn(&mut Self, PathBuf) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Some(directory) = directory else { return Ok(()) };
        self.files.list(directory)?.into_iter().try_for_each(|entry| read(self, entry))
    }

    fn envelope(&mut self, file: PathBuf) -> anyhow::Result<()> {
        if is_yaml(&file) {
            let name = self.overrides.name(&file, &stem(&file));
            let (definition, _) =
                yaml::definition(self.files, &file, |it| Envelope::new(&name, it))?;
            let file = Some(self.files.shown(&file));
            self.bundle.envelopes.push(BundledDefinition { name, file, definition });
        } else if is_json(&file) {
            self.misfits.push((file, "an envelope is named <name>.yaml"));
        }
        Ok(())
    }

    fn subject(&mut self, file: PathBuf) -> anyhow::Result<()> {
        if schema_format(&file).is_some() && !self.files.is_dir(&file) {
            let subject = self.overrides.name(&file, &stem(&file));
            self.schemas.push((file, subject));
        } else if is_yaml(&file) {
            self.misfits.push((file, "a subject's file ends in .json, .avsc or .proto"));
        }
        Ok(())
    }

    fn event_type(&mut self, path: PathBuf) -> anyhow::Result<()> {
        let files = self.files;
        if !files.is_dir(&path) {
            if is_yaml(&path) || is_json(&path) {
                self.misfits.push((path, "an event type is a directory with an event-type.yaml"));
            }
            return Ok(());
        }
        let entries = files.list(&path)?;
        let is_definition =
            |file: &&PathBuf| is_yaml(file) && stem(file).eq_ignore_ascii_case("event-type");
        let [file] = entries.iter().filter(is_definition).collect::<Vec<_>>()[..] else {
            bail!("{} must hold one event-type.yaml", files.shown(&path));
        };
        let name = self.overrides.name(&path, &file_name(&path));
        let (definition, event_type) =
            yaml::definition(files, file, |it| EventType::new(&name, it))?;

        for other in entries.iter().filter(|other| *other != file) {
            if let Some(version) = schema_version(other) {
                self.schemas.push((other.clone(), event_type.subject(version)));
            } else if is_yaml(other) || schema_format(other).is_some() {
                self.misfits.push((other.clone(), "a payload schema is named v<N>.schema.json"));
            }
        }
        self.each(directory(files, &entries, "examples"), |reader, file| {
            reader.example(&name, &file)
        })?;
        self.bundle.event_types.push(BundledDefinition {
            name,
            file: Some(files.shown(file)),
            definition,
        });
        Ok(())
    }

    fn example(&mut self, event_type: &str, file: &Path) -> anyhow::Result<()> {
        if is_json(file) {
            let (event, file) = (self.files.text(file)?, Some(self.files.shown(file)));
            self.bundle.examples.push(BundledExample {
                event_type: event_type.to_owned(),
                file,
                event,
            });
        }
        Ok(())
    }

    fn finish(self, shared: &Path) -> anyhow::Result<Bundle> {
        let Self { files, overrides, mut bundle, schemas, misfits } = self;
        refuse_repeats(&bundle.envelopes)?;
        refuse_repeats(&bundle.event_types)?;
        let mut linker = Linker::new(files, shared, overrides);
        schemas.iter().try_for_each(|(file, subject)| linker.declare(file, subject))?;
        schemas.iter().try_for_each(|(file, _)| linker.load(file, Format::Json).map(drop))?;
        if let Some((file, rule)) =
            misfits.iter().find(|(file, _)| !linker.loaded.contains_key(file))
        {
            let fault = format!(
                "it does not fit the layout of a catalog folder, and no schema refers to it: {rule}"
            );
            return Err(files.fault(file, None, fault));
        }
        bundle.schemas = linker.loaded.into_values().map(|loaded| loaded.schema).collect();
        Ok(bundle)
    }
}

fn refuse_repeats(definitions: &[BundledDefinition]) -> anyhow::Result<()> {
    let mut files = HashMap::new();
    for BundledDefinition { name, file, .. } in definitions {
        let file = file.as_deref().unwrap_or_default();
        if let Some(other) = files.insert(name, file) {
            bail!("{file}: {other} declares '{name}' already");
        }
    }
    Ok(())
}

fn directory<'a>(files: &Files, entries: &'a [PathBuf], name: &str) -> Option<&'a Path> {
    let found =
        entries.iter().rfind(|it| file_name(it).eq_ignore_ascii_case(name) && files.is_dir(it));
    found.map(PathBuf::as_path)
}

/// 2 for `v2.schema.json`.
fn schema_version(file: &Path) -> Option<EventVersion> {
    let name = file_name(file).to_lowercase();
    let number = name.strip_prefix('v')?.strip_suffix(".schema.json")?.parse().ok()?;
    Some(EventVersion(number)).filter(|version| *version >= EventVersion::FIRST)
}
