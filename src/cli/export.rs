//! `eventry export`: a server's catalog as a folder.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use eventry_core::registry::{Config, Subject};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    exit_status::ExitStatus,
    folder::{self, Snapshot, StoredSchema},
    output::{Diagnostic, Escaped, Output, Severity},
    remote::{Remote, ServerOptions},
};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it: a new directory, or one with only hidden and Markdown files
    dir: PathBuf,

    #[command(flatten)]
    server: ServerOptions,

    #[command(flatten)]
    output: Output,
}

pub fn run(Args { dir, server, output }: Args) -> anyhow::Result<ExitStatus> {
    require_empty(&dir).with_context(|| dir.display().to_string())?;
    let (snapshot, mut warnings) = read(&server.connect()?)?;
    folder::write(&dir, &snapshot)?;

    let file = &dir.display().to_string();
    warnings.extend(pinned_references(&snapshot));
    for message in &warnings {
        output.report(Diagnostic::of_file(Severity::Warning, file, message));
    }
    let (envelopes, types, schemas) =
        (snapshot.envelopes.len(), snapshot.event_types.len(), snapshot.schemas.len());
    output.print_line(format_args!(
        "Exported to {}. Envelopes: {envelopes}, event types: {types}, schemas: {schemas}.",
        Escaped(file)
    ));
    output.json(&json!({"envelopes": envelopes, "eventTypes": types, "schemas": schemas, "warnings": warnings}));
    Ok(ExitStatus::Success)
}

/// Requires an empty directory. Hidden and Markdown files are allowed, so that a fresh clone will
/// do.
fn require_empty(dir: &Path) -> anyhow::Result<()> {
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

/// The server's catalog at one moment, and a warning for each subject that is left out.
fn read(server: &Remote) -> anyhow::Result<(Snapshot, Vec<String>)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Export {
        envelopes: Vec<Named>,
        event_types: Vec<Named>,
        schemas: Vec<StoredSchema>,
        configs: BTreeMap<Subject, Config>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
        #[serde(flatten)]
        definition: Map<String, Value>,
    }

    let answer = server.send(Method::GET, "/api/v1/export?analyse=true", None)?;
    ensure!(
        answer.status != StatusCode::NOT_FOUND,
        "{} has no export: check the URL, or upgrade the server",
        server.url()
    );
    let Export { envelopes, event_types, schemas, configs } = answer.success()?;
    let omission = |schema: &StoredSchema| {
        let reason = match &schema.unanalysable {
            // A file with the name of an alias would go to the alias's target.
            _ if configs.get(&schema.subject).and_then(Config::alias).is_some() => {
                "it is an alias".to_owned()
            }
            // One such file would keep the whole folder from being loaded.
            Some(fault) => format!("it cannot be analysed: {fault}"),
            None => return None,
        };
        Some(format!("'{}' is left out, since {reason}", schema.subject))
    };
    let warnings = schemas.iter().filter_map(omission).collect();
    let schemas = schemas.into_iter().filter(|schema| omission(schema).is_none());
    let [envelopes, event_types] = [envelopes, event_types]
        .map(|list| list.into_iter().map(|named| (named.name, named.definition)).collect());
    let schemas = schemas.map(|schema| (schema.subject.clone(), schema)).collect();
    Ok((Snapshot { envelopes, event_types, schemas }, warnings))
}

/// Warns of references to older versions, which tie the folder to this server or to a copy of it.
fn pinned_references(snapshot: &Snapshot) -> Vec<String> {
    let mut warnings = Vec::new();
    for schema in snapshot.schemas.values() {
        for pinned in schema
            .references
            .iter()
            .filter(|reference| snapshot.newest_target(schema, reference).is_none())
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
