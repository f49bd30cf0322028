//! Walks the binary encoding in place. No length in a payload is ever allocated.

use std::collections::{BTreeMap, HashMap};

use prost::encoding::{WireType, decode_key, decode_varint};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::report::{PathSegment, ViolationReport};
use crate::protobuf::repair::is_proto3;

/// Messages may nest this deep, as in Protobuf's own parsers.
const MAX_DEPTH: usize = 100;

/// Nothing after this point can be read. The report says why.
struct Abort;

pub fn check(report: &mut ViolationReport<'_>, message: &MessageDescriptor, bytes: &[u8]) {
    let _ = Cursor { bytes, depth: 0 }.message(report, Some(message), None);
}

struct Cursor<'a> {
    bytes: &'a [u8],
    depth: usize,
}

/// The fields met in a message. A singular message may come in pieces, which count as one.
#[derive(Default)]
struct SeenFields {
    counts: HashMap<u32, usize>,
    singular_messages: BTreeMap<u32, SeenFields>,
}

impl SeenFields {
    fn check_required(self, report: &mut ViolationReport<'_>, message: &MessageDescriptor) {
        if report.index.required.is_empty() {
            return;
        }
        for (number, inner) in self.singular_messages {
            let Some(field) = message.get_field(number) else { continue };
            if let Kind::Message(nested) = field.kind() {
                report.within(PathSegment::Field(field), |report| {
                    inner.check_required(report, &nested)
                });
            }
        }
        report.check_required(message, &self.counts.into_keys().collect());
    }
}

impl<'a> Cursor<'a> {
    /// Reads a whole message: to the end of the bytes, or of the group with the given number.
    fn message(
        &mut self,
        report: &mut ViolationReport<'_>,
        message: Option<&MessageDescriptor>,
        group: Option<u32>,
    ) -> Result<(), Abort> {
        let mut seen = SeenFields::default();
        self.read_fields(report, message, group, &mut seen)?;
        if let Some(message) = message {
            seen.check_required(report, message);
        }
        Ok(())
    }

    /// Reads one piece of a message, and adds its fields to those seen.
    fn read_fields(
        &mut self,
        report: &mut ViolationReport<'_>,
        message: Option<&MessageDescriptor>,
        group: Option<u32>,
        seen: &mut SeenFields,
    ) -> Result<(), Abort> {
        if self.depth > MAX_DEPTH {
            return Err(abort(report, format!("messages nest deeper than {MAX_DEPTH} levels")));
        }
        while !self.bytes.is_empty() || group.is_some() {
            if report.is_full() {
                return Err(Abort);
            }
            let (number, wire) = decode_key(&mut self.bytes)
                .map_err(|_| abort(report, "a field's tag is cut short or invalid"))?;
            if wire == WireType::EndGroup && group == Some(number) {
                break;
            }
            let Some(field) = message.and_then(|message| message.get_field(number)) else {
                if let Some(message) = message
                    && report.strict
                    && !report.index.has_extension(message, number)
                {
                    report.undeclared(message, number);
                }
                self.skip(report, number, wire)?;
                continue;
            };
            report.within(PathSegment::Field(field.clone()), |report| {
                self.field(report, &field, wire, seen)
            })?;
            *seen.counts.entry(number).or_default() += 1;
        }
        Ok(())
    }

    fn field(
        &mut self,
        report: &mut ViolationReport<'_>,
        field: &FieldDescriptor,
        wire: WireType,
        seen: &mut SeenFields,
    ) -> Result<(), Abort> {
        let kind = field.kind();
        let expected = if field.is_group() { WireType::StartGroup } else { kind.wire_type() };
        if wire == expected && field.is_list() {
            let index = seen.counts.get(&field.number()).copied().unwrap_or_default();
            report.within(PathSegment::Index(index), |report| self.value(report, field, wire, seen))
        } else if wire == expected {
            self.value(report, field, wire, seen)
        } else if wire == WireType::LengthDelimited && field.is_list() && !field.is_group() {
            let mut packed = self.delimited(report)?;
            while !packed.bytes.is_empty() {
                packed.skip(report, field.number(), expected)?;
            }
            Ok(())
        } else {
            report.add("type", format!("expected `{kind:?}`, but the wire type is {}", wire as u8));
            self.skip(report, field.number(), wire)
        }
    }

    fn value(
        &mut self,
        report: &mut ViolationReport<'_>,
        field: &FieldDescriptor,
        wire: WireType,
        seen: &mut SeenFields,
    ) -> Result<(), Abort> {
        match field.kind() {
            Kind::Message(message) => {
                let is_singular = !field.is_list() && !field.is_map();
                let merged = is_singular && !report.index.required.is_empty();
                let mut seen =
                    merged.then(|| seen.singular_messages.entry(field.number()).or_default());
                let mut read =
                    |inner: &mut Self, report: &mut ViolationReport<'_>, group| match &mut seen {
                        Some(seen) => inner.read_fields(report, Some(&message), group, seen),
                        None => inner.message(report, Some(&message), group),
                    };
                if field.is_group() {
                    self.group(|inner| read(inner, report, Some(field.number())))
                } else {
                    read(&mut self.delimited(report)?, report, None)
                }
            }
            Kind::String => {
                let text = str::from_utf8(self.delimited(report)?.bytes);
                if text.is_err() && is_proto3(&field.parent_file()) {
                    report.add("type", "the string is not valid UTF-8");
                }
                Ok(())
            }
            _ => self.skip(report, field.number(), wire),
        }
    }

    fn skip(
        &mut self,
        report: &mut ViolationReport<'_>,
        number: u32,
        wire: WireType,
    ) -> Result<(), Abort> {
        match wire {
            WireType::Varint => self.varint(report).map(drop),
            WireType::ThirtyTwoBit => self.take(report, 4).map(drop),
            WireType::SixtyFourBit => self.take(report, 8).map(drop),
            WireType::LengthDelimited => self.delimited(report).map(drop),
            WireType::StartGroup => self.group(|inner| inner.message(report, None, Some(number))),
            WireType::EndGroup => Err(abort(report, "a group ends that never began")),
        }
    }

    fn group(&mut self, read: impl FnOnce(&mut Self) -> Result<(), Abort>) -> Result<(), Abort> {
        let mut inner = Cursor { bytes: self.bytes, depth: self.depth + 1 };
        read(&mut inner)?;
        self.bytes = inner.bytes;
        Ok(())
    }

    fn delimited(&mut self, report: &mut ViolationReport<'_>) -> Result<Self, Abort> {
        let length = self.varint(report)?;
        Ok(Self { bytes: self.take(report, length)?, depth: self.depth + 1 })
    }

    fn varint(&mut self, report: &mut ViolationReport<'_>) -> Result<u64, Abort> {
        decode_varint(&mut self.bytes)
            .map_err(|_| abort(report, "a number is cut short or too long"))
    }

    fn take(&mut self, report: &mut ViolationReport<'_>, length: u64) -> Result<&'a [u8], Abort> {
        let left = self.bytes.len();
        let taken = usize::try_from(length).ok().and_then(|length| self.bytes.split_off(..length));
        taken.ok_or_else(|| {
            abort(
                report,
                format!("the payload is cut short: {length} bytes are needed and {left} are left"),
            )
        })
    }
}

fn abort(report: &mut ViolationReport<'_>, reason: impl Into<String>) -> Abort {
    report.add("encoding", reason);
    Abort
}
