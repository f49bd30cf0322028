//! Bounds that keep the parser and the linker quick on any input.

use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorProto};

use crate::schema::{InvalidSchema, wording::brief};

/// Of braces and brackets, and of the parts of an option. The parser takes no deeper messages.
pub const MAX_DEPTH: usize = 31;
/// Of a full name. The linker repeats it for everything that is declared inside.
const MAX_NAME_BYTES: usize = 1024;
/// Of one message or enum. The linker holds each field against each range.
const MAX_RANGES: usize = 1000;
/// Of the ranges in one statement that has options, which the parser copies for each.
const MAX_RANGES_SHARING_OPTIONS: usize = 32;

pub fn too_deep() -> InvalidSchema {
    InvalidSchema(format!("the schema nests deeper than {MAX_DEPTH} levels"))
}

/// Runs before the parser, which bounds the nesting of messages but not of options.
pub fn check_text(text: &str) -> Result<(), InvalidSchema> {
    let mut rest = text.as_bytes();
    let mut open = Vec::new();
    let mut commas = 0;
    while let Some((&byte, tail)) = rest.split_first() {
        rest = tail;
        match (byte, tail.first()) {
            (b'/', Some(b'/')) | (b'#', _) => rest = after(tail, b"\n"),
            (b'/', Some(b'*')) => rest = after(&tail[1..], b"*/"),
            (b'"' | b'\'', _) => rest = after_string(tail, byte),
            (b'{' | b'[', _) if open.len() == MAX_DEPTH => return Err(too_deep()),
            (b'[', _) if commas >= MAX_RANGES_SHARING_OPTIONS => {
                return Err(InvalidSchema(format!(
                    "more than {MAX_RANGES_SHARING_OPTIONS} extension ranges share their options"
                )));
            }
            (b'{' | b'[', _) => open.push(byte),
            (b'}', _) => drop(open.pop_if(|last| *last == b'{')),
            (b']', _) => drop(open.pop_if(|last| *last == b'[')),
            (b',', _) if !open.contains(&b'[') => commas += 1,
            _ => {}
        }
        if b";:{}".contains(&byte) {
            commas = 0;
        }
    }
    Ok(())
}

fn after<'a>(text: &'a [u8], end: &[u8]) -> &'a [u8] {
    text.windows(end.len()).position(|it| it == end).map_or(&[], |at| &text[at + end.len()..])
}

fn after_string(mut text: &[u8], quote: u8) -> &[u8] {
    loop {
        text = match text {
            [byte, rest @ ..] if *byte == quote || *byte == b'\n' => return rest,
            [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
            [] => return text,
        };
    }
}

pub fn check_file(file: &FileDescriptorProto) -> Result<(), InvalidSchema> {
    let scope = name_length(0, file.package())?;
    file.service.iter().try_for_each(|it| name_length(scope, it.name()).map(drop))?;
    check_types(scope, &file.message_type, &file.enum_type)
}

fn check_types(
    scope: usize,
    messages: &[DescriptorProto],
    enums: &[EnumDescriptorProto],
) -> Result<(), InvalidSchema> {
    for message in messages {
        let reserved = message.reserved_range.iter().map(|it| (it.start(), it.end() - 1));
        let extensions = message.extension_range.iter().map(|it| (it.start(), it.end() - 1));
        check_ranges(message.name(), reserved.chain(extensions).collect())?;
        check_types(name_length(scope, message.name())?, &message.nested_type, &message.enum_type)?;
    }
    enums.iter().try_for_each(|declared| {
        name_length(scope, declared.name())?;
        let ranges = declared.reserved_range.iter().map(|it| (it.start(), it.end()));
        check_ranges(declared.name(), ranges.collect())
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

fn check_ranges(owner: &str, mut ranges: Vec<(i32, i32)>) -> Result<(), InvalidSchema> {
    ranges.sort_unstable();
    let fault = if ranges.len() > MAX_RANGES {
        format!("more than {MAX_RANGES} ranges")
    } else if ranges.windows(2).any(|pair| pair[0].1 >= pair[1].0) {
        "ranges that overlap".to_owned()
    } else {
        return Ok(());
    };
    Err(InvalidSchema(format!("`{}` has {fault}", brief(owner))))
}
