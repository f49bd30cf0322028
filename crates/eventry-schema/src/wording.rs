//! The pieces that messages are made of. None grows with the value that it describes.

use std::{borrow::Borrow, fmt::Display};

const MAX_CHARS: usize = 80;
const MAX_LISTED: usize = 8;

/// The text, cut if it is long.
pub fn brief(text: impl Display) -> String {
    cut(&text.to_string(), MAX_CHARS)
}

/// Two texts, cut if they are long, but so that each shows where they start to differ.
pub fn contrasted(one: &str, other: &str) -> [String; 2] {
    let shared = one.chars().zip(other.chars()).take_while(|(ours, theirs)| ours == theirs).count();
    let are_short = [one, other].iter().all(|text| text.chars().nth(MAX_CHARS).is_none());
    [one, other].map(|text| match text.char_indices().nth(shared.saturating_sub(MAX_CHARS / 4)) {
        Some((start, _)) if !are_short && shared > MAX_CHARS / 2 => {
            format!("…{}", brief(&text[start..]))
        }
        _ => brief(text),
    })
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

/// The ending that a regular noun has after this count.
pub fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}
