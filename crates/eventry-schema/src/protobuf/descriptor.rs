//! Reads a base64 descriptor into the syntax tree.

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, Kind, MessageDescriptor, ReflectMessage, Value,
};
use prost_types::{
    FileDescriptorProto, field_descriptor_proto::Type, uninterpreted_option::NamePart,
};

use super::{
    builtin, literal,
    option::{self, Constant, Setting},
    parse, print, tree,
};
use crate::{InvalidSchema, wording::brief};

const FILE: &str = "google.protobuf.FileDescriptorProto";
const UNINTERPRETED: &str = "uninterpreted_option";

/// The options that Confluent prints first. The rest follow in the order of their numbers.
const LEADING_OPTIONS: [&str; 8] = [
    "java_package",
    "java_outer_classname",
    "java_multiple_files",
    "java_generate_equals_and_hash",
    "java_string_check_utf8",
    "ctype",
    "packed",
    "jstype",
];

/// The bytes of a base64 descriptor. It is `None` for `.proto` text, in which no declaration is
/// valid base64.
pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(text.trim()).ok().filter(|bytes| !bytes.is_empty())
}

/// Reads text or a descriptor without its imports, so a descriptor loses its custom options.
pub fn read_alone(schema: &str) -> Result<FileDescriptorProto, InvalidSchema> {
    match from_base64(schema) {
        Some(bytes) => DescriptorReader::default().read(&bytes, builtin::pool()),
        None => parse::file(schema),
    }
}

pub fn decode(bytes: &[u8], pool: &DescriptorPool) -> Result<DynamicMessage, InvalidSchema> {
    let standard = || FileDescriptorProto::default().descriptor();
    let layout: MessageDescriptor = pool.get_message_by_name(FILE).unwrap_or_else(standard);
    DynamicMessage::decode(layout, bytes).map_err(corrupt)
}

fn corrupt(reason: impl std::fmt::Display) -> InvalidSchema {
    InvalidSchema(format!("neither `.proto` text nor a valid descriptor: {}", brief(reason)))
}

#[derive(Default)]
pub struct DescriptorReader {
    /// Whether the pool lacked the declaration of an option, which is then left out.
    pub met_unknown_option: bool,
}

impl DescriptorReader {
    pub fn read(
        &mut self,
        bytes: &[u8],
        pool: &DescriptorPool,
    ) -> Result<FileDescriptorProto, InvalidSchema> {
        let mut message = decode(bytes, pool)?;
        message.clear_field_by_name("name");
        message.clear_field_by_name("source_code_info");
        self.declaration(&mut message)?;
        let mut file: FileDescriptorProto = message.transcode_to().map_err(corrupt)?;
        file.syntax.take_if(|syntax| syntax.is_empty());
        file.package.take_if(|package| package.is_empty());
        if !matches!(file.syntax(), "" | "proto2" | "proto3") {
            return Err(parse::unsupported(&format!("syntax `{}`", brief(file.syntax()))));
        }
        for (_, field) in tree::fields(&mut file) {
            // Compilers fill in `json_name` for every field, and Java's parser takes no group with
            // options.
            let is_redundant = field.r#type() == Type::Group
                && field.json_name() == tree::camel_case(field.name());
            field.json_name.take_if(|_| is_redundant);
        }
        // Printing and parsing it again holds a descriptor to the grammar and the limits of a text.
        parse::file(&print::file(&file)?)
    }

    /// Checks the names that are printed bare, and makes every option uninterpreted.
    fn declaration(&mut self, declaration: &mut DynamicMessage) -> Result<(), InvalidSchema> {
        let mut blank = Vec::new();
        for (field, value) in declaration.fields_mut() {
            match (field.name(), value) {
                ("options", Value::Message(options)) => self.options(options)?,
                ("type_name" | "extendee", Value::String(name)) if name.is_empty() => {
                    blank.push(field)
                }
                (
                    "name" | "package" | "type_name" | "extendee" | "input_type" | "output_type",
                    Value::String(name),
                ) if !name.is_empty() && !literal::is_word(name) => {
                    return Err(corrupt(format!("{} is not a name", literal::quoted(name))));
                }
                (_, Value::List(items)) => {
                    let mut inner = items.iter_mut().filter_map(Value::as_message_mut);
                    inner.try_for_each(|inner| self.declaration(inner))?;
                }
                _ => {}
            }
        }
        blank.iter().for_each(|field| declaration.clear_field(field));
        Ok(())
    }

    fn options(&mut self, options: &mut DynamicMessage) -> Result<(), InvalidSchema> {
        self.met_unknown_option |= options.unknown_fields().next().is_some();
        options.clear_field_by_name(UNINTERPRETED);
        let mut settings = prost_types::OneofOptions::default();
        for (name, mut value) in constants(options) {
            if name.name_part.starts_with("confluent.")
                && let Constant::Message(meta) = &mut value
            {
                if meta.is_empty() {
                    continue;
                }
                order_params(meta);
            }
            if let ("edition_defaults", Constant::List(defaults)) = (&*name.name_part, &mut value) {
                defaults.iter_mut().for_each(put_edition_first);
            }
            let stored = |value| Setting { name: vec![name.clone()], value }.stored();
            settings.uninterpreted_option.extend(value.into_items().into_iter().map(stored));
        }
        settings.uninterpreted_option.sort_by_key(|option| {
            let leading = LEADING_OPTIONS.iter().position(|name| *name == option.name[0].name_part);
            let leading = leading.filter(|_| option::is_standard(option));
            (
                leading.unwrap_or(usize::MAX),
                !option::is_standard(option),
                !option::is_confluent(option),
            )
        });
        // Every kind of options has its uninterpreted ones under the same number.
        options.clear();
        options.transcode_from(&settings).map_err(corrupt)
    }
}

/// Confluent prints an edition before its default, though it has the higher number.
fn put_edition_first(default: &mut Constant) {
    if let Constant::Message(parts) = default {
        parts.sort_by_key(|(name, _)| name != "edition");
    }
}

/// Confluent prints the value of a decimal's precision and scale before the key.
fn order_params(meta: &mut [(String, Constant)]) {
    let Some((_, Constant::List(params))) = meta.iter_mut().find(|(name, _)| name == "params")
    else {
        return;
    };
    for param in params {
        if let Constant::Message(parts) = param
            && let [(_, Constant::Scalar(key)), _] = &parts[..]
            && matches!(key.as_str(), "\"precision\"" | "\"scale\"")
        {
            parts.reverse();
        }
    }
}

fn constants(message: &DynamicMessage) -> Vec<(NamePart, Constant)> {
    let part = |name: &str, is_extension| NamePart { name_part: name.to_owned(), is_extension };
    let fields = message
        .fields()
        .map(|(field, value)| (part(field.name(), false), constant(value, &field.kind())));
    let extensions = message.extensions().map(|(extension, value)| {
        (part(extension.full_name(), true), constant(value, &extension.kind()))
    });
    fields.chain(extensions).collect()
}

fn constant(value: &Value, kind: &Kind) -> Constant {
    Constant::Scalar(match value {
        Value::Bool(flag) => flag.to_string(),
        Value::I32(number) => number.to_string(),
        Value::I64(number) => number.to_string(),
        Value::U32(number) => number.to_string(),
        Value::U64(number) => number.to_string(),
        Value::F32(number) => format!("{number:?}").to_ascii_lowercase(),
        Value::F64(number) => format!("{number:?}").to_ascii_lowercase(),
        Value::String(text) => literal::quoted(text),
        Value::Bytes(bytes) => literal::quoted(bytes),
        Value::EnumNumber(number) => {
            match kind.as_enum().and_then(|declared| declared.get_value(*number)) {
                Some(value) => value.name().to_owned(),
                None => number.to_string(),
            }
        }
        Value::List(items) => {
            return Constant::List(items.iter().map(|item| constant(item, kind)).collect());
        }
        Value::Message(message) => {
            let fields = constants(message).into_iter();
            let named = |(part, value)| (option::spelled(&part, ['[', ']']), value);
            return Constant::Message(fields.map(named).collect());
        }
        Value::Map(map) => {
            let kind =
                kind.as_message().map_or(Kind::Bytes, |entry| entry.map_entry_value_field().kind());
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            let entries = entries.into_iter().map(|(key, value)| {
                let parts = [("key", &key.clone().into()), ("value", value)];
                Constant::Message(
                    parts.map(|(name, part)| (name.to_owned(), constant(part, &kind))).into(),
                )
            });
            return Constant::List(entries.collect());
        }
    })
}
