//! Writing a folder that reads back as what a server holds.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Context;
use eventry_core::{decide::BundledReference, definition::Definition, events::EventTypeDefinition};
use eventry_schema::Format;
use serde_json::{Map, Value, json};

use super::{
    files::Files,
    layout::{EVENT_TYPES, OVERRIDES, SUBJECTS},
    link::as_seen_from,
    overrides::Overrides,
    paths::ExportPaths,
    resolver::{Resolver, Target},
    snapshot::{Snapshot, StoredSchema},
    yaml,
};

/// Indenting must not push a schema over the default limit on its size.
const MAX_INDENTED_BYTES: usize = 1 << 20;

pub fn write(root: &Path, snapshot: &Snapshot) -> anyhow::Result<()> {
    // An empty catalog is a catalog folder too.
    fs::create_dir_all(root.join(EVENT_TYPES)).with_context(|| root.display().to_string())?;
    let mut overrides = Overrides::default();
    let paths = ExportPaths::choose(snapshot, &mut overrides);
    for (name, definition) in &snapshot.envelopes {
        create(&root.join(&paths.envelopes[&**name]), &yaml::write(&json!(definition)))?;
    }
    let defaults = json!(EventTypeDefinition::from_document(json!({}))?);
    for (name, definition) in &snapshot.event_types {
        let file = root.join(&paths.event_types[&**name]).join("event-type.yaml");
        create(&file, &yaml::write(&without_defaults(definition, &defaults)))?;
    }
    for StoredSchema { subject, schema_type, schema, .. } in snapshot.schemas.values() {
        let indented = (*schema_type != Format::Protobuf).then(|| indented(schema));
        let text =
            indented.as_ref().filter(|text| text.len() <= MAX_INDENTED_BYTES).unwrap_or(schema);
        create(&root.join(&paths.subjects[&**subject]), text)?;
    }

    override_references(&Files::inside(root, usize::MAX)?, snapshot, &paths, &mut overrides);
    if !overrides.0.is_empty() {
        let heading =
            "# What paths cannot say. A file that has `references` here has those and no others.";
        create(
            &root.join(OVERRIDES).with_extension("yaml"),
            &format!("{heading}\n{}", yaml::write(&json!(overrides))),
        )?;
    }
    Ok(())
}

/// Creates a file and its directories. It fails if the file exists.
pub fn create(file: &Path, text: &str) -> anyhow::Result<()> {
    let directory = file.parent().map_or(Ok(()), fs::create_dir_all);
    let written = directory.and_then(|()| File::create_new(file)?.write_all(text.as_bytes()));
    written.with_context(|| file.display().to_string())
}

/// Spells out the references of each schema for which reading would find others.
fn override_references(
    files: &Files,
    snapshot: &Snapshot,
    paths: &ExportPaths<'_>,
    overrides: &mut Overrides,
) {
    let shared =
        paths.subjects.values().map(PathBuf::from).filter(|file| file.starts_with(SUBJECTS));
    let resolver = Resolver::new(files, Path::new(SUBJECTS), shared.collect());
    for schema in snapshot.schemas.values() {
        let is_same = |(found, stored): (&Target, &BundledReference)| {
            snapshot.newest_target(schema, stored).is_some_and(|target| {
                found.name == stored.name
                    && found.file == Path::new(&paths.subjects[&**target])
                    && stored.subject == as_seen_from(&schema.subject, target)
            })
        };
        let (file, stored) = (&paths.subjects[&*schema.subject], &schema.references);
        let found = resolver.targets(Path::new(file), schema.schema_type, &schema.schema);
        if !found
            .is_ok_and(|found| found.len() == stored.len() && found.iter().zip(stored).all(is_same))
        {
            let references = stored.iter().map(|reference| BundledReference {
                name: reference.name.clone(),
                subject: reference.subject.clone(),
                version: reference
                    .version
                    .filter(|_| snapshot.newest_target(schema, reference).is_none()),
            });
            overrides.0.entry(file.clone()).or_default().references = Some(references.collect());
        }
    }
}

/// A definition without its default values and without the fields that the server sets.
fn without_defaults(definition: &Map<String, Value>, defaults: &Value) -> Value {
    let mut definition = definition.clone();
    definition.retain(|field, value| defaults[field] != *value);
    let deprecations = definition.get_mut("deprecations").and_then(Value::as_array_mut);
    for deprecation in deprecations.into_iter().flatten().filter_map(Value::as_object_mut) {
        deprecation.shift_remove("announcedAt");
    }
    definition.into()
}

/// Indents JSON as text, since a parsed number would lose its spelling, which is part of a schema's
/// identity.
fn indented(compact: &str) -> String {
    let (mut out, mut depth) = (String::new(), 0_usize);
    let new_line = |out: &mut String, depth| out.extend(["\n", &"  ".repeat(depth)]);
    let mut chars = compact.chars().peekable();
    while let Some(char) = chars.next() {
        if matches!(char, '}' | ']') {
            depth = depth.saturating_sub(1);
            new_line(&mut out, depth);
        }
        out.push(char);
        match char {
            '{' | '[' if matches!(chars.peek(), Some('}' | ']')) => out.extend(chars.next()),
            '{' | '[' => {
                depth += 1;
                new_line(&mut out, depth);
            }
            ',' => new_line(&mut out, depth),
            ':' => out.push(' '),
            '"' => {
                while let Some(char) = chars.next() {
                    out.push(char);
                    match char {
                        '\\' => out.extend(chars.next()),
                        '"' => break,
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    out + "\n"
}
