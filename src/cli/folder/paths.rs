//! Where a server's items go in a folder, by paths that every file system keeps apart.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use eventry_core::events::EventVersion;
use eventry_schema::Format;
use percent_encoding::percent_encode_byte;

use super::{
    files::{extension_of, is_yaml, schema_format},
    layout::{ENVELOPES, EVENT_TYPES, EXAMPLES, SUBJECTS, schema_version},
    overrides::Overrides,
    snapshot::{Snapshot, StoredSchema},
};

/// File systems allow a name of 255 bytes, and an extension is added to this.
const MAX_NAME_BYTES: usize = 200;

/// The path of each exported item, by its name.
pub struct ExportPaths<'a> {
    pub envelopes: HashMap<&'a str, String>,
    pub event_types: HashMap<&'a str, String>,
    pub subjects: HashMap<&'a str, String>,
}

impl<'a> ExportPaths<'a> {
    /// A name that is too long for a path goes to `overrides`.
    pub fn choose(snapshot: &'a Snapshot, overrides: &mut Overrides) -> Self {
        let envelopes = snapshot.envelopes.keys().map(|name| (name.as_str(), ".yaml".to_owned()));
        let event_types = snapshot.event_types.keys().map(|name| (name.as_str(), String::new()));
        let mut chosen = Self {
            envelopes: choose_paths(ENVELOPES, envelopes.collect(), overrides),
            event_types: choose_paths(EVENT_TYPES, event_types.collect(), overrides),
            subjects: HashMap::new(),
        };

        let payloads = snapshot.schemas.values();
        let payloads =
            payloads.filter_map(|schema| Some((&*schema.subject, chosen.as_payload(schema)?)));
        chosen.subjects = payloads.collect();

        let mut paths = subjects_that_are_paths(snapshot);
        paths.retain(|subject| !chosen.subjects.contains_key(subject));
        let reached = reached_from_others(snapshot, &paths);
        let mut plain = Vec::new();
        for schema in snapshot.schemas.values() {
            let subject = &*schema.subject;
            if chosen.subjects.contains_key(subject) {
                continue;
            }
            // In a tree, a file that the layout reaches by its path would get another subject.
            let fits_tree = !reached.contains(subject) || schema.schema_type == Format::Avro;
            if paths.contains(subject) && schema.schema_type == Format::Protobuf {
                // Imports are sought in the tree, so the file stays there whatever its subject.
                let in_tree = subject.strip_prefix("subjects/").filter(|rest| rest.contains('/'));
                let path = format!("{SUBJECTS}/{}", in_tree.unwrap_or(subject));
                if fits_tree == in_tree.is_some() {
                    overrides.0.entry(path.clone()).or_default().name = Some(subject.to_owned());
                }
                chosen.subjects.insert(subject, path);
            } else if paths.contains(subject) && fits_tree {
                chosen.subjects.insert(subject, format!("{SUBJECTS}/{subject}"));
            } else if paths.contains(subject) && chosen.is_outside_layout(subject) {
                chosen.subjects.insert(subject, subject.to_owned());
            } else {
                plain.push((subject, format!(".{}", extension_of(schema.schema_type))));
            }
        }
        chosen.subjects.extend(choose_paths(SUBJECTS, plain, overrides));
        chosen
    }

    fn as_payload(
        &self,
        StoredSchema { subject, schema_type, .. }: &StoredSchema,
    ) -> Option<String> {
        let later =
            EventVersion::split_from(subject).filter(|(_, version)| *version > EventVersion::FIRST);
        let (name, version) = later.unwrap_or((subject, EventVersion::FIRST));
        let directory = self.event_types.get(name).filter(|_| *schema_type == Format::Json)?;
        Some(format!("{directory}/v{version}.schema.json"))
    }

    /// Whether a file at this path has the path as its subject, as a shared file does.
    fn is_outside_layout(&self, path: &str) -> bool {
        match path.split('/').collect::<Vec<_>>()[..] {
            [EVENT_TYPES, name, next, ..] => {
                self.event_types
                    .get(name)
                    .is_some_and(|own| *own == format!("{EVENT_TYPES}/{name}"))
                    && !next.eq_ignore_ascii_case(EXAMPLES)
                    && schema_version(Path::new(next)).is_none()
            }
            [SUBJECTS, _, _, ..] => true,
            [first, _, ..] => ![ENVELOPES, EVENT_TYPES, SUBJECTS].contains(&&*first.to_lowercase()),
            _ => false,
        }
    }
}

/// The subjects that can be paths as they are, whether from the root or from `subjects/`.
fn subjects_that_are_paths(snapshot: &Snapshot) -> HashSet<&str> {
    let (mut files, mut directories) = (HashSet::new(), HashMap::new());
    let mut is_distinct = |subject: &str| {
        let path = subject.strip_prefix("subjects/").unwrap_or(subject);
        let mut parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        parents.all(|parent| {
            *directories.entry(parent.to_lowercase()).or_insert_with(|| parent.to_owned()) == parent
        }) && files.insert(path.to_lowercase())
    };
    let paths = snapshot.schemas.values().filter(|schema| is_path(schema));
    paths.map(|schema| &*schema.subject).filter(|subject| is_distinct(subject)).collect()
}

fn is_path(StoredSchema { subject, schema_type, .. }: &StoredSchema) -> bool {
    let is_plain = |part: &str| !part.is_empty() && encoded(part, false) == part;
    let is_like_a_file = |part: &str| {
        is_yaml(Path::new(part))
            || schema_format(Path::new(part)).is_some()
            || part.ends_with(".md")
    };
    subject.len() <= MAX_NAME_BYTES
        && subject.contains('/')
        && subject.split('/').all(is_plain)
        && !subject.rsplit('/').skip(1).any(is_like_a_file)
        && schema_format(Path::new(&**subject)) == Some(*schema_type)
}

/// The subjects that those which are no `paths` lead to, by references to newest versions.
fn reached_from_others<'a>(snapshot: &'a Snapshot, paths: &HashSet<&str>) -> HashSet<&'a str> {
    let others = snapshot.schemas.values().filter(|schema| !paths.contains(&*schema.subject));
    let (mut unvisited, mut reached) = (Vec::from_iter(others), HashSet::new());
    while let Some(schema) = unvisited.pop() {
        let targets = schema.references.iter().filter_map(|to| snapshot.newest_target(schema, to));
        let new = targets.filter(|target| reached.insert(&***target));
        unvisited.extend(new.map(|target| &snapshot.schemas[target]));
    }
    reached
}

/// Chooses a path in a directory for each name, which is given with its extension.
fn choose_paths<'a>(
    directory: &str,
    names: Vec<(&'a str, String)>,
    overrides: &mut Overrides,
) -> HashMap<&'a str, String> {
    let mut spellings = HashMap::<_, usize>::new();
    names
        .iter()
        .for_each(|(name, _)| *spellings.entry(name.to_ascii_lowercase()).or_default() += 1);
    let paths = names.into_iter().enumerate().map(|(number, (name, ending))| {
        let encoded = encoded(name, spellings[&name.to_ascii_lowercase()] > 1);
        if encoded.len() <= MAX_NAME_BYTES {
            return (name, format!("{directory}/{encoded}{ending}"));
        }
        let path = format!("{directory}/{}~{number}{ending}", &encoded[..MAX_NAME_BYTES / 2]);
        overrides.0.entry(path.clone()).or_default().name = Some(name.to_owned());
        (name, path)
    });
    paths.collect()
}

/// A file name that is not hidden, and that Windows neither trims nor takes for a device.
fn encoded(name: &str, hide_capitals: bool) -> String {
    let start = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_device = matches!(
        start.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    let mut encoded = String::new();
    for (at, byte) in name.bytes().enumerate() {
        let is_kept = match byte {
            _ if at == 0 && is_device => false,
            b'.' => at > 0 && at + 1 < name.len(),
            b'A'..=b'Z' => !hide_capitals,
            _ => byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_',
        };
        match is_kept {
            true => encoded.push(byte.into()),
            false => encoded.push_str(percent_encode_byte(byte)),
        }
    }
    encoded
}
