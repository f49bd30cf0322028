//! Which file each of a schema's references means.

use std::{
    cell::OnceCell,
    collections::HashMap,
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{
    files::{Files, normalized, parent, schema_format},
    mentions::{self, AvroNames},
};
use crate::schema::{Format, json::NotJson};

pub struct Finder<'a> {
    files: &'a Files,
    /// Where Protobuf imports and Avro types are sought.
    shared: PathBuf,
    avro_types: OnceCell<HashMap<String, Vec<Definer>>>,
}

struct Definer {
    file: PathBuf,
    is_nested: bool,
}

pub struct Target {
    pub name: String,
    pub file: PathBuf,
    spelling: String,
}

impl Target {
    pub fn line_in(&self, text: &str) -> Option<usize> {
        line_of(&self.spelling, text)
    }
}

impl<'a> Finder<'a> {
    pub fn new(files: &'a Files, shared: &Path) -> Self {
        Self { files, shared: shared.to_owned(), avro_types: OnceCell::new() }
    }

    pub fn targets(&self, file: &Path, format: Format, text: &str) -> anyhow::Result<Vec<Target>> {
        let json = || {
            serde_json::from_str::<Value>(text).map_err(|error| {
                let line = error.line();
                self.files.fault(
                    file,
                    Some(line),
                    format!("the schema is not JSON: {}", NotJson::from(error)),
                )
            })
        };
        let mentions = match format {
            Format::Json | Format::Unknown(_) => mentions::in_json(&json()?),
            Format::Protobuf => mentions::in_protobuf(text),
            Format::Avro => AvroNames::of(&json()?).used,
        };
        let targets = mentions.into_iter().map(|(name, spelling)| {
            let found = match format {
                Format::Json | Format::Unknown(_) => {
                    self.path(&percent_decode_str(&name).decode_utf8_lossy(), &[parent(file)])
                }
                Format::Protobuf => self.path(&name, &[parent(file), &self.shared]),
                Format::Avro => self.avro_type(&name, file),
            };
            match found {
                Ok(file) => Ok(Target { name, file, spelling }),
                Err(fault) => Err(self.files.fault(
                    file,
                    line_of(&spelling, text),
                    format!("`{name}` {fault}"),
                )),
            }
        });
        targets.collect()
    }

    fn path(&self, relative: &str, directories: &[&Path]) -> Result<PathBuf, String> {
        let paths: Vec<_> = directories.iter().map(|it| normalized(&it.join(relative))).collect();
        match paths.iter().find(|path| self.files.is_file(path)) {
            Some(found) => Ok(found.clone()),
            None if self.files.is_outside(&paths[0]) => Err("leads outside the folder".to_owned()),
            None => Err(format!("is missing: there is no file {}", self.files.shown(&paths[0]))),
        }
    }

    /// A file that is about the type wins over those that only have it inside another.
    fn avro_type(&self, name: &str, user: &Path) -> Result<PathBuf, String> {
        let types = self.avro_types.get_or_init(|| self.index_avro_types());
        let simple = name.rsplit('.').next().unwrap_or(name);
        let all = types
            .get(name)
            .or(types.get(simple))
            .into_iter()
            .flatten()
            .filter(|it| it.file != user);
        let (nested, own): (Vec<_>, Vec<_>) = all.partition(|it| it.is_nested);
        match if own.is_empty() { &nested[..] } else { &own[..] } {
            [] => Err("is no type that is defined earlier or in another .avsc file".to_owned()),
            [only] => Ok(only.file.clone()),
            [one, other, ..] => {
                let [one, other] = [one, other].map(|it| self.files.shown(&it.file));
                Err(format!("is defined in both {one} and {other}"))
            }
        }
    }

    /// A file that cannot be read is reported in its own turn.
    fn index_avro_types(&self) -> HashMap<String, Vec<Definer>> {
        let mut types = HashMap::<_, Vec<_>>::new();
        let files = self.files.list(&self.shared).unwrap_or_default();
        for file in files.iter().filter(|file| schema_format(file) == Some(Format::Avro)) {
            let text = self.files.text(file).unwrap_or_default();
            for (name, is_nested) in
                AvroNames::of(&serde_json::from_str(&text).unwrap_or_default()).defined
            {
                types.entry(name).or_default().push(Definer { file: file.clone(), is_nested });
            }
        }
        types
    }
}

fn line_of(spelling: &str, text: &str) -> Option<usize> {
    text.find(spelling).map(|at| text[..at].split('\n').count())
}
