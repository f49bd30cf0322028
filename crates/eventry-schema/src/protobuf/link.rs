//! Resolves a file's imports and type names into a pool that holds only what the file needs.

use std::{
    collections::{HashMap, HashSet},
    panic::{AssertUnwindSafe, catch_unwind},
};

use indexmap::{IndexMap, IndexSet};
use prost_reflect::{DescriptorPool, FileDescriptor};
use prost_types::FileDescriptorProto;

use super::{builtin, descriptor, interpret, names, option, repair, tree};
use crate::{
    Format, InvalidSchema, Source,
    wording::{brief, cut},
};

/// The name in the pool of the file itself, which has no path.
const ROOT: &str = "<schema>";

pub struct Linked {
    pub file: FileDescriptor,
    /// The file's imports that a reference or a built-in file supplies.
    pub imports: Vec<Dependency>,
    /// The files that declare the payloads' messages: the file itself or, if it has no message, its
    /// public imports that have one. It is never empty.
    pub payload_files: Vec<FileDescriptor>,
    /// What `protoc` would refuse in the file, apart from what stock tools write.
    pub faults: Vec<String>,
}

pub struct Dependency {
    pub path: String,
    pub public: bool,
}

pub fn link(file: FileDescriptorProto, source: &Source) -> Result<Linked, InvalidSchema> {
    let references =
        source.all_imports().into_iter().map(|import| (&*import.name, &*import.source)).collect();
    let mut linker = Linker { references, pool: DescriptorPool::new(), exports: HashMap::new() };
    let FileScope { imports, faults, .. } = linker.add(ROOT, file)?;
    let file = linker.pool.get_file_by_name(ROOT).expect("the file was just added");
    let exported = linker.exports[ROOT].iter().flatten();
    let mut payload_files: Vec<_> = exported
        .filter_map(|path| linker.pool.get_file_by_name(path))
        .filter(|exported| exported.messages().len() > 0)
        .collect();
    if payload_files.is_empty() || payload_files.contains(&file) {
        payload_files = vec![file.clone()];
    }
    Ok(Linked { file, imports, payload_files, faults })
}

struct Linker<'a> {
    references: IndexMap<&'a str, &'a Source>,
    pool: DescriptorPool,
    /// For each file so far, the files that importing it makes visible. It is `None` while the file
    /// is being added, which shows a circular import.
    exports: HashMap<String, Option<IndexSet<String>>>,
}

/// What is learnt of one file while it is added.
#[derive(Default)]
struct FileScope {
    imports: Vec<Dependency>,
    /// The files whose declarations this file may use.
    visible: IndexSet<String>,
    faults: Vec<String>,
}

impl Linker<'_> {
    fn add(
        &mut self,
        path: &str,
        mut file: FileDescriptorProto,
    ) -> Result<FileScope, InvalidSchema> {
        self.exports.insert(path.to_owned(), None);
        let mut file_scope = FileScope::default();
        repair::declarations(&mut file, &mut file_scope.faults);
        prepare(&mut file)?;
        let (_, public) = tree::imports(&file);
        let public: IndexSet<_> = public.into_iter().collect();
        let mut exports = IndexSet::from([path.to_owned()]);
        for path in file.dependency.drain(..).collect::<IndexSet<_>>() {
            let Some(exported) = self.import(&path)? else { continue };
            let public = public.contains(&path);
            if public {
                exports.extend(exported.iter().cloned());
            }
            file_scope.visible.extend(exported);
            file_scope.imports.push(Dependency { path, public });
        }
        let declared = names::declared_types(&file);
        self.qualify(path == ROOT, &mut file, &declared, &mut file_scope)?;
        interpret::defaults(&mut file, &declared, &self.pool, &mut file_scope.faults);
        interpret::options(&mut file, &self.pool, &mut file_scope.faults)?;
        let meta = self.pool.get_extension_by_name("confluent.field_meta");
        file_scope.visible.extend(meta.map(|meta| meta.parent_file().name().to_owned()));
        // The pool does not follow a chain of public imports, so it is given them all as direct.
        file.dependency = file_scope.visible.drain(..).collect();
        file.public_dependency.clear();
        file.weak_dependency.clear();
        file.name = Some(path.to_owned());
        // The pool panics on options whose standard types a file has redefined.
        catch_unwind(AssertUnwindSafe(|| self.pool.add_file_descriptor_proto(file)))
            .map_err(|_| InvalidSchema("the declarations contradict the standard ones".to_owned()))?
            .map_err(|error| InvalidSchema(cut(&error.to_string(), 300)))?;
        self.exports.insert(path.to_owned(), Some(exports));
        Ok(file_scope)
    }

    /// Gives each type name in full. Like Confluent, it takes the innermost type of that name,
    /// where `protoc` stops at the innermost scope that has the name's first part.
    fn qualify(
        &mut self,
        is_root: bool,
        file: &mut FileDescriptorProto,
        declared: &HashMap<String, HashSet<String>>,
        file_scope: &mut FileScope,
    ) -> Result<(), InvalidSchema> {
        let package = file.package().to_owned();
        let mut qualify = |scope: &str, name: &mut String| {
            let is_type = |name: &String| {
                declared.contains_key(name)
                    || names::declaring_file(&self.pool, name)
                        .is_some_and(|file| file_scope.visible.contains(file.name()))
            };
            let Some(found) = names::candidates(scope, name).find(is_type) else {
                *name = format!(".{}", self.find_unimported(is_root, scope, name, file_scope)?);
                return Ok(());
            };
            if let Some((first, rest)) = name.split_once('.').filter(|(first, _)| !first.is_empty())
                && let Some(nearer) = names::candidates(scope, first)
                    .take_while(|nearer| nearer.len() + rest.len() >= found.len())
                    .find(|nearer| is_type(nearer) || names::enclosing(&package).any(|own| own == nearer))
                // Kafka Connect names the built-in types without a leading dot in any package.
                && names::declaring_file(builtin::pool(), &found).is_none()
            {
                let [name, nearer, found] = [&*name, &nearer, &found].map(brief);
                file_scope
                    .faults
                    .push(format!("`{name}` is sought in `{nearer}`: write `.{found}`"));
            }
            *name = format!(".{found}");
            Ok::<_, InvalidSchema>(())
        };
        for (scope, field) in tree::fields(file) {
            let mut names = field.type_name.iter_mut().chain(&mut field.extendee);
            names.try_for_each(|name| qualify(&scope, name))?;
        }
        for method in file.service.iter_mut().flat_map(|service| &mut service.method) {
            let mut names = method.input_type.iter_mut().chain(&mut method.output_type);
            names.try_for_each(|name| qualify(&package, name))?;
        }
        Ok(())
    }

    /// Finds a type in a reference or a built-in file that is not imported, as Confluent does.
    fn find_unimported(
        &mut self,
        is_root: bool,
        scope: &str,
        name: &str,
        file_scope: &mut FileScope,
    ) -> Result<String, InvalidSchema> {
        let find = |pool: &DescriptorPool| {
            names::candidates(scope, name)
                .find_map(|name| Some((names::declaring_file(pool, &name)?, name)))
                .map(|(file, name)| (file.name().to_owned(), name))
        };
        let references = self
            .references
            .iter()
            .filter(|(_, source)| is_root && source.format() == Format::Protobuf);
        let mut paths: Vec<_> = references.map(|(path, _)| (*path).to_owned()).collect();
        paths.extend(find(builtin::pool()).map(|(path, _)| path));
        for path in paths {
            if !self.exports.contains_key(&path) {
                self.import(&path)?;
            }
        }
        let undefined = || InvalidSchema(format!("the type `{}` is not defined", brief(name)));
        let (path, found) = find(&self.pool).ok_or_else(undefined)?;
        file_scope.faults.push(format!(
            "`{}` is defined in `{}`, which is not imported",
            brief(name),
            brief(&path)
        ));
        file_scope.visible.insert(path.clone());
        file_scope.imports.push(Dependency { path, public: false });
        Ok(found)
    }

    /// The files that the import makes visible, or `None` if nothing supplies it.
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
        descriptor::read_alone(source.text()).map(Some)
    }
}

/// Imports Confluent's options, which need no `import`, and marks the written-out entries of maps.
fn prepare(file: &mut FileDescriptorProto) -> Result<(), InvalidSchema> {
    let has_meta =
        tree::option_lists(file).into_iter().flatten().any(|option| option::is_confluent(option));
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
