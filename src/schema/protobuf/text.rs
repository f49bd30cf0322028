//! Reads `.proto` text into the syntax tree.

use std::sync::LazyLock;

use prost_types::FileDescriptorProto;
use protox_parse::ParseError;
use regex::Regex;

use super::{limits, option::Setting, tree};
use crate::schema::{
    InvalidSchema, bom,
    wording::{brief, cut},
};

/// The number of `syntax` in a `FileDescriptorProto`.
const SYNTAX_FIELD: i32 = 12;

pub fn read(text: &str) -> Result<FileDescriptorProto, InvalidSchema> {
    let text = bom::strip(text);
    limits::check_text(text)?;
    let mut file = protox_parse::parse("", text).map_err(|error| explain(&error, text))?;
    // The parser reports an explicit proto2 only by its location.
    let locations = file.source_code_info.take().unwrap_or_default().location;
    if locations.iter().any(|it| it.path == [SYNTAX_FIELD]) {
        file.syntax.get_or_insert_with(|| "proto2".to_owned());
    }
    limits::check_file(&file)?;
    for option in tree::option_lists(&mut file).into_iter().flatten() {
        Setting::read(option)?;
    }
    tree::put_implicit_messages_last(&mut file);
    Ok(file)
}

pub fn unsupported(syntax: &str) -> InvalidSchema {
    InvalidSchema(format!("{syntax} is not supported: use proto2 or proto3"))
}

fn explain(error: &ParseError, text: &str) -> InvalidSchema {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?s:\s|//[^\n]*\n|/\*.*?\*/)*(edition|syntax)\s*=\s*["']([^"'\n]*)"#)
            .expect("the pattern is valid")
    });
    if let Some((_, [keyword, name])) = DECLARATION.captures(text).map(|it| it.extract())
        && !matches!((keyword, name), ("syntax", "proto2" | "proto3"))
    {
        return unsupported(&format!("{keyword} `{}`", brief(name)));
    }
    let reason = cut(&error.to_string(), 300);
    InvalidSchema(match error.span() {
        Some(span) => {
            let line = 1 + text.bytes().take(span.start).filter(|&it| it == b'\n').count();
            format!("line {line}: {reason}")
        }
        None => reason,
    })
}
