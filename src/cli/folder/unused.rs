//! Telling a file that was meant for the catalog, and has no place in it, from other tools' files.

use std::{ffi::OsStr, path::Path};

use eventry_core::events::CLOUDEVENTS;
use serde_json::Value;

use super::{
    files::{Files, file_name, is_json, is_yaml, schema_format, stem},
    layout::{ENVELOPES, EVENT_TYPES, EXAMPLES, OVERRIDES, SUBJECTS, area, nearest_word},
    yaml,
};

/// Top-level keys of schemas, definitions and events, which tools' settings seldom have.
const CATALOG_KEYS: &str = "$defs $ref allOf anyOf definitions enum oneOf properties required \
    consumers deprecations envelope pointers publisher routing typePattern specversion";
const SCHEMA_TYPES: &str = "array boolean integer null number object record string";

/// What to say of a file that nothing has read, unless it is harmless, as a README is.
pub fn fault_for(files: &Files, file: &Path) -> Option<String> {
    is_meant_for_catalog(files, file).then(|| match files.is_file(file) {
        true => format!(
            "it does not fit the layout of a catalog folder, and no schema refers to it: {}. \
             Move or rename it, or give it `ignore: true` in {OVERRIDES}.yaml",
            rule_for(file)
        ),
        false => "it is a broken link, or no ordinary file".to_owned(),
    })
}

fn is_meant_for_catalog(files: &Files, file: &Path) -> bool {
    let has_catalog_name = nearest_word(&stem(file)).is_some()
        || file_name(file).to_lowercase().ends_with(".schema.json");
    let has_catalog_content = || holds_catalog_content(files, file);
    match area(file) {
        // Protobuf's tools keep their settings in the tree.
        Some(SUBJECTS) if is_yaml(file) => has_catalog_name || has_catalog_content() != Some(false),
        None if is_yaml(file) || is_json(file) => {
            has_catalog_name || has_catalog_content() == Some(true)
        }
        None => schema_format(file).is_some(),
        Some(_) if file.extension().is_none() => {
            has_catalog_name || !files.is_file(file) || has_catalog_content() == Some(true)
        }
        Some(_) => has_schema_like_extension(file),
    }
}

/// The layout's own extensions, their relatives such as `.jsonl`, and slips such as `.json.txt`.
fn has_schema_like_extension(file: &Path) -> bool {
    let name = file_name(file).to_lowercase();
    let extension = name.trim_end().trim_end_matches(".txt").rsplit_once('.');
    extension.is_some_and(|(_, extension)| {
        let is_near = |known: &&str| strsim::damerau_levenshtein(extension, known) <= 1;
        let is_backup = extension.ends_with('~');
        !is_backup && ["avsc", "json", "proto", "yaml"].iter().any(is_near)
            || extension.ends_with("schema")
            || ["avdl", "avpr", "avro", "ndjson", "protobuf"].contains(&extension)
    })
}

/// Whether a file looks like a schema, a definition or an event, or `None` if it cannot be told.
fn holds_catalog_content(files: &Files, file: &Path) -> Option<bool> {
    let text = files.text(file).ok()?;
    let document: Value = serde_json::from_str(&text).or_else(|_| yaml::parse(&text)).ok()?;
    if document.is_boolean() {
        return Some(true);
    }
    let (fields, word) = (document.as_object()?, |key| document[key].as_str().unwrap_or_default());
    Some(
        fields.is_empty()
            || CATALOG_KEYS.split(' ').any(|mark| fields.contains_key(mark))
            || SCHEMA_TYPES.split(' ').any(|name| name == word("type"))
            || word("$schema").contains("//json-schema.org/")
            || word("extends") == CLOUDEVENTS,
    )
}

fn rule_for(file: &Path) -> &'static str {
    let is_example = |part: &OsStr| nearest_word(&part.to_string_lossy()) == Some(EXAMPLES);
    match area(file) {
        _ if nearest_word(&stem(file)) == Some(OVERRIDES) => "overrides.yaml is at the top",
        _ if file.iter().any(is_example) => "an example is event-types/<type>/examples/*.json",
        Some(ENVELOPES) => "an envelope is envelopes/<name>.yaml",
        Some(EVENT_TYPES) => "event-types/<type>/ holds event-type.yaml and v<N>.schema.json",
        Some(SUBJECTS) => "a subject's file is in subjects/, and ends in .json, .avsc or .proto",
        _ => "a catalog's files are in envelopes/, event-types/ and subjects/",
    }
}
