//! Walks the binary encoding in place. No length in a payload is ever allocated.

use std::collections::{HashMap, HashSet};

use prost::encoding::{WireType, decode_key, decode_varint};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor, Syntax};

use super::{MAX_DEPTH, Report, Step};

/// Nothing after this point can be read. The report says why.
struct Stop;

pub fn check(report: &mut Report<'_>, message: &MessageDescriptor, bytes: &[u8]) {
    let _ = Cursor { bytes, depth: 0 }.message(report, Some(message), None);
}

struct Cursor<'a> {
    bytes: &'a [u8],
    depth: usize,
}

impl<'a> Cursor<'a> {
    /// Reads fields to the end of the bytes, or of the group with the given number.
    fn message(
        &mut self,
        report: &mut Report<'_>,
        message: Option<&MessageDescriptor>,
        group: Option<u32>,
    ) -> Result<(), Stop> {
        if self.depth > MAX_DEPTH {
            return Err(stop(report, format!("messages nest deeper than {MAX_DEPTH} levels")));
        }
        let mut counts = HashMap::<u32, usize>::new();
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
                if let Some(message) =
                    message.filter(|it| report.strict && it.get_extension(number).is_none())
                {
                    report.undeclared(message, number);
                }
                self.skip(report, number, wire)?;
                continue;
            };
            let count = counts.entry(number).or_default();
            report.within(Step::Field(field.clone()), |it| self.field(it, &field, wire, *count))?;
            *count += 1;
        }
        if let Some(message) = message.filter(|_| !report.required.0.is_empty()) {
            report.require(message, &counts.into_keys().collect::<HashSet<_>>());
        }
        Ok(())
    }

    fn field(
        &mut self,
        report: &mut Report<'_>,
        field: &FieldDescriptor,
        wire: WireType,
        occurrence: usize,
    ) -> Result<(), Stop> {
        let kind = field.kind();
        let expected = if field.is_group() { WireType::StartGroup } else { kind.wire_type() };
        if wire == expected && field.is_list() {
            report.within(Step::Index(occurrence), |it| self.value(it, field, wire))
        } else if wire == expected {
            self.value(report, field, wire)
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
    ) -> Result<(), Stop> {
        match field.kind() {
            Kind::Message(group) if field.is_group() => {
                self.group(report, Some(&group), field.number())
            }
            Kind::Message(message) => self.delimited(report)?.message(report, Some(&message), None),
            Kind::String => {
                let text = str::from_utf8(self.delimited(report)?.bytes);
                if text.is_err() && field.parent_file().syntax() == Syntax::Proto3 {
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
            WireType::StartGroup => self.group(report, None, number),
            WireType::EndGroup => Err(stop(report, "a group ends that never began")),
        }
    }

    fn group(
        &mut self,
        report: &mut Report<'_>,
        message: Option<&MessageDescriptor>,
        number: u32,
    ) -> Result<(), Stop> {
        let mut inner = Cursor { bytes: self.bytes, depth: self.depth + 1 };
        inner.message(report, message, Some(number))?;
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
