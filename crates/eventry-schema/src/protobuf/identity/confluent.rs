//! Reads a file as Confluent does, without the parts that it drops or misreads.

use std::{collections::HashSet, sync::LazyLock};

use base64::{Engine, engine::general_purpose::STANDARD};
use prost::Message;
use prost_reflect::{DynamicMessage, Value};
use prost_types::{
    DescriptorProto, FieldDescriptorProto, FileDescriptorProto, field_descriptor_proto::Type,
};
use regex::{Captures, Regex};

use crate::{
    InvalidSchema, SentSchema, Source,
    protobuf::{builtin, descriptor, read, tree},
};

/// The standard options that Confluent does not copy from a descriptor.
const SKIPPED_OPTIONS: [&str; 6] = [
    "deprecated_legacy_json_field_conflicts",
    "lazy",
    "message_set_wire_format",
    "php_generic_services",
    "unverified_lazy",
    "weak",
];

pub fn read(sent: &SentSchema) -> Result<FileDescriptorProto, InvalidSchema> {
    let source = &sent.source;
    let read = |text: &str| {
        read::syntax_tree(&Source::new(source.format(), text, source.imports().into()))
    };
    let Some(bytes) = descriptor::from_base64(source.text()) else {
        let mut file = read(&misread_escapes(source.text()))?;
        drop_unprinted_groups(&mut file, sent.normalize);
        let weak = weak_imports(&file);
        return Ok(without_imports(file, &weak));
    };
    let mut message = descriptor::decode(&bytes, builtin::pool())?;
    let weak = weak_imports(&message.transcode_to().unwrap_or_default());
    strip(&mut message);
    Ok(without_imports(read(&STANDARD.encode(message.encode_to_vec()))?, &weak))
}

/// Drops custom options but Confluent's own, and turns each group into a message field.
fn strip(declaration: &mut DynamicMessage) {
    for (field, value) in declaration.fields_mut() {
        match (field.name(), value) {
            ("options", Value::Message(options)) => {
                options.take_unknown_fields().for_each(drop);
                SKIPPED_OPTIONS.iter().for_each(|name| options.clear_field_by_name(name));
            }
            ("type", Value::EnumNumber(kind)) if *kind == Type::Group as i32 => {
                *kind = Type::Message as i32;
            }
            (_, Value::List(items)) => {
                items.iter_mut().filter_map(Value::as_message_mut).for_each(strip);
            }
            _ => {}
        }
    }
}

/// Confluent drops the groups of an `extend`. When it normalizes, it also drops a oneof that has
/// nothing but groups.
fn drop_unprinted_groups(file: &mut FileDescriptorProto, normalize: bool) {
    drop_groups(&mut file.extension, &mut file.message_type, |_| true);
    tree::each_message(&mut file.message_type, &mut |message| {
        drop_groups(&mut message.extension, &mut message.nested_type, |_| true);
        if normalize {
            let plain = message.field.iter().filter(|field| field.r#type() != Type::Group);
            let kept: HashSet<_> = plain.filter_map(|field| field.oneof_index).collect();
            drop_groups(&mut message.field, &mut message.nested_type, |group| {
                group.oneof_index.is_some_and(|oneof| !kept.contains(&oneof))
            });
        }
    });
}

/// Drops the chosen groups from a scope's fields, and their bodies from its messages.
fn drop_groups(
    fields: &mut Vec<FieldDescriptorProto>,
    messages: &mut Vec<DescriptorProto>,
    is_chosen: impl Fn(&FieldDescriptorProto) -> bool,
) {
    let groups = fields.extract_if(.., |field| field.r#type() == Type::Group && is_chosen(field));
    let bodies: HashSet<_> = groups.filter_map(|group| group.type_name).collect();
    messages.retain(|message| !bodies.contains(message.name()));
}

/// Confluent takes an escaped byte for the character with that number, and the start of a Unicode
/// escape for the letter `u`.
fn misread_escapes(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\(?:[xX]([89a-fA-F][0-9a-fA-F])|([23][0-7]{2})|([uU])|\\)")
            .expect("the pattern is valid")
    });
    let replace = |escape: &Captures<'_>| {
        let byte = |group, radix| u8::from_str_radix(escape.get(group)?.as_str(), radix).ok();
        let byte = byte(1, 16).or_else(|| byte(2, 8));
        let kept = || escape.get(3).map_or(&escape[0], |letter| letter.as_str()).to_owned();
        byte.map_or_else(kept, |byte| char::from(byte).to_string())
    };
    ESCAPE.replace_all(text, replace).into_owned()
}

fn weak_imports(file: &FileDescriptorProto) -> Vec<String> {
    let path = |position: &i32| file.dependency.get(*position as usize).cloned();
    file.weak_dependency.iter().filter_map(path).collect()
}

fn without_imports(file: FileDescriptorProto, dropped: &[String]) -> FileDescriptorProto {
    let dropped: HashSet<_> = dropped.iter().collect();
    let (mut plain, public) = tree::imports(&file);
    plain.retain(|path| !dropped.contains(path));
    FileDescriptorProto {
        public_dependency: (0..).take(public.len()).collect(),
        weak_dependency: Vec::new(),
        dependency: [public, plain].concat(),
        ..file
    }
}
