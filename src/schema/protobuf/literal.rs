//! Strings and numbers as `.proto` text spells them.

use std::fmt::Write;

/// A string literal that holds exactly these bytes, on one line.
pub fn quoted(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from('"');
    let octal = |text: &mut String, bytes: &[u8]| {
        for byte in bytes {
            let _ = write!(text, "\\{byte:03o}");
        }
    };
    for chunk in bytes.as_ref().utf8_chunks() {
        for char in chunk.valid().chars() {
            match char {
                '"' | '\\' | '\n' | '\r' | '\t' => text.extend(char.escape_default()),
                _ if char.is_control() => {
                    octal(&mut text, char.encode_utf8(&mut [0; 4]).as_bytes())
                }
                _ => text.push(char),
            }
        }
        octal(&mut text, chunk.invalid());
    }
    text + "\""
}

/// The bytes that a text with C escapes stands for.
pub fn unescaped(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    loop {
        let (byte, tail) = match rest {
            [b'\\', b'x' | b'X', tail @ ..] => digits(tail, 16, 2),
            [b'\\', b'0'..=b'7', ..] => digits(&rest[1..], 8, 3),
            [b'\\', letter, tail @ ..] => match b"abtnvfr".iter().position(|it| it == letter) {
                // These letters name the control codes from the bell onwards.
                Some(offset) => (7 + offset as u8, tail),
                None => (*letter, tail),
            },
            [byte, tail @ ..] => (*byte, tail),
            [] => return bytes,
        };
        bytes.push(byte);
        rest = tail;
    }
}

fn digits(text: &[u8], radix: u32, most: usize) -> (u8, &[u8]) {
    let digits = text.iter().take(most).map_while(|&it| char::from(it).to_digit(radix));
    let (value, count) = digits.fold((0, 0), |(value, count), it| (value * radix + it, count + 1));
    (value as u8, &text[count..])
}

/// A literal that reads back as the same number. A whole number has no fraction, so that it is
/// spelled alike whether it came as an integer or not.
pub fn float(value: f64) -> String {
    let text = format!("{value:?}").to_ascii_lowercase();
    match text.strip_suffix(".0") {
        Some(whole) if whole != "-0" => whole.to_owned(),
        _ => text,
    }
}

/// Whether it can be printed bare without ending the name or number that it stands for.
pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.+-".contains(&it))
}
