//! Base64 descriptors, in and out.

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT},
};
use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, Kind, MessageDescriptor, ReflectMessage, Value,
};
use prost_types::{FileDescriptorProto, uninterpreted_option::NamePart};

use super::{
    builtin,
    link::{self, Linked},
    literal,
    option::{Constant, Setting},
    print, text, tree,
};
use crate::schema::{InvalidSchema, Source, wording::brief};

const FILE: &str = "google.protobuf.FileDescriptorProto";
const UNINTERPRETED: &str = "uninterpreted_option";

/// None for `.proto` text, no declaration of which is valid base64.
pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(text.trim()).ok().filter(|it| !it.is_empty())
}

pub fn read(bytes: &[u8], source: &Source) -> Result<FileDescriptorProto, InvalidSchema> {
    let mut reader = Reader::default();
    let file = reader.read(bytes, builtin::pool())?;
    if !reader.met_unknown_option {
        return Ok(file);
    }
    // Only the file itself and its imports can say what a custom option's bytes mean.
    reader.read(bytes, link::link(file, source)?.file.parent_pool())
}

/// Reads an import, whose custom options matter to nobody.
pub fn read_import(bytes: &[u8]) -> Result<FileDescriptorProto, InvalidSchema> {
    Reader::default().read(bytes, builtin::pool())
}

pub fn to_base64(linked: &Linked) -> Result<String, InvalidSchema> {
    // Unlike the generated type, a dynamic message keeps the bytes of Confluent's options.
    let mut file = decode(&linked.file.encode_to_vec(), builtin::pool())?;
    let paths = linked.imports.iter().map(|it| Value::String(it.path.clone()));
    let public =
        (0..).zip(&linked.imports).filter(|(_, it)| it.public).map(|(at, _)| Value::I32(at));
    file.set_field_by_name("name", Value::String("default".to_owned()));
    file.set_field_by_name("dependency", Value::List(paths.collect()));
    file.set_field_by_name("public_dependency", Value::List(public.collect()));
    Ok(STANDARD.encode(file.encode_to_vec()))
}

fn decode(bytes: &[u8], pool: &DescriptorPool) -> Result<DynamicMessage, InvalidSchema> {
    let standard = || FileDescriptorProto::default().descriptor();
    let layout: MessageDescriptor = pool.get_message_by_name(FILE).unwrap_or_else(standard);
    DynamicMessage::decode(layout, bytes).map_err(corrupt)
}

fn corrupt(reason: impl std::fmt::Display) -> InvalidSchema {
    InvalidSchema(format!("neither `.proto` text nor a valid descriptor: {}", brief(reason)))
}

#[derive(Default)]
struct Reader {
    met_unknown_option: bool,
}

impl Reader {
    fn read(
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
        tree::drop_default_json_names(&mut file);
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
        for (name, value) in constants(options) {
            let values = if let Constant::List(items) = value { items } else { vec![value] };
            let stored = |value| Setting { name: vec![name.clone()], value }.stored();
            settings.uninterpreted_option.extend(values.into_iter().map(stored));
        }
        // Every kind of options has its uninterpreted ones under the same number.
        options.clear();
        options.transcode_from(&settings).map_err(corrupt)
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
        Value::F64(it) => literal::float(*it),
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
            let named = |(part, value)| (super::option::spelled(&part, ['[', ']']), value);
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
