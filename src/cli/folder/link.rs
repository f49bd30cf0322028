//! Loading schema files so that each comes after those that it refers to.

use std::{
    collections::{HashMap, HashSet},
    path::{Component, Path, PathBuf},
};

use anyhow::bail;
use eventry_core::{
    decide::{BundledReference, BundledSchema},
    registry::Subject,
};
use eventry_schema::Format;
use indexmap::IndexMap;

use super::{
    fault::FileFault,
    files::{Files, normalized, parent, schema_format, with_slashes},
    overrides::Overrides,
    resolver::Resolver,
};

/// The registry's own limit, which here bounds the recursion.
const MAX_CHAIN: usize = 100;

pub struct Linker<'a> {
    files: &'a Files,
    resolver: Resolver<'a>,
    overrides: &'a mut Overrides,
    /// The files that the layout names. The subject of any other is its path.
    subjects: HashMap<PathBuf, Subject>,
    files_by_subject: HashMap<Subject, PathBuf>,
    /// The files being loaded, each of which refers to the next.
    chain: Vec<PathBuf>,
    pub loaded: IndexMap<PathBuf, Loaded>,
}

pub struct Loaded {
    pub schema: BundledSchema,
    /// The references that were found in its text, each with its target's index among the loaded
    /// files.
    pub imports: Vec<(String, usize)>,
    depth: usize,
}

impl<'a> Linker<'a> {
    pub fn new(files: &'a Files, resolver: Resolver<'a>, overrides: &'a mut Overrides) -> Self {
        let (subjects, files_by_subject, chain, loaded) = Default::default();
        Self { files, resolver, overrides, subjects, files_by_subject, chain, loaded }
    }

    pub fn subject(&self, file: &Path) -> Option<&Subject> {
        self.subjects.get(file)
    }

    /// Gives a schema file that the layout does not name the subject that its override gives.
    pub fn declare_by_override(&mut self, file: &Path) -> anyhow::Result<()> {
        let is_open = schema_format(file).is_some()
            && self.files.is_file(file)
            && self.subject(file).is_none();
        let name = is_open.then(|| self.overrides.take_name(file)).flatten();
        name.map_or(Ok(()), |name| self.declare(file, &name))
    }

    /// Gives a file its subject, before it is loaded.
    pub fn declare(&mut self, file: &Path, subject: &str) -> anyhow::Result<()> {
        let subject = Subject::named(subject);
        if let Some(other) = self.files_by_subject.insert(subject.clone(), file.to_owned()) {
            let fault = format!("{} is the subject '{subject}' already", self.files.shown(&other));
            bail!(self.files.fault(file, None, fault));
        }
        self.subjects.insert(file.to_owned(), subject);
        Ok(())
    }

    /// Loads a file and returns its index among the loaded ones. `format` applies if its extension
    /// names none.
    pub fn load(&mut self, file: &Path, format: Format) -> anyhow::Result<usize> {
        if let Some(index) = self.loaded.get_index_of(file) {
            return Ok(index);
        }
        if !self.subjects.contains_key(file) {
            self.declare(file, &with_slashes(file))?;
        }
        let (subject, format) =
            (self.subjects[file].clone(), schema_format(file).unwrap_or(format));
        let text = self.files.text(file)?;

        self.chain.push(file.to_owned());
        let (mut references, mut imports) = (Vec::new(), Vec::new());
        if let Some(given) = self.overrides.take_references(file) {
            for reference in given.iter().filter(|reference| reference.version.is_none()) {
                if let Some(target) = self.file_of(&subject.context().subject(&reference.subject)) {
                    self.follow(&target, format, || None)?;
                }
            }
            references = given;
        } else {
            for target in self.resolver.targets(file, format, &text)? {
                let index = self.follow(&target.file, format, || target.line_in(&text))?;
                let subject = as_seen_from(&subject, &self.subjects[&target.file]);
                references.push(BundledReference {
                    name: target.name.clone(),
                    subject,
                    version: None,
                });
                imports.push((target.name, index));
            }
        }
        self.chain.pop();

        let depth =
            imports.iter().map(|(_, index)| self.loaded[*index].depth + 1).max().unwrap_or(0);
        if depth > MAX_CHAIN {
            bail!(self.too_long(file));
        }
        self.refuse_name_clashes(file, &imports)?;
        let schema = BundledSchema {
            subject: subject.to_string(),
            file: Some(self.files.shown(file)),
            schema_type: format,
            schema: text.into(),
            references,
        };
        Ok(self.loaded.insert_full(file.to_owned(), Loaded { schema, imports, depth }).0)
    }

    /// The file that holds a subject, or `None` if only the server has it.
    pub fn file_of(&self, subject: &Subject) -> Option<PathBuf> {
        let path = Path::new(&**subject);
        let is_its_path = || {
            schema_format(path).is_some()
                && !self.subjects.contains_key(path)
                && self.files.is_file(path)
        };
        self.files_by_subject
            .get(subject)
            .cloned()
            .or_else(|| is_its_path().then(|| path.to_owned()))
    }

    /// Loads what the last file of the chain refers to, at that line.
    fn follow(
        &mut self,
        target: &Path,
        format: Format,
        line: impl Fn() -> Option<usize>,
    ) -> anyhow::Result<usize> {
        if let Some(start) = self.chain.iter().position(|file| file == target) {
            let cycle = self.chain[start..].iter().chain([&self.chain[start]]);
            let cycle = cycle.map(|file| with_slashes(file)).collect::<Vec<_>>().join(" -> ");
            let fault = format!("files cannot refer to each other in a cycle: {cycle}");
            bail!(self.files.fault(&self.chain[self.chain.len() - 1], line(), fault));
        }
        if self.chain.len() > MAX_CHAIN {
            bail!(self.too_long(&self.chain[0]));
        }
        self.load(target, format)
    }

    fn too_long(&self, file: &Path) -> FileFault {
        self.files.fault(
            file,
            None,
            format!("its references form a chain longer than the limit of {MAX_CHAIN}"),
        )
    }

    /// A registry knows all that a schema reaches by name alone, and `..` cannot climb above a
    /// schema that has no address. Of two files with one name, it would take one for the other.
    fn refuse_name_clashes(&self, file: &Path, imports: &[(String, usize)]) -> anyhow::Result<()> {
        let (mut meanings, mut seen) = (HashMap::new(), HashSet::new());
        let mut unvisited = vec![(Path::new(""), imports)];
        while let Some((directory, imports)) = unvisited.pop() {
            for (name, index) in imports {
                for path in [Path::new(name), &directory.join(name)] {
                    let address: PathBuf = normalized(path)
                        .components()
                        .skip_while(|part| *part == Component::ParentDir)
                        .collect();
                    let first = *meanings.entry(address).or_insert(*index);
                    if first != *index {
                        let [one, other] = [first, *index].map(|index| {
                            self.loaded[index].schema.file.as_deref().unwrap_or_default()
                        });
                        let fault = format!(
                            "it reaches both {one} and {other} as `{name}`: rename one of them"
                        );
                        bail!(self.files.fault(file, None, fault));
                    }
                }
                if seen.insert((name, index)) {
                    let Loaded { schema, imports, .. } = &self.loaded[*index];
                    // Only a `$ref` is relative to the name of the schema that has it.
                    let base = if schema.schema_type == Format::Json { name } else { "" };
                    unvisited.push((parent(Path::new(base)), imports));
                }
            }
        }
        Ok(())
    }
}

/// A reference's subject is read in the context of the schema that has it.
pub fn as_seen_from(referrer: &Subject, target: &Subject) -> String {
    match referrer.is_qualified() && !target.is_qualified() {
        true => format!(":.:{target}"),
        false => target.to_string(),
    }
}
