//! Resolves a file's imports and type names into a pool that holds only what the file needs.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
};

use indexmap::IndexSet;
use prost_reflect::{DescriptorPool, FileDescriptor};
use prost_types::FileDescriptorProto;

use super::{builtin, descriptor, option, text, tree};
use crate::schema::{
    Format, InvalidSchema, Source,
    wording::{brief, cut},
};

/// The name in the pool of the file itself, which has no path.
const ROOT: &str = "<schema>";

pub struct Linked {
    pub file: FileDescriptor,
    /// Those of its imports that a reference or a built-in file answers.
    pub imports: Vec<Dependency>,
    /// The files that declare its payloads: itself, or if it has no message, those of its public
    /// imports that have. It is never empty.
    pub payload_files: Vec<FileDescriptor>,
}

pub struct Dependency {
    pub path: String,
    pub public: bool,
}

pub fn link(file: FileDescriptorProto, source: &Source) -> Result<Linked, InvalidSchema> {
    let references = source.all_imports().into_iter().map(|it| (&*it.name, &*it.source)).collect();
    let mut linker = Linker { references, pool: DescriptorPool::new(), exports: HashMap::new() };
    let imports = linker.add(ROOT, file)?;
    let file = linker.pool.get_file_by_name(ROOT).expect("the file was just added");
    let exported = linker.exports[ROOT].iter().flatten();
    let mut payload_files: Vec<_> = exported
        .filter_map(|path| linker.pool.get_file_by_name(path))
        .filter(|exported| exported.messages().len() > 0)
        .collect();
    if payload_files.is_empty() || payload_files.contains(&file) {
        payload_files = vec![file.clone()];
    }
    Ok(Linked { file, imports, payload_files })
}

struct Linker<'a> {
    references: HashMap<&'a str, &'a Source>,
    pool: DescriptorPool,
    /// For each file met, those that importing it makes visible. None while it is being added.
    exports: HashMap<String, Option<IndexSet<String>>>,
}

impl Linker<'_> {
    fn add(
        &mut self,
        path: &str,
        mut file: FileDescriptorProto,
    ) -> Result<Vec<Dependency>, InvalidSchema> {
        self.exports.insert(path.to_owned(), None);
        prepare(&mut file)?;
        let (_, public) = tree::imports(&file);
        let public: IndexSet<_> = public.into_iter().collect();
        let mut imports = Vec::new();
        let mut visible = IndexSet::new();
        let mut exports = IndexSet::from([path.to_owned()]);
        for path in file.dependency.drain(..).collect::<IndexSet<_>>() {
            let Some(exported) = self.import(&path)? else { continue };
            let public = public.contains(&path);
            if public {
                exports.extend(exported.iter().cloned());
            }
            visible.extend(exported);
            imports.push(Dependency { path, public });
        }
        // The pool does not follow a chain of public imports, so it is given them all as direct.
        file.dependency = visible.into_iter().collect();
        file.public_dependency.clear();
        file.weak_dependency.clear();
        file.name = Some(path.to_owned());
        // The pool panics on options whose standard types a file has redefined.
        catch_unwind(AssertUnwindSafe(|| self.pool.add_file_descriptor_proto(file)))
            .map_err(|_| InvalidSchema("the declarations contradict the standard ones".to_owned()))?
            .map_err(|error| InvalidSchema(cut(&error.to_string(), 300)))?;
        self.exports.insert(path.to_owned(), Some(exports));
        Ok(imports)
    }

    /// The files that the import makes visible, or None if nothing answers it.
    fn import(&mut self, path: &str) -> Result<Option<IndexSet<String>>, InvalidSchema> {
        let within = |reason: InvalidSchema| {
            InvalidSchema(format!("in `{}`: {}", brief(path), cut(&reason.0, 400)))
        };
        if !self.exports.contains_key(path) {
            let Some(file) = self.open(path).map_err(within)? else { return Ok(None) };
            self.add(path, file).map_err(within)?;
        }
        let circular = || InvalidSchema(format!("`{}` imports itself", brief(path)));
        self.exports[path].clone().map(Some).ok_or_else(circular)
    }

    fn open(&self, path: &str) -> Result<Option<FileDescriptorProto>, InvalidSchema> {
        let Some(source) = self.references.get(path) else { return Ok(builtin::file(path)) };
        if source.format() != Format::Protobuf {
            return Err(InvalidSchema("the reference is not a Protobuf schema".to_owned()));
        }
        match descriptor::from_base64(source.text()) {
            Some(bytes) => descriptor::read_import(&bytes).map(Some),
            None => text::read(source.text()).map(Some),
        }
    }
}

/// Leaves only what the pool can interpret. As in Confluent, custom options need no declaration
/// and Confluent's own need no import.
fn prepare(file: &mut FileDescriptorProto) -> Result<(), InvalidSchema> {
    tree::drop_custom_options(file);
    let has_meta =
        tree::option_lists(file).into_iter().flatten().any(|it| option::is_confluent(it));
    if has_meta && file.package() != "confluent" {
        file.dependency.push(builtin::META.to_owned());
    }
    let mut outcome = Ok(());
    tree::each_message(&mut file.message_type, &mut |message| {
        if tree::interpret_map_entry(message) && !tree::has_entry_shape(message) {
            let name = brief(message.name());
            outcome = Err(InvalidSchema(format!("the map entry `{name}` needs a key and a value")));
        }
    });
    outcome
}
