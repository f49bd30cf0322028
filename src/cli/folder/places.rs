//! Where a server's items go in a folder, by paths that every file system keeps apart.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use percent_encoding::percent_encode_byte;

use super::{
    ENVELOPES, EVENT_TYPES, SUBJECTS, Snapshot, StoredSchema,
    files::{extension_of, is_yaml, schema_format},
    overrides::Overrides,
    schema_version,
};
use crate::{catalog::EventVersion, schema::Format};

/// File systems allow 255, and an extension follows.
const MAX_NAME_BYTES: usize = 200;

/// Paths by name.
pub struct Places<'a> {
    pub envelopes: HashMap<&'a str, String>,
    pub event_types: HashMap<&'a str, String>,
    pub subjects: HashMap<&'a str, String>,
}

impl<'a> Places<'a> {
    /// A name that is too long for a path goes to `overrides`.
    pub fn choose(snapshot: &'a Snapshot, overrides: &mut Overrides) -> Self {
        let envelopes = snapshot.envelopes.keys().map(|name| (name.as_str(), ".yaml".to_owned()));
        let event_types = snapshot.event_types.keys().map(|name| (name.as_str(), String::new()));
        let mut places = Self {
            envelopes: place(ENVELOPES, envelopes.collect(), overrides),
            event_types: place(EVENT_TYPES, event_types.collect(), overrides),
            subjects: HashMap::new(),
        };

        let schemas = snapshot.schemas.values();
        let referred: HashSet<_> = (schemas.clone())
            .flat_map(|schema| {
                schema.references.iter().filter_map(|it| snapshot.newest_target(schema, it))
            })
            .collect();
        let (mut plain, mut taken) = (Vec::new(), HashSet::new());
        for schema in schemas {
            let subject = &*schema.subject;
            if let Some(path) = places.as_payload(schema) {
                places.subjects.insert(subject, path);
            } else if referred.contains(&schema.subject)
                && places.is_free_path(schema)
                && taken.insert(subject.to_lowercase())
            {
                places.subjects.insert(subject, subject.to_owned());
            } else {
                plain.push((subject, format!(".{}", extension_of(schema.schema_type))));
            }
        }
        places.subjects.extend(place(SUBJECTS, plain, overrides));
        places
    }

    fn as_payload(
        &self,
        StoredSchema { subject, schema_type, .. }: &StoredSchema,
    ) -> Option<String> {
        let later = EventVersion::split_from(subject).filter(|(_, it)| *it > EventVersion::FIRST);
        let (name, version) = later.unwrap_or((subject, EventVersion::FIRST));
        let directory = self.event_types.get(name).filter(|_| *schema_type == Format::Json)?;
        Some(format!("{directory}/v{version}.schema.json"))
    }

    /// Whether the subject is a path outside the layout, as that of a shared file is.
    fn is_free_path(&self, StoredSchema { subject, schema_type, .. }: &StoredSchema) -> bool {
        let parts: Vec<_> = subject.split('/').collect();
        let is_plain = |part: &&str| {
            (1..=MAX_NAME_BYTES).contains(&part.len()) && encoded(part, false) == *part
        };
        let is_like_a_file =
            |part: &&str| is_yaml(Path::new(part)) || schema_format(Path::new(part)).is_some();
        let is_outside = match parts[..] {
            [EVENT_TYPES, name, next, ..] => {
                self.event_types.get(name).is_some_and(|it| *it == format!("{EVENT_TYPES}/{name}"))
                    && !next.eq_ignore_ascii_case("examples")
                    && schema_version(Path::new(next)).is_none()
            }
            [SUBJECTS, _, _, ..] => true,
            [first, _, ..] => ![ENVELOPES, EVENT_TYPES, SUBJECTS].contains(&&*first.to_lowercase()),
            _ => false,
        };
        is_outside
            && subject.len() <= MAX_NAME_BYTES
            && parts.iter().all(is_plain)
            && !parts.iter().rev().skip(1).any(|part| is_like_a_file(part) || part.ends_with(".md"))
            && schema_format(Path::new(&**subject)) == Some(*schema_type)
    }
}

/// Takes names, each with the ending of its path.
fn place<'a>(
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
