//! Which file each of a schema's references means.

use std::{
    cell::OnceCell,
    collections::HashMap,
    path::{Path, PathBuf},
};

use eventry_schema::{
    Format, avro,
    json::{self, NotJson},
};
use indexmap::IndexSet;
use serde_json::Value;

use super::{
    files::{Files, normalized, parent, schema_format},
    layout::decoded,
    reference_names::{self, AvroNames},
};

pub struct Resolver<'a> {
    files: &'a Files,
    /// Where Protobuf imports are sought.
    shared: PathBuf,
    /// Where Avro types are sought.
    shared_files: Vec<PathBuf>,
    avro_types: OnceCell<HashMap<String, Vec<AvroDefinition>>>,
}

struct AvroDefinition {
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

impl<'a> Resolver<'a> {
    pub fn new(files: &'a Files, shared: &Path, shared_files: Vec<PathBuf>) -> Self {
        Self { files, shared: shared.to_owned(), shared_files, avro_types: OnceCell::new() }
    }

    pub fn targets(&self, file: &Path, format: Format, text: &str) -> anyhow::Result<Vec<Target>> {
        let read = |standard: &str| {
            serde_json::from_str::<Value>(standard).map_err(|error| {
                let line = error.line();
                self.files.fault(
                    file,
                    Some(line),
                    format!("the schema is not JSON: {}", NotJson::from(error)),
                )
            })
        };
        let names = match format {
            Format::Json | Format::Unknown(_) => {
                reference_names::in_json(&read(&json::standard_json(text))?)
            }
            Format::Protobuf => reference_names::in_protobuf(text),
            Format::Avro => AvroNames::of(&read(&avro::standard_json(text))?).used,
        };
        let targets = names.into_iter().map(|(name, spelling)| {
            let found = match format {
                Format::Json | Format::Unknown(_) => self.path(&decoded(&name), &[parent(file)]),
                // `shop/common.proto` may import a `common.proto` that is not itself.
                Format::Protobuf if parent(file).join(&name) == file => {
                    self.path(&name, &[&self.shared])
                }
                Format::Protobuf => self.path(&name, &[parent(file), &self.shared]),
                Format::Avro => self.avro_type(&name, file),
            };
            match found {
                Ok(file) => Ok(Target { name, file, spelling }),
                Err(fault) => Err(self
                    .files
                    .fault(file, line_of(&spelling, text), format!("`{name}` {fault}"))
                    .into()),
            }
        });
        targets.collect()
    }

    fn path(&self, relative: &str, directories: &[&Path]) -> Result<PathBuf, String> {
        let paths: Vec<_> =
            directories.iter().map(|directory| normalized(&directory.join(relative))).collect();
        match paths.iter().find(|path| self.files.is_file(path)) {
            Some(found) => Ok(found.clone()),
            None if self.files.is_outside(&paths[0]) => Err("leads outside the folder".to_owned()),
            None => {
                let shown: IndexSet<_> = paths.iter().map(|path| self.files.shown(path)).collect();
                Err(format!("is missing: there is no file {}", Vec::from_iter(shown).join(" or ")))
            }
        }
    }

    /// A file beside the referrer wins, and then one at the top. Among those, a file that is about the
    /// type wins over the ones that only have it inside another.
    fn avro_type(&self, name: &str, referrer: &Path) -> Result<PathBuf, String> {
        let types = self.avro_types.get_or_init(|| self.index_avro_types());
        let simple = name.rsplit('.').next().unwrap_or(name);
        let all = types
            .get(name)
            .or(types.get(simple))
            .into_iter()
            .flatten()
            .filter(|definition| definition.file != referrer);
        let distance = |AvroDefinition { file, is_nested }: &AvroDefinition| {
            (parent(file) != parent(referrer), parent(file) != self.shared, *is_nested)
        };
        let least = all.clone().map(distance).min();
        match all.filter(|definition| Some(distance(definition)) == least).collect::<Vec<_>>()[..] {
            [] => Err("is no type that is defined in this or another .avsc file".to_owned()),
            [only] => Ok(only.file.clone()),
            [one, other, ..] => {
                let [one, other] =
                    [one, other].map(|definition| self.files.shown(&definition.file));
                Err(format!("is defined in both {one} and {other}"))
            }
        }
    }

    /// A file that cannot be read is reported in its own turn.
    fn index_avro_types(&self) -> HashMap<String, Vec<AvroDefinition>> {
        let mut types = HashMap::<_, Vec<_>>::new();
        for file in
            self.shared_files.iter().filter(|file| schema_format(file) == Some(Format::Avro))
        {
            let text = self.files.text(file).unwrap_or_default();
            let schema = serde_json::from_str(&avro::standard_json(&text)).unwrap_or_default();
            for (name, is_nested) in AvroNames::of(&schema).defined {
                types
                    .entry(name)
                    .or_default()
                    .push(AvroDefinition { file: file.clone(), is_nested });
            }
        }
        types
    }
}

fn line_of(spelling: &str, text: &str) -> Option<usize> {
    text.find(spelling).map(|at| text[..at].split('\n').count())
}
