//! The pieces that messages are made of. None grows with the value that it describes.

use std::fmt::Display;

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
    let more = items.len().saturating_sub(MAX_LISTED);
    let shown = items.take(MAX_LISTED).map(brief).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// The JSON Pointer of a key or index.
pub fn pointer_to(token: &str) -> String {
    format!("/{}", token.replace('~', "~0").replace('/', "~1"))
}
