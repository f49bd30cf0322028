mod compatibility;
mod fields;
mod payloads;
mod rendering;
mod robustness;
mod round_trip;

use std::sync::Arc;

use super::{ProtobufSchema, render};
use crate::{Format, Import, Source};

/// A file that uses most of the language.
const SHOP: &str = include_str!("shop.proto");
const LEGACY: &str = include_str!("legacy.proto");

fn source(text: &str) -> Source {
    Source::new(Format::Protobuf, text, Vec::new())
}

fn importing(text: &str, path: &str, imported: Source) -> Source {
    let import = Import { name: path.to_owned(), source: Arc::new(imported) };
    Source::new(Format::Protobuf, text, vec![import])
}

fn proto3(body: &str) -> String {
    format!("syntax = \"proto3\"; {body}")
}

#[track_caller]
fn parsed(text: &str) -> ProtobufSchema {
    ProtobufSchema::parse(&source(text)).unwrap()
}

#[track_caller]
fn rendered(text: &str, normalize: bool) -> String {
    render(&source(text), normalize).unwrap()
}

#[track_caller]
fn refusal(text: &str) -> String {
    ProtobufSchema::parse(&source(text)).err().expect("the schema is refused").0
}
