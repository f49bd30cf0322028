//! Between keys and JSON Pointers (RFC 6901).

use std::borrow::Cow;

pub use referencing::unescape_segment as unescaped;

/// The pointer to a key or an index.
pub fn pointer_to(token: &str) -> String {
    let mut pointer = String::from("/");
    referencing::write_escaped_str(&mut pointer, token);
    pointer
}

/// The keys that a pointer passes through.
pub fn keys_of(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(unescaped).map(Cow::into_owned)
}
