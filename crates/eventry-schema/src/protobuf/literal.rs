//! Strings and numbers as `.proto` text spells them.

use std::fmt::Write;

/// The letters that name the control codes from the bell onwards.
const CONTROL_LETTERS: &[u8] = b"abtnvfr";
const BELL: u8 = 7;

/// A string literal that holds exactly these bytes, on one line, with Confluent's escapes.
pub fn quoted(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from('"');
    for chunk in bytes.as_ref().utf8_chunks() {
        for char in chunk.valid().chars() {
            match char {
                '"' | '\'' | '\\' => text.extend(['\\', char]),
                '\0' => text += "\\000",
                '\x07'..='\r' => {
                    text.extend(['\\', CONTROL_LETTERS[usize::from(char as u8 - BELL)].into()]);
                }
                _ => text.push(char),
            }
        }
        text += &escaped(chunk.invalid());
    }
    text + "\""
}

/// The bytes in ASCII, as a descriptor holds the default of a `bytes` field.
pub fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        let _ = match byte {
            b' '..=b'~' | b'\n' | b'\r' | b'\t' => write!(text, "{}", byte.escape_ascii()),
            _ => write!(text, "\\{byte:03o}"),
        };
    }
    text
}

/// The bytes that a text with C escapes stands for. An unknown escape stands for its letter.
pub fn unescaped(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    loop {
        if let Some((char, tail)) = unicode_escape(rest) {
            bytes.extend(char.encode_utf8(&mut [0; 4]).bytes());
            rest = tail;
            continue;
        }
        let (byte, tail) = match rest {
            [b'\\', b'x' | b'X', tail @ ..] => digits(tail, 16, 2),
            [b'\\', b'0'..=b'7', ..] => digits(&rest[1..], 8, 3),
            [b'\\', letter, tail @ ..] => {
                let offset = CONTROL_LETTERS.iter().position(|known| known == letter);
                (offset.map_or(*letter, |offset| BELL + offset as u8).into(), tail)
            }
            [byte, tail @ ..] => (u32::from(*byte), tail),
            [] => return bytes,
        };
        bytes.push(byte as u8);
        rest = tail;
    }
}

fn unicode_escape(text: &[u8]) -> Option<(char, &[u8])> {
    let code = |text, prefix: &[u8], length| {
        let text = <[u8]>::strip_prefix(text, prefix)?;
        let (code, rest) = digits(text, 16, length);
        (text.len() - rest.len() == length).then_some((code, rest))
    };
    let (first, rest) = code(text, b"\\u", 4).or_else(|| code(text, b"\\U", 8))?;
    if let Some(char) = char::from_u32(first) {
        return Some((char, rest));
    }
    let (second, rest) = code(rest, b"\\u", 4)?;
    Some((char::decode_utf16([first as u16, second as u16]).next()?.ok()?, rest))
}

fn digits(text: &[u8], radix: u32, most: usize) -> (u32, &[u8]) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) =
        digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
    (value, &text[count..])
}

/// Whether the text has an escape that `protoc` does not know, as in the pattern `\d+`.
pub fn has_unknown_escape(text: &str) -> bool {
    let mut chars = text.chars();
    while chars.any(|char| char == '\\') {
        if chars.next().is_some_and(|letter| !"abtnvfrxXuU01234567?'\"\\".contains(letter)) {
            return true;
        }
    }
    false
}

/// The value of a decimal, octal or hexadecimal literal.
pub fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        // Confluent reads `08` as decimal.
        [b'0', ..] => u64::from_str_radix(digits, 8).or_else(|_| digits.parse()),
        _ => digits.parse(),
    };
    Some(sign * i128::from(magnitude.ok()?))
}

/// The normal spelling of a number: in decimal, and with no fraction if it is whole. It is `None`
/// if the text is no number, or is a word such as `inf`, which may also name an enum's value.
pub fn number(text: &str) -> Option<String> {
    if !text.trim_start_matches(['-', '.']).starts_with(|char: char| char.is_ascii_digit()) {
        return None;
    }
    if let Some(value) = integer(text).filter(|_| text != "-0") {
        return Some(value.to_string());
    }
    let value: f64 = text.strip_suffix(['f', 'F']).unwrap_or(text).parse().ok()?;
    let text = format!("{value:?}");
    Some(text.strip_suffix(".0").unwrap_or(&text).to_owned())
}

/// Whether the text can be printed without quotes, and still be read as one name or number.
pub fn is_word(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte))
}

pub fn indented(text: &str) -> String {
    text.lines().flat_map(|line| ["  ", line, "\n"]).collect()
}

/// Items in brackets: one stays on its line, and several get a line each.
pub fn bracketed(items: &[String]) -> String {
    match items {
        [only] => format!("[{only}]"),
        _ => format!("[\n{}]", indented(&items.join(",\n"))),
    }
}
