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
    finder::Finder,
    overrides::Overrides,
};

/// The registry's own limit, which here bounds the recursion.
const MAX_CHAIN: usize = 100;

pub struct Linker<'a> {
    files: &'a Files,
    finder: Finder<'a>,
    overrides: &'a mut Overrides,
    /// The files that the layout names. The subject of any other is its path.
    subjects: HashMap<PathBuf, Subject>,
    holders: HashMap<Subject, PathBuf>,
    /// The files being loaded, each of which refers to the next.
    chain: Vec<PathBuf>,
    pub loaded: IndexMap<PathBuf, Loaded>,
}

pub struct Loaded {
    pub schema: BundledSchema,
    /// The references that were found in its text, each with its place among the loaded.
    pub imports: Vec<(String, usize)>,
    depth: usize,
}

impl<'a> Linker<'a> {
    pub fn new(files: &'a Files, finder: Finder<'a>, overrides: &'a mut Overrides) -> Self {
        let (subjects, holders, chain, loaded) = Default::default();
        Self { files, finder, overrides, subjects, holders, chain, loaded }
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
        if let Some(other) = self.holders.insert(subject.clone(), file.to_owned()) {
            let fault = format!("{} is the subject '{subject}' already", self.files.shown(&other));
            bail!(self.files.fault(file, None, fault));
        }
        self.subjects.insert(file.to_owned(), subject);
        Ok(())
    }

    /// Gives the file's place among the loaded. `format` is for one whose extension tells none.
    pub fn load(&mut self, file: &Path, format: Format) -> anyhow::Result<usize> {
        if let Some(place) = self.loaded.get_index_of(file) {
            return Ok(place);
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
            for reference in given.iter().filter(|it| it.version.is_none()) {
                if let Some(target) = self.holder(&subject.context().subject(&reference.subject)) {
                    self.follow(&target, format, || None)?;
                }
            }
            references = given;
        } else {
            for target in self.finder.targets(file, format, &text)? {
                let place = self.follow(&target.file, format, || target.line_in(&text))?;
                let subject = as_seen_from(&subject, &self.subjects[&target.file]);
                references.push(BundledReference {
                    name: target.name.clone(),
                    subject,
                    version: None,
                });
                imports.push((target.name, place));
            }
        }
        self.chain.pop();

        let depth =
            imports.iter().map(|(_, place)| self.loaded[*place].depth + 1).max().unwrap_or(0);
        if depth > MAX_CHAIN {
            bail!(self.too_long(file));
        }
        self.refuse_namesakes(file, &imports)?;
        let schema = BundledSchema {
            subject: subject.to_string(),
            file: Some(self.files.shown(file)),
            schema_type: format,
            schema: text.into(),
            references,
        };
        Ok(self.loaded.insert_full(file.to_owned(), Loaded { schema, imports, depth }).0)
    }

    /// None for a subject that only the server has.
    pub fn holder(&self, subject: &Subject) -> Option<PathBuf> {
        let path = Path::new(&**subject);
        let is_its_path = || {
            schema_format(path).is_some()
                && !self.subjects.contains_key(path)
                && self.files.is_file(path)
        };
        self.holders.get(subject).cloned().or_else(|| is_its_path().then(|| path.to_owned()))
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
    fn refuse_namesakes(&self, file: &Path, imports: &[(String, usize)]) -> anyhow::Result<()> {
        let (mut meanings, mut seen) = (HashMap::new(), HashSet::new());
        let mut unvisited = vec![(Path::new(""), imports)];
        while let Some((directory, imports)) = unvisited.pop() {
            for (name, place) in imports {
                for path in [Path::new(name), &directory.join(name)] {
                    let address: PathBuf = normalized(path)
                        .components()
                        .skip_while(|it| *it == Component::ParentDir)
                        .collect();
                    let first = *meanings.entry(address).or_insert(*place);
                    if first != *place {
                        let [one, other] = [first, *place]
                            .map(|it| self.loaded[it].schema.file.as_deref().unwrap_or_default());
                        let fault = format!(
                            "it reaches both {one} and {other} as `{name}`: rename one of them"
                        );
                        bail!(self.files.fault(file, None, fault));
                    }
                }
                if seen.insert((name, place)) {
                    let Loaded { schema, imports, .. } = &self.loaded[*place];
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
