//! Small random changes to bytes, text, JSON and Protobuf.

use regex::Regex;
use serde_json::Value;

use crate::support::Dice;

/// Values at the edges, written as JSON.
const ODD_VALUES: &str = r##"null true 0 -1 -0.0 1.5 1e308 1e-320 2147483648 18446744073709551615
    -9223372036854775808 "" "." "a.b" "#" "#/$defs/x" "(" "\u0000" "\"\\\n" "é😀" "null" "NaN"
    "record" "int" [] [[]] {} {"$ref":"#"} {"not":{}} {"type":"array"} ["null","null"]"##;

const ODD_TOKENS: &str = r#"{ } [ ] ( ) < > ; , = . - " ' \ /* // 0 -1 0x7fffffff 017 536870912
    19000 99999999999999999999 1e999 inf nan max true "" "\0" "\xff" "\ud800" "é\n" optional
    repeated required group map oneof stream public bytes double .shop.Order"#;

const ODD_BYTES: [&[u8]; 9] = [
    b"\0",
    b"\x01",
    b"\x7f",
    b"\x80",
    b"\xff\xff\xff\xff\x0f",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    b"\\ud800",
    b"\"",
    b"\n",
];

pub fn pick_word<'a>(dice: &mut Dice, words: &'a str) -> &'a str {
    dice.pick(&Vec::from_iter(words.split_whitespace()))
}

pub fn mutate_bytes(dice: &mut Dice, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..=dice.below(2) {
        let start = dice.below(bytes.len() + 1);
        let end = bytes.len().min(start + 1 + dice.below(8));
        match dice.below(10) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(start..end)),
            2 => drop(bytes.splice(start..start, dice.pick(&ODD_BYTES).to_vec())),
            3 => {
                let run = bytes[start..end].repeat(dice.pick(&[1, 2, 300]));
                bytes.splice(start..start, run);
            }
            // Lengths stay right, so that a binary parser gets further.
            _ if start == end => {}
            4 | 5 => bytes[start] = dice.pick(&ODD_BYTES)[0],
            _ => bytes[start] ^= 1 << dice.below(8),
        }
    }
    bytes
}

fn mutate_text(dice: &mut Dice, text: &str) -> String {
    String::from_utf8_lossy(&mutate_bytes(dice, text.as_bytes())).into_owned()
}

/// Some value within this one, or itself.
fn somewhere<'a>(dice: &mut Dice, value: &'a mut Value) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|object| object.len()));
    let Some(count) = count.filter(|count| *count > 0 && !dice.one_in(6)) else { return value };
    let index = dice.below(count);
    match value {
        Value::Array(items) => somewhere(dice, &mut items[index]),
        Value::Object(fields) => somewhere(dice, fields.values_mut().nth(index).unwrap()),
        scalar => scalar,
    }
}

/// Mostly keeps the JSON well formed, and grafts on parts of the donor.
pub fn mutate_json(dice: &mut Dice, text: &str, donor: &str) -> String {
    if dice.one_in(6) {
        return mutate_text(dice, text);
    }
    let [mut root, mut donor] =
        [text, donor].map(|json| serde_json::from_str::<Value>(json).unwrap());
    for _ in 0..=dice.below(2) {
        let graft = match dice.one_in(2) {
            true => serde_json::from_str(pick_word(dice, ODD_VALUES)).unwrap(),
            false => somewhere(dice, &mut donor).clone(),
        };
        match (somewhere(dice, &mut root), graft) {
            (Value::Object(fields), Value::Object(more)) => fields.extend(more),
            (Value::Object(fields), _) if dice.one_in(2) => fields.retain(|_, _| !dice.one_in(3)),
            (Value::Array(items), graft) if dice.one_in(2) => items.push(graft),
            (Value::String(text), _) if dice.one_in(3) => *text = mutate_text(dice, text),
            (place, graft) => *place = graft,
        }
    }
    root.to_string()
}

/// Changes a line, a token or some bytes.
pub fn mutate_protobuf(dice: &mut Dice, token: &Regex, text: &str, donor: &str) -> String {
    let tokens: Vec<_> = token.find_iter(text).collect();
    let (old, mut text) = (dice.pick(&tokens), text.to_owned());
    let is_alike = |token: &&str| {
        let class = |text: &str| {
            text.chars().next().map(|first| (first.is_alphabetic(), first.is_numeric()))
        };
        class(token) == class(old.as_str())
    };
    match dice.below(6) {
        0 => return mutate_text(dice, &text),
        1 | 2 => text.replace_range(old.range(), pick_word(dice, ODD_TOKENS)),
        3 => {
            let alike: Vec<_> =
                tokens.iter().map(|token| token.as_str()).filter(is_alike).collect();
            text.replace_range(old.range(), dice.pick(&alike));
        }
        _ => {
            let mut lines: Vec<_> = text.lines().collect();
            let (start, line) =
                (dice.below(lines.len()), dice.pick(&Vec::from_iter(donor.lines())));
            lines.splice(start..start + dice.below(2), [line]);
            return lines.join("\n");
        }
    }
    text
}
