//! Gives a file one spelling, whether it came as text or as a descriptor.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use prost_reflect::FileDescriptor;
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    UninterpretedOption,
    field_descriptor_proto::{Label, Type},
    uninterpreted_option::NamePart,
};

use super::{
    option::{self, Constant, Setting},
    tree::{self, options_of},
};
use crate::schema::InvalidSchema;

pub fn normalize(
    file: &mut FileDescriptorProto,
    linked: &FileDescriptor,
) -> Result<(), InvalidSchema> {
    let resolved = linked.file_descriptor_proto();
    file.syntax.take_if(|it| it == "proto2");
    sort_imports(file);
    tree::drop_default_json_names(file);
    fields(&mut file.extension, &resolved.extension);
    messages(&mut file.message_type, &resolved.message_type, &scope_of(resolved));
    file.enum_type.iter_mut().for_each(enumeration);
    for (service, resolved) in file.service.iter_mut().zip(&resolved.service) {
        for (method, resolved) in service.method.iter_mut().zip(&resolved.method) {
            method.input_type.clone_from(&resolved.input_type);
            method.output_type.clone_from(&resolved.output_type);
        }
    }
    tree::option_lists(file).into_iter().try_for_each(|list| options(list, linked))
}

fn scope_of(file: &FileDescriptorProto) -> String {
    file.package.as_ref().map(|it| format!(".{it}")).unwrap_or_default()
}

fn sort_imports(file: &mut FileDescriptorProto) {
    let (plain, public) = tree::imports(file);
    let public = BTreeSet::from_iter(public);
    let all: BTreeSet<_> = plain.into_iter().chain(public.iter().cloned()).collect();
    let positions = (0..).zip(&all).filter(|(_, path)| public.contains(*path));
    file.public_dependency = positions.map(|(at, _)| at).collect();
    file.dependency = all.into_iter().collect();
}

fn messages(declared: &mut [DescriptorProto], resolved: &[DescriptorProto], scope: &str) {
    for (message, resolved) in declared.iter_mut().zip(resolved) {
        let name = format!("{scope}.{}", message.name());
        fields(&mut message.field, &resolved.field);
        fields(&mut message.extension, &resolved.extension);
        messages(&mut message.nested_type, &resolved.nested_type, &name);
        message.enum_type.iter_mut().for_each(enumeration);
        message.reserved_range.sort_by_key(|it| it.start);
        message.reserved_name.sort();
        message.extension_range.sort_by_key(|it| it.start);
        sort_oneofs(message);
        fold_maps(message, &name);
    }
}

fn fields(declared: &mut [FieldDescriptorProto], resolved: &[FieldDescriptorProto]) {
    for (field, resolved) in declared.iter_mut().zip(resolved) {
        field.type_name.clone_from(&resolved.type_name);
        field.extendee.clone_from(&resolved.extendee);
    }
    declared.sort_by(|a, b| (&a.extendee, a.number).cmp(&(&b.extendee, b.number)));
}

/// By their lowest field number. The fields are already in order.
fn sort_oneofs(message: &mut DescriptorProto) {
    let unsorted = std::mem::take(&mut message.oneof_decl);
    let mut moved = HashMap::new();
    for index in message.field.iter_mut().filter_map(|it| it.oneof_index.as_mut()) {
        *index = *moved.entry(*index).or_insert_with_key(|&from| {
            message.oneof_decl.push(unsorted[from as usize].clone());
            message.oneof_decl.len() as i32 - 1
        });
    }
}

/// Turns each written-out entry message back into the `map<K, V>` that generates it.
fn fold_maps(message: &mut DescriptorProto, full_name: &str) {
    let mut entries: HashMap<_, _> = (message.nested_type.iter_mut())
        .filter(|it| options_of!(it).iter().any(option::marks_map_entry))
        .map(|it| (format!("{full_name}.{}", it.name()), it))
        .collect();
    for field in &mut message.field {
        if field.label() == Label::Repeated
            && field.r#type() != Type::Group
            && tree::simple_type_name(field) == tree::entry_name(field.name())
            && let Some(entry) = entries.remove(field.type_name())
        {
            tree::interpret_map_entry(entry);
            field.set_type(Type::Message);
        }
    }
}

fn enumeration(declared: &mut EnumDescriptorProto) {
    // Zero stays first, where proto3 wants it, even among negative numbers.
    let leads_with_zero = declared.value.first().is_some_and(|it| it.number() == 0);
    declared.value.sort_by_key(|it| (leads_with_zero && it.number() != 0, it.number()));
    declared.reserved_range.sort_by_key(|it| it.start);
    declared.reserved_name.sort();
}

/// Sorts them by name, and gathers `(a).b = 1, (a).c = 2` into `(a) = { b: 1, c: 2 }`.
fn options(
    list: &mut Vec<UninterpretedOption>,
    file: &FileDescriptor,
) -> Result<(), InvalidSchema> {
    let mut by_name = BTreeMap::<_, Vec<Constant>>::new();
    for option in list.drain(..) {
        let Setting { name, value } = Setting::read(&option)?;
        let Some((head, path)) = name.split_first() else { continue };
        let values = by_name.entry((qualified(head, file), head.is_extension)).or_default();
        if path.is_empty() {
            values.push(value);
            continue;
        }
        if !matches!(values.last(), Some(Constant::Message(_))) {
            values.push(Constant::Message(Vec::new()));
        }
        if let Some(message) = values.last_mut() {
            insert(message, path, value);
        }
    }
    for ((name_part, is_extension), values) in by_name {
        let name = vec![NamePart { name_part, is_extension }];
        let stored = |it: Constant| Setting { name: name.clone(), value: it.canonical() }.stored();
        list.extend(values.into_iter().map(stored));
    }
    Ok(())
}

fn insert(message: &mut Constant, path: &[NamePart], value: Constant) {
    let (Constant::Message(fields), [head, rest @ ..]) = (message, path) else { return };
    let name = option::spelled(head, ['[', ']']).replace("[.", "[");
    if rest.is_empty() {
        return fields.push((name, value));
    }
    let is_inner =
        |(key, it): &(String, Constant)| *key == name && matches!(it, Constant::Message(_));
    let at = fields.iter().rposition(is_inner).unwrap_or_else(|| {
        fields.push((name, Constant::Message(Vec::new())));
        fields.len() - 1
    });
    insert(&mut fields[at].1, rest, value);
}

/// The full name of a custom option, if the file or an import declares it.
fn qualified(part: &NamePart, file: &FileDescriptor) -> String {
    let name = part.name_part.trim_start_matches('.');
    let is_declared = |name: &str| file.parent_pool().get_extension_by_name(name).is_some();
    if !part.is_extension || is_declared(name) {
        return name.to_owned();
    }
    let outer = |scope: &&'_ str| scope.rfind('.');
    let scopes = std::iter::successors(Some(file.package_name()), |it| Some(&it[..outer(it)?]));
    let mut candidates = scopes.map(|scope| format!("{scope}.{name}"));
    candidates.find(|it| is_declared(it)).unwrap_or_else(|| name.to_owned())
}
