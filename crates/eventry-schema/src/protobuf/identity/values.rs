//! The values of options and defaults, apart from how they are spelled.

use std::collections::BTreeMap;

use prost_reflect::{DynamicMessage, Kind, MessageDescriptor};
use prost_types::{FieldDescriptorProto, UninterpretedOption, field_descriptor_proto::Type};

use super::{declarations::Digester, normalizer::Normalizer};
use crate::{
    InvalidSchema,
    protobuf::{
        literal, names,
        option::{self, Constant, Setting},
    },
};

/// The standard options that `protoc` keeps out of a descriptor.
const SOURCE_ONLY_OPTIONS: [&str; 2] = ["declaration", "verification"];

/// The number of `RETENTION_SOURCE` in `descriptor.proto`.
const RETENTION_SOURCE: i32 = 2;

/// The values of each field that is set, by its name. An extension's name is in brackets.
pub type Fields = BTreeMap<String, Vec<Value>>;

#[derive(Debug, Hash)]
pub enum Value {
    /// A number or an identifier.
    Word(String),
    Bytes(Vec<u8>),
    Message(Fields),
}

/// A field of an option's value, with as much as its declaration tells. It may have no declaration.
#[derive(Default)]
struct OptionField {
    name: String,
    kind: Option<Kind>,
    is_singular: bool,
    is_map: bool,
    /// Whether a descriptor leaves the field out where it is zero.
    omits_zero: bool,
    /// Whether `protoc` keeps the field out of a descriptor.
    is_source_only: bool,
}

impl Digester<'_> {
    pub fn options(
        &self,
        options: &[UninterpretedOption],
        scope: &str,
    ) -> Result<Fields, InvalidSchema> {
        let mut fields = Fields::new();
        for option in options.iter().filter(|option| !option::marks_map_entry(option)) {
            let Setting { name, value } = Setting::read(option)?;
            let path = Vec::from_iter(name.iter().map(|part| option::spelled(part, ['[', ']'])));
            self.set(&mut fields, None, &path, value, scope);
        }
        if self.as_descriptor {
            fields.retain(|name, values| {
                !SOURCE_ONLY_OPTIONS.contains(&name.as_str()) && !is_empty_meta(name, values)
            });
        }
        Ok(fields)
    }

    pub fn default(&self, field: &FieldDescriptorProto) -> Option<Value> {
        let written = field.default_value.as_deref()?;
        Some(match field.r#type.map(|_| field.r#type()) {
            Some(Type::String) => Value::Bytes(written.into()),
            Some(Type::Bytes) => Value::Bytes(literal::unescaped(written)),
            Some(Type::Float) => self.scalar(written, Some(&Kind::Float)),
            Some(Type::Double) => self.scalar(written, Some(&Kind::Double)),
            _ => self.scalar(written, None),
        })
    }

    /// Sets the field at a path. `(a).b = 1, (a).c = 2` comes to the same as `(a) = {b: 1, c: 2}`,
    /// and a list to the same as its items set one by one.
    fn set(
        &self,
        fields: &mut Fields,
        parent: Option<&MessageDescriptor>,
        path: &[String],
        value: Constant,
        scope: &str,
    ) {
        let [name, rest @ ..] = path else { return };
        let target = self.target(parent, name, scope);
        if self.as_descriptor && target.is_source_only {
            return;
        }
        let layout = target.kind.as_ref().and_then(Kind::as_message);
        let values = fields.entry(target.name.clone()).or_default();
        let items = if rest.is_empty() { value.into_items() } else { vec![value] };
        for item in items {
            match item {
                item if !rest.is_empty() => {
                    self.set(open_message(values, true), layout, rest, item, scope);
                }
                Constant::Message(members) => {
                    let mut entry = Fields::new();
                    let inner = match target.is_map {
                        true => &mut entry,
                        false => open_message(values, target.is_singular),
                    };
                    for (name, member) in members {
                        self.set(inner, layout, &[name], member, scope);
                    }
                    // A map's entries have no order.
                    if target.is_map {
                        let key = format!("{:?}", entry.get("key"));
                        open_message(values, true).insert(key, vec![Value::Message(entry)]);
                    }
                }
                Constant::Scalar(text) => {
                    let value = self.scalar(&text, target.kind.as_ref());
                    values.extend((!(target.omits_zero && value.is_zero())).then_some(value));
                }
                // Protobuf has no list of lists, but an option need not be declared.
                list => self.set(open_message(values, false), None, path, list, scope),
            }
        }
        if values.is_empty() {
            fields.remove(&target.name);
        }
    }

    fn target(
        &self,
        parent: Option<&MessageDescriptor>,
        written: &str,
        scope: &str,
    ) -> OptionField {
        if let Some(field) = parent.and_then(|parent| parent.get_field_by_name(written)) {
            let is_singular = !field.is_list() && !field.is_map();
            return OptionField {
                name: written.to_owned(),
                kind: Some(field.kind()),
                is_singular,
                is_map: field.is_map(),
                omits_zero: is_singular && !field.supports_presence(),
                is_source_only: has_source_retention(&field.options()),
            };
        }
        // Inside a value, Confluent may print an extension without its brackets.
        let bare = written.trim_matches(['[', ']']);
        let may_be_extension = bare != written || parent.is_some();
        let extension = names::extension(self.pool, scope, bare).filter(|_| may_be_extension);
        match extension {
            Some(extension) => OptionField {
                name: format!("[{}]", extension.full_name()),
                kind: Some(extension.kind()),
                is_singular: !extension.is_list(),
                is_source_only: has_source_retention(&extension.options()),
                ..OptionField::default()
            },
            None => OptionField { name: written.replace("[.", "["), ..OptionField::default() },
        }
    }

    fn scalar(&self, text: &str, kind: Option<&Kind>) -> Value {
        if let Some(contents) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            return Value::Bytes(literal::unescaped(contents));
        }
        let text = &*literal::number(text).unwrap_or_else(|| text.to_owned());
        let integer = literal::integer(text).filter(|_| text != "-0");
        let real = integer.map(|whole| whole as f64).or_else(|| text.parse().ok());
        let real = real.map(|real| match self.normalizer {
            Normalizer::Confluent if integer.is_none() => rounded_as_confluent(real),
            _ => real,
        });
        Value::Word(match (kind, integer, real) {
            (Some(Kind::Bool), ..) => {
                u8::from(matches!(text, "true" | "True" | "t" | "1")).to_string()
            }
            (Some(Kind::Enum(declared)), ..) => declared
                .get_value_by_name(text)
                .map_or_else(|| text.to_owned(), |value| value.number().to_string()),
            (Some(Kind::Float), _, Some(real)) => (real as f32).to_string(),
            (Some(Kind::Double), _, Some(real)) => real.to_string(),
            (_, Some(integer), _) => integer.to_string(),
            // An identifier may be spelled `inf` or `nan`.
            (_, _, Some(real)) if real.is_finite() => real.to_string(),
            _ => text.to_owned(),
        })
    }
}

impl Value {
    fn is_zero(&self) -> bool {
        match self {
            Self::Word(word) => word == "0",
            Self::Bytes(bytes) => bytes.is_empty(),
            Self::Message(_) => false,
        }
    }
}

fn has_source_retention(options: &DynamicMessage) -> bool {
    let retention = options.get_field_by_name("retention");
    retention.and_then(|value| value.as_enum_number()) == Some(RETENTION_SOURCE)
}

/// Whether it is one of Confluent's options with nothing set, which a descriptor is read without.
fn is_empty_meta(name: &str, values: &[Value]) -> bool {
    name.starts_with("[confluent.") && matches!(values, [Value::Message(meta)] if meta.is_empty())
}

/// The message that further fields go into: the last one if they merge, and otherwise a new one.
fn open_message(values: &mut Vec<Value>, merges: bool) -> &mut Fields {
    if !(merges && matches!(values.last(), Some(Value::Message(_)))) {
        values.push(Value::Message(Fields::new()));
    }
    match values.last_mut() {
        Some(Value::Message(fields)) => fields,
        _ => unreachable!("the last value has just been made a message"),
    }
}

/// Java reads a number as a float if that keeps its digits, and prints three places of it.
fn rounded_as_confluent(real: f64) -> f64 {
    let single = real as f32;
    let read = if single.to_string().parse() == Ok(real) { single.into() } else { real };
    format!("{read:.3}").parse().unwrap_or(real)
}
