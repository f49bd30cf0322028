//! Numbers and times, as the pages write them.

use std::borrow::Borrow;

use eventry_core::events::VersionRange;
use eventry_schema::{Format, wording::plural};
use jiff::Timestamp;

pub(super) fn count(number: impl Borrow<usize>, noun: &str) -> String {
    let number = number.borrow();
    format!("{number} {noun}{}", plural(*number as u64))
}

pub(super) fn moment(time: impl Borrow<Timestamp>) -> String {
    time.borrow().strftime("%Y-%m-%d %H:%M UTC").to_string()
}

pub(super) fn range(versions: impl Borrow<VersionRange>) -> String {
    match versions.borrow() {
        VersionRange { min, max } if min == max => format!("v{min}"),
        VersionRange { min, max } => format!("v{min}–v{max}"),
    }
}

pub(super) fn format_name(format: impl Borrow<Format>) -> &'static str {
    match format.borrow() {
        Format::Avro => "Avro",
        Format::Json => "JSON Schema",
        Format::Protobuf => "Protobuf",
        Format::Unknown(name) => name,
    }
}
