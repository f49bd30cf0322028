//! `eventry export`: a server's catalog as a folder.

use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    Outcome,
    folder::{self, Snapshot, StoredSchema},
    output::{Diagnostic, Output, Plain, Severity},
    paging::all_pages,
    remote::{Remote, ServerOptions},
};
use crate::{catalog::CLOUDEVENTS, registry::Subject};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it: a new directory, or one with only hidden and Markdown files
    dir: PathBuf,

    #[command(flatten)]
    server: ServerOptions,

    #[command(flatten)]
    output: Output,
}

pub fn run(Args { dir, server, output }: Args) -> anyhow::Result<Outcome> {
    require_room(&dir).with_context(|| dir.display().to_string())?;
    let server = server.connect()?;
    let mut snapshot = Snapshot {
        envelopes: definitions(&server, "envelopes")?,
        event_types: definitions(&server, "event-types")?,
        schemas: schemas(&server)?,
    };
    snapshot.envelopes.remove(CLOUDEVENTS);
    folder::write(&dir, &snapshot)?;

    let file = &dir.display().to_string();
    let warnings = pinned_references(&snapshot);
    for message in &warnings {
        output.report(Diagnostic::of_file(Severity::Warning, file, message));
    }
    let (envelopes, types, schemas) =
        (snapshot.envelopes.len(), snapshot.event_types.len(), snapshot.schemas.len());
    output.say(format_args!(
        "Exported to {}. Envelopes: {envelopes}, event types: {types}, schemas: {schemas}.",
        Plain(file)
    ));
    output.json(&json!({"envelopes": envelopes, "eventTypes": types, "schemas": schemas, "warnings": warnings}));
    Ok(Outcome::Fine)
}

/// A fresh clone, with its `.git` and README, holds nothing that could mix with a catalog.
fn require_room(dir: &Path) -> anyhow::Result<()> {
    let entries = match fs::read_dir(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let is_harmless = name.starts_with('.') || name.to_lowercase().ends_with(".md");
        ensure!(is_harmless, "it is not empty ({name}): export to a new directory");
    }
    Ok(())
}

fn definitions(
    server: &Remote,
    list: &str,
) -> anyhow::Result<BTreeMap<String, Map<String, Value>>> {
    #[derive(Deserialize)]
    struct Page {
        items: Vec<Item>,
    }
    #[derive(Deserialize)]
    struct Item {
        name: String,
        #[serde(flatten)]
        definition: Map<String, Value>,
    }
    let page =
        |paging: &str| Ok(Some(server.get::<Page>(&format!("/api/v1/{list}?{paging}"))?.items));
    let items = all_pages(page, |item| item.name.clone())?.unwrap_or_default();
    Ok(items.into_iter().map(|(name, item)| (name, item.definition)).collect())
}

/// A subject that has become an alias is left out, since a file of its name would go elsewhere.
fn schemas(server: &Remote) -> anyhow::Result<BTreeMap<Subject, StoredSchema>> {
    #[derive(Deserialize)]
    struct Listed {
        #[serde(flatten)]
        schema: StoredSchema,
        #[serde(default)]
        aliases: Vec<Subject>,
    }
    let list = "/schemas?subjectPrefix=:*:&latestOnly=true&aliases=true";
    let page = |paging: &str| server.get(&format!("{list}&{paging}")).map(Some);
    let listed = all_pages(page, |it: &Listed| it.schema.subject.clone())?.unwrap_or_default();
    let aliases: HashSet<_> = listed.values().flat_map(|it| it.aliases.clone()).collect();
    let own = listed.into_iter().filter(|(subject, _)| !aliases.contains(subject));
    Ok(own.map(|(subject, it)| (subject, it.schema)).collect())
}

/// These tie the folder to this server, or to a copy of it.
fn pinned_references(snapshot: &Snapshot) -> Vec<String> {
    let mut warnings = Vec::new();
    for schema in snapshot.schemas.values() {
        for pinned in
            schema.references.iter().filter(|it| snapshot.newest_target(schema, it).is_none())
        {
            let (subject, target, version) =
                (&schema.subject, &pinned.subject, pinned.version.unwrap_or_default());
            warnings.push(format!(
                "'{subject}' refers to version {version} of '{target}', which only the server holds"
            ));
        }
    }
    warnings
}
