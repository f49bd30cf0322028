//! Bounds that keep the parser and the linker quick on any input.

use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorProto};

use crate::{InvalidSchema, wording::brief};

/// How deep messages may nest, as in `protoc`. It also bounds the values within an option.
pub const MAX_DEPTH: usize = 31;
/// The longest full name. The linker repeats a name for everything that is declared inside it.
const MAX_NAME_BYTES: usize = 1024;
/// The most ranges in one message or enum. The linker checks each field against each range.
const MAX_RANGES: usize = 1000;
/// The most ranges in one statement that has options. The parser copies the options for each.
const MAX_RANGES_SHARING_OPTIONS: usize = 32;

pub fn too_deep() -> InvalidSchema {
    InvalidSchema(format!("the schema nests deeper than {MAX_DEPTH} levels"))
}

pub fn check_ranges_sharing_options(count: usize) -> Result<(), InvalidSchema> {
    if count > MAX_RANGES_SHARING_OPTIONS {
        return Err(InvalidSchema(format!(
            "more than {MAX_RANGES_SHARING_OPTIONS} extension ranges share their options"
        )));
    }
    Ok(())
}

/// Refuses a reference whose name is longer than any declaration may have.
pub fn checked_name(name: String) -> Result<String, InvalidSchema> {
    name_length(0, name.strip_prefix('.').unwrap_or(&name))?;
    Ok(name)
}

pub fn check_file(file: &FileDescriptorProto) -> Result<(), InvalidSchema> {
    let scope = name_length(0, file.package())?;
    file.service.iter().try_for_each(|service| name_length(scope, service.name()).map(drop))?;
    check_types(scope, &file.message_type, &file.enum_type)
}

fn check_types(
    scope: usize,
    messages: &[DescriptorProto],
    enums: &[EnumDescriptorProto],
) -> Result<(), InvalidSchema> {
    for message in messages {
        check_ranges(message.name(), message.reserved_range.len() + message.extension_range.len())?;
        check_types(name_length(scope, message.name())?, &message.nested_type, &message.enum_type)?;
    }
    enums.iter().try_for_each(|declared| {
        name_length(scope, declared.name())?;
        check_ranges(declared.name(), declared.reserved_range.len())
    })
}

fn name_length(scope: usize, name: &str) -> Result<usize, InvalidSchema> {
    if scope + name.len() > MAX_NAME_BYTES {
        let name = brief(name);
        return Err(InvalidSchema(format!(
            "the full name of `{name}` is longer than {MAX_NAME_BYTES} bytes"
        )));
    }
    Ok(scope + name.len() + 1)
}

fn check_ranges(owner: &str, count: usize) -> Result<(), InvalidSchema> {
    if count > MAX_RANGES {
        return Err(InvalidSchema(format!("`{}` has more than {MAX_RANGES} ranges", brief(owner))));
    }
    Ok(())
}
