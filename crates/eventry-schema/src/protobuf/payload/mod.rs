//! Checks payloads against a message, in the JSON mapping and in the binary encoding.

mod binary;
mod json;
mod report;

use prost::encoding::decode_varint;
use prost_reflect::{FileDescriptor, MessageDescriptor};

use self::report::ViolationReport;
use super::ProtobufSchema;
use crate::{Encoding, Payload, Violation, wording::brief};

impl ProtobufSchema {
    pub fn violations(&self, payload: Payload<'_>, limit: usize) -> Vec<Violation> {
        let mut report = ViolationReport::new(&self.index, payload.strict, limit);
        if let Err(reason) = check(&mut report, self.payload_file(), payload) {
            report.add("message", reason);
        }
        report.violations
    }
}

/// Finds the payload's message and checks the payload against it. An error says why there is no
/// such message.
fn check(
    report: &mut ViolationReport<'_>,
    file: &FileDescriptor,
    payload: Payload<'_>,
) -> Result<(), String> {
    let named = || named_message(file, payload.message);
    match payload.encoding {
        Encoding::Json(node) => json::check(report, &named()?, node),
        Encoding::Binary(bytes) => binary::check(report, &named()?, bytes),
        Encoding::Framed(mut bytes) => {
            let framed = indexed_message(file, &mut bytes)?;
            if payload.message.is_some() && named()? != framed {
                return Err(format!("the framing names another message, `{}`", framed.full_name()));
            }
            binary::check(report, &framed, bytes);
        }
    }
    Ok(())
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
