//! Reading a catalog folder.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::{Map, Value};

use crate::{
    catalog::{Definition, Envelope, EventType, EventVersion, Seed, SeedSchema},
    registry::{Requested, Submission},
    schema::Format,
};

const PARTS: [&str; 3] = ["envelopes", "subjects", "event-types"];

/// Files that are no part of a catalog, such as a README, are passed over.
pub fn read(root: &Path, max_file_bytes: usize) -> anyhow::Result<Seed> {
    let parts = PARTS.map(|part| root.join(part));
    ensure!(
        parts.iter().any(|part| part.is_dir()),
        "{} is not a catalog folder: it has none of {}",
        root.display(),
        PARTS.join("/, ") + "/"
    );
    let [envelopes, subjects, event_types] = parts;
    let misfits = [
        (&envelopes, &["json"][..]),
        (&subjects, &["yaml", "yml"]),
        (&event_types, &["json", "yaml", "yml"]),
    ];
    for (directory, extensions) in misfits {
        refuse_misfit(&entries(directory)?, |file| extensions.contains(&&*extension(file)))?;
    }
    let mut reader = Reader { seed: Seed::default(), max_file_bytes };
    for file in entries(&envelopes)?.iter().filter(|file| is_yaml(file)) {
        reader.envelope(file).with_context(|| file.display().to_string())?;
    }
    for file in entries(&subjects)?.iter().filter(|file| schema_format(file).is_some()) {
        reader.schema(file, &stem(file)).with_context(|| file.display().to_string())?;
    }
    for directory in entries(&event_types)?.iter().filter(|entry| entry.is_dir()) {
        reader.event_type(directory)?;
    }
    Ok(reader.seed)
}

struct Reader {
    seed: Seed,
    max_file_bytes: usize,
}

impl Reader {
    fn envelope(&mut self, file: &Path) -> anyhow::Result<()> {
        self.seed.envelopes.push(Arc::new(Envelope::new(&stem(file), self.definition(file)?)?));
        Ok(())
    }

    fn event_type(&mut self, directory: &Path) -> anyhow::Result<()> {
        let name = directory.file_name().unwrap_or_default().to_string_lossy();
        let files = entries(directory)?;
        let is_definition =
            |file: &&PathBuf| is_yaml(file) && stem(file).eq_ignore_ascii_case("event-type");
        let [file] = files.iter().filter(is_definition).collect::<Vec<_>>()[..] else {
            bail!("{} must hold one event-type.yaml", directory.display());
        };
        refuse_misfit(&files, |other| is_yaml(other) && other != file)?;
        let event_type = self.definition(file).and_then(|read| Ok(EventType::new(&name, read)?));
        let event_type = event_type.with_context(|| file.display().to_string())?;

        for file in files.iter().filter(|file| extension(file) == "json") {
            // Passing over a misnamed schema would leave its events unchecked.
            let subject = schema_version(file).map(|version| event_type.subject(version));
            let subject = subject.context("a payload schema is named v<N>.schema.json");
            let read = subject.and_then(|subject| self.schema(file, &subject));
            read.with_context(|| file.display().to_string())?;
        }
        self.seed.event_types.push(event_type);
        Ok(())
    }

    fn schema(&mut self, file: &Path, subject: &str) -> anyhow::Result<()> {
        let format = schema_format(file).context("it is no schema file")?;
        let (subject, registration) =
            (Requested::named(subject), Submission::plain(format, self.text(file)?).into());
        self.seed.schemas.push(SeedSchema {
            origin: file.display().to_string(),
            subject,
            registration,
        });
        Ok(())
    }

    fn definition<T: Definition>(&self, file: &Path) -> anyhow::Result<T> {
        let options = serde_saphyr::options! { strict_booleans: true };
        let document = serde_saphyr::from_str_with_options(&self.text(file)?, options);
        let document: Option<Value> = document.map_err(|error| anyhow!("{error}"))?;
        Ok(T::from_document(document.unwrap_or(Map::new().into()))?)
    }

    fn text(&self, file: &Path) -> anyhow::Result<String> {
        let limit = self.max_file_bytes;
        ensure!(
            fs::metadata(file)?.len() <= limit as u64,
            "it is over {limit} bytes (--max-schema-bytes)"
        );
        Ok(fs::read_to_string(file)?)
    }
}

/// A seed is loaded once, so a file that is plainly meant for it must not be passed over.
fn refuse_misfit(entries: &[PathBuf], is_misfit: impl Fn(&Path) -> bool) -> anyhow::Result<()> {
    match entries.iter().find(|entry| entry.is_file() && is_misfit(entry)) {
        Some(file) => bail!("{} does not fit the layout of a catalog folder", file.display()),
        None => Ok(()),
    }
}

/// What a directory holds, sorted and without hidden files. A missing directory holds nothing.
fn entries(directory: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !directory.exists() {
        return Ok(Vec::new());
    }
    let listed =
        fs::read_dir(directory).and_then(|entries| entries.map(|e| Ok(e?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.with_context(|| directory.display().to_string())?;
    paths.retain(|path| !stem(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_yaml(file: &Path) -> bool {
    matches!(extension(file).as_str(), "yaml" | "yml")
}

fn schema_format(file: &Path) -> Option<Format> {
    match extension(file).as_str() {
        "json" => Some(Format::Json),
        "avsc" => Some(Format::Avro),
        "proto" => Some(Format::Protobuf),
        _ => None,
    }
}

/// 2 for `v2.schema.json`.
fn schema_version(file: &Path) -> Option<EventVersion> {
    let number =
        stem(file).to_lowercase().strip_prefix('v')?.strip_suffix(".schema")?.parse().ok()?;
    Some(EventVersion(number)).filter(|version| *version >= EventVersion::FIRST)
}
