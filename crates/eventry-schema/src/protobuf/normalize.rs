//! Gives a file Confluent's normal form, wherever that is valid and loses nothing.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use prost_reflect::FileDescriptor;
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    field_descriptor_proto::{Label, Type},
};

use super::{
    layout::Layout,
    literal, names,
    normalize_options::normalize_options,
    option,
    tree::{self, options_of},
};
use crate::InvalidSchema;

pub fn normalize(
    file: &mut FileDescriptorProto,
    linked: &FileDescriptor,
) -> Result<(), InvalidSchema> {
    let (resolved, pool) = (linked.file_descriptor_proto(), linked.parent_pool());
    Layout::normalized().store_in(file);
    file.syntax.take_if(|syntax| syntax == "proto2");
    sort_imports(file);
    extensions(&mut file.extension, &resolved.extension);
    messages(&mut file.message_type, &resolved.message_type);
    fold_maps(file);
    let proto3 = file.syntax() == "proto3";
    file.enum_type.iter_mut().for_each(|declared| enumeration(declared, proto3));
    tree::each_message(&mut file.message_type, &mut |message| {
        message.enum_type.iter_mut().for_each(|declared| enumeration(declared, proto3));
    });
    for (service, resolved) in file.service.iter_mut().zip(&resolved.service) {
        for (method, resolved) in service.method.iter_mut().zip(&resolved.method) {
            method.input_type.clone_from(&resolved.input_type);
            method.output_type.clone_from(&resolved.output_type);
        }
    }
    for site in tree::option_sites(file) {
        *site.options = normalize_options(site.options, &site.scope, pool)?;
    }
    names::anchor_options(file, pool);
    Ok(())
}

fn sort_imports(file: &mut FileDescriptorProto) {
    let (plain, public) = tree::imports(file);
    let public = BTreeSet::from_iter(public);
    let all: BTreeSet<_> = plain.into_iter().chain(public.iter().cloned()).collect();
    let positions = (0..).zip(&all).filter(|(_, path)| public.contains(*path));
    file.public_dependency = positions.map(|(at, _)| at).collect();
    file.dependency = all.into_iter().collect();
}

fn messages(declared: &mut [DescriptorProto], resolved: &[DescriptorProto]) {
    for (message, resolved) in declared.iter_mut().zip(resolved) {
        fields(&mut message.field, &resolved.field);
        message.field.sort_by_key(|field| field.number);
        extensions(&mut message.extension, &resolved.extension);
        messages(&mut message.nested_type, &resolved.nested_type);
        message.reserved_range.sort_by_key(|range| range.start);
        message.reserved_name.sort();
        message.extension_range.sort_by_key(|range| range.start);
        sort_oneofs(message);
    }
}

fn fields(declared: &mut [FieldDescriptorProto], resolved: &[FieldDescriptorProto]) {
    for (field, resolved) in declared.iter_mut().zip(resolved) {
        field.type_name.clone_from(&resolved.type_name);
        field.extendee.clone_from(&resolved.extendee);
        if !matches!(field.r#type(), Type::String | Type::Bytes)
            && let Some(number) = literal::number(field.default_value())
        {
            field.default_value = Some(number);
        }
    }
}

/// Sorts extensions by number under each extended message. The messages keep the order in which
/// they are first named.
fn extensions(declared: &mut [FieldDescriptorProto], resolved: &[FieldDescriptorProto]) {
    fields(declared, resolved);
    // A group is printed apart from the other extensions, so it has no say in their order.
    let plain = resolved.iter().filter(|field| field.r#type() != Type::Group);
    let extendees: IndexSet<_> = plain.map(FieldDescriptorProto::extendee).collect();
    declared.sort_by_key(|field| (extendees.get_index_of(field.extendee()), field.number));
}

/// Sorts oneofs by their lowest field number. The fields must already be in order.
fn sort_oneofs(message: &mut DescriptorProto) {
    let unsorted = std::mem::take(&mut message.oneof_decl);
    let mut moved = HashMap::new();
    for index in message.field.iter_mut().filter_map(|field| field.oneof_index.as_mut()) {
        *index = *moved.entry(*index).or_insert_with_key(|&from| {
            message.oneof_decl.push(unsorted[from as usize].clone());
            message.oneof_decl.len() as i32 - 1
        });
    }
}

/// Turns each written-out entry message back into the `map<K, V>` that generates it. `protoc` names
/// it `LabelsEntry`, and Confluent's dynamic messages `labelsEntry`.
fn fold_maps(file: &mut FileDescriptorProto) {
    let mut uses = HashMap::<String, usize>::new();
    for name in tree::fields(file).into_iter().filter_map(|(_, field)| field.type_name.clone()) {
        *uses.entry(name).or_default() += 1;
    }
    let scope = file.package.as_ref().map(|package| format!(".{package}")).unwrap_or_default();
    let mut pending = vec![(scope, &mut file.message_type)];
    while let Some((scope, messages)) = pending.pop() {
        for message in messages {
            let name = format!("{scope}.{}", message.name());
            fold_entries(message, &name, &uses);
            pending.push((name, &mut message.nested_type));
        }
    }
}

fn fold_entries(message: &mut DescriptorProto, full_name: &str, uses: &HashMap<String, usize>) {
    let mut taken: HashSet<_> =
        message.nested_type.iter().map(|inner| inner.name().to_owned()).collect();
    let mut entries: HashMap<_, _> = (message.nested_type.iter_mut())
        .filter(|inner| options_of!(inner).iter().any(option::marks_map_entry))
        .map(|entry| (format!("{full_name}.{}", entry.name()), entry))
        .collect();
    for field in &mut message.field {
        let name = tree::entry_name(field.name());
        if field.label() == Label::Repeated
            && field.r#type() != Type::Group
            && uses.get(field.type_name()) == Some(&1)
            && let Some(entry) = entries.remove(field.type_name())
            && (entry.name() == name || taken.insert(name))
        {
            tree::interpret_map_entry(entry);
            field.set_type(Type::Message);
        }
    }
}

fn enumeration(declared: &mut EnumDescriptorProto, proto3: bool) {
    // Zero comes first in proto3, even among negative numbers.
    declared.value.sort_by_cached_key(|value| {
        (proto3 && value.number() != 0, value.number, value.name.clone())
    });
    declared.reserved_range.sort_by_key(|range| range.start);
    declared.reserved_name.sort();
}
