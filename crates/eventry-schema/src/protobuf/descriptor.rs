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
    print, text, tree,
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

/// None for `.proto` text, no declaration of which is valid base64.
pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(text.trim()).ok().filter(|it| !it.is_empty())
}

/// Reads text or a descriptor without its imports, so a descriptor loses its custom options.
pub fn read_alone(schema: &str) -> Result<FileDescriptorProto, InvalidSchema> {
    match from_base64(schema) {
        Some(bytes) => Reader::default().read(&bytes, builtin::pool()),
        None => text::read(schema),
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
pub struct Reader {
    /// Whether the pool lacked the declaration of an option, which is then left out.
    pub met_unknown_option: bool,
}

impl Reader {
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
        file.syntax.take_if(|it| it.is_empty());
        file.package.take_if(|it| it.is_empty());
        if !matches!(file.syntax(), "" | "proto2" | "proto3") {
            return Err(text::unsupported(&format!("syntax `{}`", brief(file.syntax()))));
        }
        for (_, field) in tree::fields(&mut file) {
            // Compilers fill it in for every field, and Java's parser takes no group with options.
            let is_idle = field.r#type() == Type::Group
                && field.json_name() == tree::camel_case(field.name());
            field.json_name.take_if(|_| is_idle);
        }
        // The way through text holds a descriptor to the same grammar and limits.
        text::read(&print::file(&file)?)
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
                    inner.try_for_each(|it| self.declaration(it))?;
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
    let fields =
        message.fields().map(|(it, value)| (part(it.name(), false), constant(value, &it.kind())));
    let extensions = message
        .extensions()
        .map(|(it, value)| (part(it.full_name(), true), constant(value, &it.kind())));
    fields.chain(extensions).collect()
}

fn constant(value: &Value, kind: &Kind) -> Constant {
    Constant::Scalar(match value {
        Value::Bool(it) => it.to_string(),
        Value::I32(it) => it.to_string(),
        Value::I64(it) => it.to_string(),
        Value::U32(it) => it.to_string(),
        Value::U64(it) => it.to_string(),
        Value::F32(it) => format!("{it:?}").to_ascii_lowercase(),
        Value::F64(it) => format!("{it:?}").to_ascii_lowercase(),
        Value::String(it) => literal::quoted(it),
        Value::Bytes(it) => literal::quoted(it),
        Value::EnumNumber(number) => match kind.as_enum().and_then(|it| it.get_value(*number)) {
            Some(value) => value.name().to_owned(),
            None => number.to_string(),
        },
        Value::List(items) => {
            return Constant::List(items.iter().map(|it| constant(it, kind)).collect());
        }
        Value::Message(message) => {
            let fields = constants(message).into_iter();
            let named = |(part, value)| (option::spelled(&part, ['[', ']']), value);
            return Constant::Message(fields.map(named).collect());
        }
        Value::Map(map) => {
            let kind =
                kind.as_message().map_or(Kind::Bytes, |it| it.map_entry_value_field().kind());
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            let entries = entries.into_iter().map(|(key, value)| {
                let parts = [("key", &key.clone().into()), ("value", value)];
                Constant::Message(
                    parts.map(|(name, it)| (name.to_owned(), constant(it, &kind))).into(),
                )
            });
            return Constant::List(entries.collect());
        }
    })
}
