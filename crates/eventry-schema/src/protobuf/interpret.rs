//! Leaves a file only the options and defaults that the pool can interpret. As in Confluent, a
//! custom option needs no declaration. Anything else that is left out is noted as a fault.

use std::collections::{HashMap, HashSet};

use prost_reflect::{DescriptorPool, DynamicMessage, Kind, MessageDescriptor};
use prost_types::{
    FieldDescriptorProto, FileDescriptorProto, UninterpretedOption,
    field_descriptor_proto::{Label, Type},
};

use super::{builtin, literal, normalize_options::normalize_options, option, tree};
use crate::{InvalidSchema, wording::brief};

/// These standard options are dropped unchecked. The pool may not know them in the form that
/// `protoc` takes, and nothing reads them.
const UNCHECKED: [&str; 3] = ["default", "edition_defaults", "feature_support"];

pub fn options(
    file: &mut FileDescriptorProto,
    pool: &DescriptorPool,
    faults: &mut Vec<String>,
) -> Result<(), InvalidSchema> {
    for site in tree::option_sites(file) {
        let name = format!("google.protobuf.{}", site.kind);
        let owner =
            pool.get_message_by_name(&name).or_else(|| builtin::pool().get_message_by_name(&name));
        let Some(owner) = owner else { continue };
        let (mut meta, mut seen) = (Vec::new(), HashSet::new());
        let mut note = |option: &UninterpretedOption, fault| {
            faults.push(format!(
                "the option `{}` {fault}",
                brief(option::printed_name(&option.name))
            ));
        };
        for option in std::mem::take(site.options) {
            let texts = [&option.identifier_value, &option.aggregate_value];
            if texts.into_iter().flatten().any(|text| literal::has_unknown_escape(text)) {
                note(&option, "has an unknown escape: write a backslash as `\\\\`");
            }
            let name = &option.name[0].name_part;
            if option::is_confluent(&option) {
                meta.push(option);
            } else if !option::is_standard(&option) {
                if option.identifier_value().starts_with('[') {
                    note(&option, "cannot be a list: set it once for each item");
                }
            } else {
                match owner.get_field_by_name(name).filter(|_| option.name.len() == 1) {
                    Some(field) if fits(&option, &field.kind()) => {
                        match field.is_list() || seen.insert(field.number()) {
                            true => site.options.push(option),
                            false => note(&option, "is set twice"),
                        }
                    }
                    _ if UNCHECKED.contains(&name.as_str()) => {}
                    Some(_) => note(&option, "has a value of the wrong type"),
                    None => note(&option, "is unknown: a custom option goes in parentheses"),
                }
            }
        }
        // Confluent's options are known by their full names in any package.
        let mut has_meta = false;
        for mut option in normalize_options(&meta, "", pool)? {
            let Some(declared) = pool.get_extension_by_name(&option.name[0].name_part) else {
                continue;
            };
            if declared.containing_message() != owner {
                note(&option, "belongs on another kind of declaration");
            } else if has_meta || !fits(&option, &declared.kind()) {
                note(&option, "has a value that its type does not allow");
            } else {
                has_meta = true;
                option.name[0].name_part.insert(0, '.');
                site.options.push(option);
            }
        }
    }
    Ok(())
}

fn fits(option: &UninterpretedOption, kind: &Kind) -> bool {
    let parses = |message: &MessageDescriptor, text| {
        DynamicMessage::parse_text_format(message.clone(), text).is_ok()
    };
    match kind {
        Kind::Bool => matches!(option.identifier_value(), "true" | "false"),
        Kind::Enum(declared) => declared.get_value_by_name(option.identifier_value()).is_some(),
        Kind::String => {
            option.string_value.as_ref().is_some_and(|bytes| str::from_utf8(bytes).is_ok())
        }
        Kind::Message(message) => {
            option.aggregate_value.as_deref().is_some_and(|text| parses(message, text))
        }
        _ => false,
    }
}

/// Drops the defaults that do not fit their types. Type names must already be full, and `declared`
/// has the values of the file's own enums.
pub fn defaults(
    file: &mut FileDescriptorProto,
    declared: &HashMap<String, HashSet<String>>,
    pool: &DescriptorPool,
    faults: &mut Vec<String>,
) {
    let has_value = |name: &str, value: &str| match declared.get(name) {
        Some(values) => values.contains(value),
        None => pool
            .get_enum_by_name(name)
            .is_some_and(|known| known.get_value_by_name(value).is_some()),
    };
    for (_, field) in tree::fields(file) {
        let Some(value) = field.default_value.take() else { continue };
        field.default_value = match &field.type_name {
            _ if field.label() == Label::Repeated => None,
            Some(name) => has_value(name.trim_start_matches('.'), &value).then_some(value),
            None => scalar_default(field, value),
        };
        if field.default_value.is_none() {
            faults.push(format!("the default of `{}` does not fit its type", brief(field.name())));
        }
    }
}

fn scalar_default(field: &FieldDescriptorProto, value: String) -> Option<String> {
    let within = |min: i128, max: i128| {
        literal::integer(&value)
            .filter(|number| (min..=max).contains(number))
            .map(|number| number.to_string())
    };
    match field.r#type() {
        Type::Int32 | Type::Sint32 | Type::Sfixed32 => within(i32::MIN.into(), i32::MAX.into()),
        Type::Int64 | Type::Sint64 | Type::Sfixed64 => within(i64::MIN.into(), i64::MAX.into()),
        Type::Uint32 | Type::Fixed32 => within(0, u32::MAX.into()),
        Type::Uint64 | Type::Fixed64 => within(0, u64::MAX.into()),
        Type::Float | Type::Double => {
            literal::number(&value).or_else(|| value.parse::<f64>().is_ok().then_some(value))
        }
        Type::Bool => value.parse::<bool>().is_ok().then_some(value),
        _ => Some(value),
    }
}
