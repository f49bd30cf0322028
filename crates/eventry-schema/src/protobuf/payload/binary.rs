//! Walks the binary encoding in place. No length in a payload is ever allocated.

use std::collections::{BTreeMap, HashMap};

use prost::encoding::{WireType, decode_key, decode_varint};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::{MAX_DEPTH, Report, Step};
use crate::protobuf::repair::is_proto3;

/// Nothing after this point can be read. The report says why.
struct Stop;

pub fn check(report: &mut Report<'_>, message: &MessageDescriptor, bytes: &[u8]) {
    let _ = Cursor { bytes, depth: 0 }.message(report, Some(message), None);
}

struct Cursor<'a> {
    bytes: &'a [u8],
    depth: usize,
}

/// The fields met in a message. A singular message may come in pieces, which count as one.
#[derive(Default)]
struct Seen {
    counts: HashMap<u32, usize>,
    singular_messages: BTreeMap<u32, Seen>,
}

impl Seen {
    fn require(self, report: &mut Report<'_>, message: &MessageDescriptor) {
        if report.index.required.is_empty() {
            return;
        }
        for (number, inner) in self.singular_messages {
            let Some(field) = message.get_field(number) else { continue };
            if let Kind::Message(nested) = field.kind() {
                report.within(Step::Field(field), |it| inner.require(it, &nested));
            }
        }
        report.require(message, &self.counts.into_keys().collect());
    }
}

impl<'a> Cursor<'a> {
    /// Reads a whole message: to the end of the bytes, or of the group with the given number.
    fn message(
        &mut self,
        report: &mut Report<'_>,
        message: Option<&MessageDescriptor>,
        group: Option<u32>,
    ) -> Result<(), Stop> {
        let mut seen = Seen::default();
        self.piece(report, message, group, &mut seen)?;
        if let Some(message) = message {
            seen.require(report, message);
        }
        Ok(())
    }

    fn piece(
        &mut self,
        report: &mut Report<'_>,
        message: Option<&MessageDescriptor>,
        group: Option<u32>,
        seen: &mut Seen,
    ) -> Result<(), Stop> {
        if self.depth > MAX_DEPTH {
            return Err(stop(report, format!("messages nest deeper than {MAX_DEPTH} levels")));
        }
        while !self.bytes.is_empty() || group.is_some() {
            if report.is_full() {
                return Err(Stop);
            }
            let (number, wire) = decode_key(&mut self.bytes)
                .map_err(|_| stop(report, "a field's tag is cut short or invalid"))?;
            if wire == WireType::EndGroup && group == Some(number) {
                break;
            }
            let Some(field) = message.and_then(|it| it.get_field(number)) else {
                if let Some(message) = message
                    && report.strict
                    && !report.index.has_extension(message, number)
                {
                    report.undeclared(message, number);
                }
                self.skip(report, number, wire)?;
                continue;
            };
            report.within(Step::Field(field.clone()), |it| self.field(it, &field, wire, seen))?;
            *seen.counts.entry(number).or_default() += 1;
        }
        Ok(())
    }

    fn field(
        &mut self,
        report: &mut Report<'_>,
        field: &FieldDescriptor,
        wire: WireType,
        seen: &mut Seen,
    ) -> Result<(), Stop> {
        let kind = field.kind();
        let expected = if field.is_group() { WireType::StartGroup } else { kind.wire_type() };
        if wire == expected && field.is_list() {
            let index = seen.counts.get(&field.number()).copied().unwrap_or_default();
            report.within(Step::Index(index), |it| self.value(it, field, wire, seen))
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
        report: &mut Report<'_>,
        field: &FieldDescriptor,
        wire: WireType,
        seen: &mut Seen,
    ) -> Result<(), Stop> {
        match field.kind() {
            Kind::Message(message) => {
                let is_singular = !field.is_list() && !field.is_map();
                let merged = is_singular && !report.index.required.is_empty();
                let mut seen =
                    merged.then(|| seen.singular_messages.entry(field.number()).or_default());
                let mut read = |inner: &mut Self, report: &mut Report<'_>, group| match &mut seen {
                    Some(seen) => inner.piece(report, Some(&message), group, seen),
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

    fn skip(&mut self, report: &mut Report<'_>, number: u32, wire: WireType) -> Result<(), Stop> {
        match wire {
            WireType::Varint => self.varint(report).map(drop),
            WireType::ThirtyTwoBit => self.take(report, 4).map(drop),
            WireType::SixtyFourBit => self.take(report, 8).map(drop),
            WireType::LengthDelimited => self.delimited(report).map(drop),
            WireType::StartGroup => self.group(|inner| inner.message(report, None, Some(number))),
            WireType::EndGroup => Err(stop(report, "a group ends that never began")),
        }
    }

    fn group(&mut self, read: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        let mut inner = Cursor { bytes: self.bytes, depth: self.depth + 1 };
        read(&mut inner)?;
        self.bytes = inner.bytes;
        Ok(())
    }

    fn delimited(&mut self, report: &mut Report<'_>) -> Result<Self, Stop> {
        let length = self.varint(report)?;
        Ok(Self { bytes: self.take(report, length)?, depth: self.depth + 1 })
    }

    fn varint(&mut self, report: &mut Report<'_>) -> Result<u64, Stop> {
        decode_varint(&mut self.bytes)
            .map_err(|_| stop(report, "a number is cut short or too long"))
    }

    fn take(&mut self, report: &mut Report<'_>, length: u64) -> Result<&'a [u8], Stop> {
        let left = self.bytes.len();
        let taken = usize::try_from(length).ok().and_then(|it| self.bytes.split_off(..it));
        taken.ok_or_else(|| {
            stop(
                report,
                format!("the payload is cut short: {length} bytes are needed and {left} are left"),
            )
        })
    }
}

fn stop(report: &mut Report<'_>, reason: impl Into<String>) -> Stop {
    report.add("encoding", reason);
    Stop
}
