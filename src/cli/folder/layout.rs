//! The words of a catalog folder's layout, and the names that its paths give.

use std::path::{Path, PathBuf};

use eventry_core::events::EventVersion;
use percent_encoding::percent_decode_str;

use super::files::{file_name, with_slashes};

pub const ENVELOPES: &str = "envelopes";
pub const EVENT_TYPES: &str = "event-types";
pub const SUBJECTS: &str = "subjects";
pub const EXAMPLES: &str = "examples";
/// The stems of two YAML files.
pub const EVENT_TYPE: &str = "event-type";
pub const OVERRIDES: &str = "overrides";

/// The event version that a file's name gives, such as 2 for `v2.schema.json`.
pub fn schema_version(file: &Path) -> Option<EventVersion> {
    let name = file_name(file).to_lowercase();
    let number = name.strip_prefix('v')?.strip_suffix(".schema.json")?.parse().ok()?;
    Some(EventVersion(number)).filter(|version| *version >= EventVersion::FIRST)
}

pub fn decoded(name: &str) -> String {
    percent_decode_str(name).decode_utf8_lossy().into_owned()
}

/// A file's path within `subjects/`, such as `shop/v1/order.proto` for
/// `subjects/shop/v1/order.proto`.
pub fn name_in_tree(file: &Path) -> String {
    decoded(&with_slashes(&file.iter().skip(1).collect::<PathBuf>()))
}

/// The layout's directory or file name that this name matches, allowing for a typo.
pub fn nearest_word(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let words = [ENVELOPES, EVENT_TYPES, SUBJECTS, EXAMPLES, OVERRIDES];
    words.into_iter().find(|word| strsim::damerau_levenshtein(&name, word) <= 2)
}

/// The layout's directory or file name that a path starts with, allowing for a typo.
pub fn area(path: &Path) -> Option<&'static str> {
    nearest_word(&Path::new(path.iter().next()?).file_stem()?.to_string_lossy())
}
