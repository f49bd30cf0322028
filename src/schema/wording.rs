//! The pieces that messages are made of. None grows with the value that it describes.

use std::{borrow::Borrow, fmt::Display};

const MAX_CHARS: usize = 80;
const MAX_LISTED: usize = 8;

/// The text, cut if it is long.
pub fn brief(text: impl Display) -> String {
    cut(&text.to_string(), MAX_CHARS)
}

pub fn cut(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The first few items, and how many more there are.
pub fn listed(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    first_of(items.map(brief), MAX_LISTED)
}

/// At most `max` items, each in full, and how many more there are.
pub fn first_of(items: impl ExactSizeIterator<Item = impl Borrow<str>>, max: usize) -> String {
    let more = items.len().saturating_sub(max);
    let shown = Vec::from_iter(items.take(max)).join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// The ending of a regular noun, for so many.
pub fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}
