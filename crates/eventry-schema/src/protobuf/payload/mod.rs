//! Checks payloads against a message, in the JSON mapping and in the binary encoding.

mod binary;
mod json;

use std::collections::{HashMap, HashSet};

use prost::encoding::decode_varint;
use prost_reflect::{
    Cardinality, DescriptorPool, FieldDescriptor, FileDescriptor, MessageDescriptor,
};

use super::ProtobufSchema;
use crate::{Encoding, Payload, Violation, pointer::pointer_to, wording::brief};

/// Of messages within messages, as in Protobuf's own parsers.
const MAX_DEPTH: usize = 100;

/// What a descriptor finds only by a scan, which a payload could ask for with each of its fields.
#[derive(Default)]
pub struct FieldIndex {
    /// The `required` fields, by the full name of their message.
    required: HashMap<String, Vec<FieldDescriptor>>,
    /// The numbers of the extensions, by the full name of the message that they extend.
    extensions: HashMap<String, HashSet<u32>>,
}

impl FieldIndex {
    pub fn of(pool: &DescriptorPool) -> Self {
        let mut index = Self::default();
        for message in pool.all_messages() {
            let name = || message.full_name().to_owned();
            for field in message.fields() {
                if field.cardinality() == Cardinality::Required {
                    index.required.entry(name()).or_default().push(field);
                }
            }
            for extension in message.extensions() {
                index.extensions.entry(name()).or_default().insert(extension.number());
            }
        }
        index
    }

    fn has_extension(&self, message: &MessageDescriptor, number: u32) -> bool {
        self.extensions.get(message.full_name()).is_some_and(|numbers| numbers.contains(&number))
    }
}

pub fn violations(schema: &ProtobufSchema, payload: Payload<'_>, limit: usize) -> Vec<Violation> {
    let (index, strict) = (&schema.index, payload.strict);
    let mut report = Report { index, strict, limit, path: Vec::new(), violations: Vec::new() };
    let named = || named_message(schema.payload_file(), payload.message);
    let outcome = match payload.encoding {
        Encoding::Json(node) => named().map(|it| json::check(&mut report, &it, node)),
        Encoding::Binary(bytes) => named().map(|it| binary::check(&mut report, &it, bytes)),
        Encoding::Framed(mut bytes) => indexed_message(schema.payload_file(), &mut bytes)
            .and_then(|framed| match payload.message.is_none() || named()? == framed {
                true => Ok(framed),
                false => {
                    Err(format!("the framing names another message, `{}`", framed.full_name()))
                }
            })
            .map(|it| binary::check(&mut report, &it, bytes)),
    };
    if let Err(reason) = outcome {
        report.add("message", reason);
    }
    report.violations
}

fn named_message(file: &FileDescriptor, name: Option<&str>) -> Result<MessageDescriptor, String> {
    let Some(name) = name else {
        return file.messages().next().ok_or_else(|| "the schema declares no message".to_owned());
    };
    let pool = file.parent_pool();
    pool.get_message_by_name(&format!("{}.{name}", file.package_name()))
        .or_else(|| pool.get_message_by_name(name))
        .ok_or_else(|| format!("the schema declares no message `{}`", brief(name)))
}

/// Reads Confluent's message indexes: their count, then the position at each level of nesting.
fn indexed_message(file: &FileDescriptor, bytes: &mut &[u8]) -> Result<MessageDescriptor, String> {
    let mut next = || match decode_varint(bytes) {
        // Zig-zag encoding makes the negative numbers odd.
        Ok(number) if number % 2 == 0 => Ok(usize::try_from(number / 2).unwrap_or(usize::MAX)),
        _ => Err("the message indexes are cut short or negative".to_owned()),
    };
    let unknown = || "the message indexes name no message of the schema".to_owned();
    let count = next()?;
    let first = if count == 0 { 0 } else { next()? };
    let mut message = file.messages().nth(first).ok_or_else(unknown)?;
    for _ in 1..count {
        let inner = message.child_messages().nth(next()?);
        message = inner.ok_or_else(unknown)?;
    }
    Ok(message)
}

/// One step down into a payload. It is spelled out only if there is a violation.
enum Step {
    Field(FieldDescriptor),
    Index(usize),
    Key(String),
}

/// The violations so far, and the place that is being checked.
struct Report<'a> {
    index: &'a FieldIndex,
    strict: bool,
    limit: usize,
    path: Vec<Step>,
    violations: Vec<Violation>,
}

impl Report<'_> {
    fn is_full(&self) -> bool {
        self.violations.len() >= self.limit
    }

    fn within<T>(&mut self, step: Step, check: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let outcome = check(self);
        self.path.pop();
        outcome
    }

    fn add(&mut self, keyword: &str, message: impl Into<String>) {
        if self.is_full() {
            return;
        }
        let steps = self.path.iter().map(|step| match step {
            Step::Field(field) => pointer_to(field.name()),
            Step::Index(index) => format!("/{index}"),
            Step::Key(key) => pointer_to(&brief(key)),
        });
        let (path, keyword) = (steps.collect(), keyword.to_owned());
        self.violations.push(Violation { path, keyword, message: message.into() });
    }

    fn undeclared(&mut self, message: &MessageDescriptor, field: impl ToString) {
        if self.strict && !self.is_full() {
            let sentence = format!("`{}` does not declare this field", message.name());
            self.within(Step::Key(field.to_string()), |it| it.add(Violation::UNDECLARED, sentence));
        }
    }

    fn require(&mut self, message: &MessageDescriptor, present: &HashSet<u32>) {
        let required = self.index.required.get(message.full_name()).into_iter().flatten();
        let room = self.limit.saturating_sub(self.violations.len());
        for field in required.filter(|field| !present.contains(&field.number())).take(room) {
            let sentence = format!("the required field `{}` is missing", brief(field.name()));
            self.within(Step::Field(field.clone()), |it| it.add("required", sentence));
        }
    }
}
