//! Reading a folder by its layout, and noting all that has no effect in it.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{bail, ensure};
use eventry_core::{
    Refusal,
    decide::{Bundle, BundledDefinition, BundledExample},
    definition::{Definition, UniqueFields},
    events::{Envelope, EventType},
    registry::Subject,
};
use eventry_schema::Format;

use super::{
    fault::FileFault,
    file_tree::FileTree,
    files::{Files, file_name, is_json, is_yaml, parent, schema_format, stem, with_slashes},
    layout::{
        ENVELOPES, EVENT_TYPE, EVENT_TYPES, EXAMPLES, OVERRIDES, SUBJECTS, decoded, name_in_tree,
        schema_version,
    },
    link::Linker,
    overrides::Overrides,
    resolver::Resolver,
    unused, yaml,
};

#[derive(Default)]
pub struct FolderContents {
    pub bundle: Bundle,
    /// For the subject of each file in a tree, the other one that its path can give.
    pub other_subjects: HashMap<Subject, Subject>,
    /// The files, keys and overrides that the bundle leaves out.
    pub omissions: Vec<FileFault>,
}

pub fn read(root: &Path, max_file_bytes: usize) -> anyhow::Result<FolderContents> {
    let mut files = Files::inside(root, max_file_bytes)?;
    let overrides_file = yaml_called(&files, &files.list(Path::new(""))?, OVERRIDES)?;
    let overrides = overrides_file.as_ref().map(|file| Overrides::read(&files, file));
    let overrides = overrides.transpose()?.unwrap_or_default();
    files.ignore(overrides.paths_where(|entry| entry.ignore == Some(true)));

    let (files, top) = (&files, files.list(Path::new(""))?);
    let [envelopes, event_types, subjects] =
        [ENVELOPES, EVENT_TYPES, SUBJECTS].map(|word| directory_called(files, &top, word));
    let (envelopes, event_types, subjects) = (envelopes?, event_types?, subjects?);
    ensure!(
        envelopes.is_some() || event_types.is_some() || subjects.is_some(),
        "{} is not a catalog folder: it has none of {ENVELOPES}/, {EVENT_TYPES}/, {SUBJECTS}/",
        root.display()
    );

    let file_tree = &FileTree::scan(files);
    let (contents, schemas) = Default::default();
    let used = overrides_file.iter().cloned().collect();
    let mut reader = Reader { files, file_tree, overrides, contents, schemas, used };
    reader.each(envelopes.as_deref(), Reader::envelope)?;
    reader.each(subjects.as_deref(), Reader::subject)?;
    reader.each(event_types.as_deref(), Reader::event_type)?;
    refuse_repeats(&reader.contents.bundle.envelopes)?;
    refuse_repeats(&reader.contents.bundle.event_types)?;
    reader.link(subjects.as_deref().unwrap_or(Path::new(SUBJECTS)))?;
    Ok(reader.finish(&overrides_file.unwrap_or_default()))
}

struct Reader<'a> {
    files: &'a Files,
    file_tree: &'a FileTree,
    overrides: Overrides,
    contents: FolderContents,
    /// The payload schemas and the files directly in `subjects/`, with their subjects.
    schemas: Vec<(PathBuf, String)>,
    /// The files that have gone into the bundle.
    used: HashSet<PathBuf>,
}

impl Reader<'_> {
    fn each(
        &mut self,
        directory: Option<&Path>,
        read: impl Fn(&mut Self, PathBuf) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Some(directory) = directory else { return Ok(()) };
        self.files.list(directory)?.into_iter().try_for_each(|entry| read(self, entry))
    }

    /// The name of what is at a path, which spells it as `encoded`.
    fn name(&mut self, path: &Path, encoded: &str) -> String {
        self.overrides.take_name(path).unwrap_or_else(|| decoded(encoded))
    }

    fn envelope(&mut self, file: PathBuf) -> anyhow::Result<()> {
        if is_yaml(&file) {
            let name = self.name(&file, &stem(&file));
            let (envelope, _) = self.definition(file, name, Envelope::new)?;
            self.contents.bundle.envelopes.push(envelope);
        }
        Ok(())
    }

    fn subject(&mut self, file: PathBuf) -> anyhow::Result<()> {
        if schema_format(&file).is_some() && !self.files.is_dir(&file) {
            let subject = self.name(&file, &stem(&file));
            self.schemas.push((file, subject));
        }
        Ok(())
    }

    fn event_type(&mut self, directory: PathBuf) -> anyhow::Result<()> {
        let (files, file_tree) = (self.files, self.file_tree);
        if !files.is_dir(&directory) {
            return Ok(());
        }
        let entries = files.list(&directory)?;
        let Some(file) = yaml_called(files, &entries, EVENT_TYPE)? else {
            bail!("{} must hold one {EVENT_TYPE}.yaml", files.shown(&directory));
        };
        let name = self.name(&directory, &file_name(&directory));
        let (bundled, event_type) = self.definition(file, name, EventType::new)?;

        let payloads = entries.iter().filter_map(|file| Some((file, schema_version(file)?)));
        self.schemas
            .extend(payloads.map(|(file, version)| (file.clone(), event_type.subject(version))));
        let examples = directory_called(files, &entries, EXAMPLES)?;
        for file in
            examples.iter().flat_map(|top| file_tree.below(top)).filter(|file| is_json(file))
        {
            self.contents.bundle.examples.push(BundledExample {
                event_type: bundled.name.clone(),
                file: Some(files.shown(file)),
                event: files.text(file)?,
            });
            self.used.insert(file.clone());
        }
        self.contents.bundle.event_types.push(bundled);
        Ok(())
    }

    fn definition<D: Definition, T>(
        &mut self,
        file: PathBuf,
        name: String,
        check: fn(&str, D) -> Result<T, Refusal>,
    ) -> anyhow::Result<(BundledDefinition, T)> {
        let document = yaml::Document::read(self.files, &file)?;
        let checked = document.check(|definition| check(&name, definition))?;
        self.contents.omissions.extend(document.omissions::<D>(&name));
        let (definition, shown) = (document.into_definition(), Some(self.files.shown(&file)));
        self.used.insert(file);
        Ok((BundledDefinition { name, file: shown, definition }, checked))
    }

    /// Loads the schemas. Those of the layout come first, since a file in a tree that they reach by
    /// its path has that whole path as its subject. Registries hold such subjects, so the rule stays.
    fn link(&mut self, subjects: &Path) -> anyhow::Result<()> {
        let shared = self.file_tree.below(subjects).filter(|file| schema_format(file).is_some());
        let shared: Vec<_> = shared.cloned().collect();
        let named = self.overrides.paths_where(|entry| entry.name.is_some());
        let followed: HashSet<_> = self.overrides.followed_subjects().map(Subject::named).collect();
        let resolver = Resolver::new(self.files, subjects, shared.clone());
        let mut linker = Linker::new(self.files, resolver, &mut self.overrides);
        self.schemas.iter().try_for_each(|(file, subject)| linker.declare(file, subject))?;
        named.iter().try_for_each(|file| linker.declare_by_override(file))?;

        let tree: Vec<_> = shared.iter().filter(|file| parent(file) != subjects).collect();
        let unnamed = tree.iter().filter(|file| linker.subject(file).is_none());
        let choices = unnamed.map(|file| {
            (*file, [name_in_tree(file), with_slashes(file)].map(|name| Subject::named(&name)))
        });
        let choices: Vec<_> = choices.collect();
        for (file, [short, long]) in &choices {
            let is_reached_by_name =
                schema_format(file) == Some(Format::Avro) || followed.contains(short);
            if is_reached_by_name && !followed.contains(long) && linker.file_of(short).is_none() {
                linker.declare(file, short)?;
            }
        }
        self.schemas.iter().try_for_each(|(file, _)| linker.load(file, Format::Json).map(drop))?;

        for (file, [short, long]) in choices {
            if linker.subject(file).is_none() {
                linker.declare(file, &short)?;
            }
            let (own, other) =
                if linker.subject(file) == Some(&short) { (short, long) } else { (long, short) };
            self.contents.other_subjects.insert(own, other);
        }
        tree.iter().try_for_each(|file| linker.load(file, Format::Json).map(drop))?;

        for (file, loaded) in linker.loaded {
            // Text that is no JSON is Protobuf, or is reported when it is parsed.
            let fields = serde_json::from_str::<UniqueFields>(&loaded.schema.schema);
            if let Some(error) = fields.err().filter(serde_json::Error::is_data) {
                self.contents.omissions.push(self.files.fault(&file, Some(error.line()), error));
            }
            self.contents.bundle.schemas.push(loaded.schema);
            self.used.insert(file);
        }
        Ok(())
    }

    fn finish(self, overrides_file: &Path) -> FolderContents {
        let Self { files, file_tree, overrides, mut contents, mut used, .. } = self;
        // A file that was read through a link is used in its own place too.
        let targets: Vec<_> = used.iter().filter_map(|file| files.without_links(file)).collect();
        used.extend(targets);
        let unused = file_tree.files.iter().filter(|file| !used.contains(*file));
        let unused = unused
            .filter_map(|file| Some(files.fault(file, None, unused::fault_for(files, file)?)));
        contents.omissions.extend(file_tree.faults.iter().cloned().chain(unused));

        for (path, entry) in &overrides.0 {
            let fault = match (&entry.name, &entry.references) {
                (Some(_), _) => "`name` is for a subject, an envelope or an event type's directory",
                (_, Some(_)) => "`references` is for a schema of the catalog",
                _ => continue,
            };
            contents.omissions.push(files.fault(overrides_file, None, format!("{path}: {fault}")));
        }
        contents
    }
}

fn refuse_repeats(definitions: &[BundledDefinition]) -> anyhow::Result<()> {
    let mut files = HashMap::new();
    for BundledDefinition { name, file, .. } in definitions {
        let file = file.as_deref().unwrap_or_default();
        if let Some(other) = files.insert(name, file) {
            bail!("{file}: {other} declares '{name}' already");
        }
    }
    Ok(())
}

fn directory_called(
    files: &Files,
    among: &[PathBuf],
    word: &str,
) -> anyhow::Result<Option<PathBuf>> {
    only(files, among, |path| file_name(path).eq_ignore_ascii_case(word) && files.is_dir(path))
}

fn yaml_called(files: &Files, among: &[PathBuf], word: &str) -> anyhow::Result<Option<PathBuf>> {
    only(files, among, |file| is_yaml(file) && stem(file).eq_ignore_ascii_case(word))
}

fn only(
    files: &Files,
    among: &[PathBuf],
    is_wanted: impl Fn(&Path) -> bool,
) -> anyhow::Result<Option<PathBuf>> {
    let mut found = among.iter().filter(|path| is_wanted(path));
    match (found.next(), found.next()) {
        (Some(one), Some(other)) => {
            let fault = format!("{} is there as well: keep one of the two", files.shown(one));
            bail!(files.fault(other, None, fault))
        }
        (one, _) => Ok(one.cloned()),
    }
}
