//! The one definition of each `format`, for the validator and the checker.
//!
//! JSON Schema leaves it open whether formats are asserted. Since we assert them, each takes what
//! standard libraries write and what real hosts are called, also where its RFC is stricter.

mod address;
mod table;
#[cfg(test)]
mod tests;
mod time;

use table::FORMATS;

pub struct Format {
    pub name: &'static str,
    /// Decides whether a string is of the format. The other fields say what follows from it, in
    /// terms that the checker can reason about.
    pub accepts: fn(&str) -> bool,
    pub sample: &'static str,
    /// Matches only strings of the format.
    pub inner: &'static str,
    /// Matches all of them.
    pub outer: &'static str,
    pub max_length: Option<u64>,
    /// The formats that hold all its strings.
    pub within: &'static [&'static str],
}

impl Format {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }
}
