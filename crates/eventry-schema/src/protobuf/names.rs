//! Finds what a name refers to.

use std::collections::{HashMap, HashSet};

use prost_reflect::{DescriptorPool, ExtensionDescriptor, FileDescriptor};
use prost_types::{EnumDescriptorProto, FileDescriptorProto};

use super::{
    option,
    tree::{self, full_name},
};

/// The scope and each scope around it, without the root.
pub fn enclosing(scope: &str) -> impl Iterator<Item = &str> {
    let outer = scope.rmatch_indices('.').map(|(at, _)| &scope[..at]);
    [scope].into_iter().filter(|scope| !scope.is_empty()).chain(outer)
}

/// The full names that a name may stand for in a scope, the innermost first.
pub fn candidates(scope: &str, name: &str) -> impl Iterator<Item = String> {
    let (scope, name) = name.strip_prefix('.').map_or((scope, name), |name| ("", name));
    enclosing(scope).chain([""]).map(move |scope| full_name(scope, name))
}

pub fn extension(pool: &DescriptorPool, scope: &str, name: &str) -> Option<ExtensionDescriptor> {
    candidates(scope, name).find_map(|name| pool.get_extension_by_name(&name))
}

/// The file that declares a message or an enum.
pub fn declaring_file(pool: &DescriptorPool, name: &str) -> Option<FileDescriptor> {
    let message = pool.get_message_by_name(name).map(|message| message.parent_file());
    message.or_else(|| Some(pool.get_enum_by_name(name)?.parent_file()))
}

/// The types of a file by their full names, each with the names of its values if it is an enum.
pub fn declared_types(file: &FileDescriptorProto) -> HashMap<String, HashSet<String>> {
    let values = |declared: &EnumDescriptorProto| -> HashSet<_> {
        declared.value.iter().map(|value| value.name().to_owned()).collect()
    };
    let mut types = HashMap::new();
    let mut pending = vec![(file.package().to_owned(), &file.message_type, &file.enum_type)];
    while let Some((scope, messages, enums)) = pending.pop() {
        types.extend(
            enums.iter().map(|declared| (full_name(&scope, declared.name()), values(declared))),
        );
        for message in messages {
            let name = full_name(&scope, message.name());
            types.insert(name.clone(), HashSet::new());
            pending.push((name, &message.nested_type, &message.enum_type));
        }
    }
    types
}

/// Puts a dot before the full name of each custom option that `protoc` would seek in a nearer
/// scope, as it would `(acme.unit)` in the package `com.acme`. Confluent's own options keep the one
/// spelling that its clients look for.
pub fn anchor_options(file: &mut FileDescriptorProto, pool: &DescriptorPool) {
    let packages = pool.file_descriptor_protos().flat_map(|file| enclosing(file.package()));
    let packages: HashSet<_> = packages.collect();
    let is_hidden = |scope: &str, name: &str| {
        let first = name.split('.').next().unwrap_or(name);
        enclosing(scope).any(|scope| {
            let nearer = full_name(scope, first);
            let is_field = || {
                let message = pool.get_message_by_name(scope);
                message.is_some_and(|message| message.get_field_by_name(first).is_some())
                    || pool.get_extension_by_name(&nearer).is_some()
            };
            packages.contains(&*nearer)
                || declaring_file(pool, &nearer).is_some()
                || first == name && is_field()
        })
    };
    for site in tree::option_sites(file) {
        for option in site.options.iter_mut().filter(|option| !option::is_confluent(option)) {
            if let [head] = &mut option.name[..]
                && head.is_extension
                && pool.get_extension_by_name(&head.name_part).is_some()
                && is_hidden(&site.scope, &head.name_part)
            {
                head.name_part.insert(0, '.');
            }
        }
    }
}
