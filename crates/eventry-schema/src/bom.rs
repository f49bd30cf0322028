//! The byte order mark, with which some editors start a UTF-8 file.

pub const BOM: &str = "\u{feff}";

pub fn strip(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

pub fn strip_bytes(text: &[u8]) -> &[u8] {
    text.strip_prefix(BOM.as_bytes()).unwrap_or(text)
}
