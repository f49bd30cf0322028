//! Schemas that are imported from another registry. The text that a registry has printed is told
//! from a hand-written file without parsing it.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, de::IgnoredAny};

use super::{Format, InvalidSchema, Source, bom, render};

macro_rules! pattern {
    ($text:literal) => {
        LazyLock::new(|| Regex::new($text).expect("the pattern is valid"))
    };
}

/// The text to store for a schema that comes from another registry.
///
/// A text that is laid out as registries print is kept to the byte, since its guid is a hash of it.
/// Any other is rendered as usual, if it can be. What is plainly no schema is refused.
pub fn render_imported(submitted: &Source) -> Result<String, InvalidSchema> {
    let (format, text) = (submitted.format(), &**submitted.text());
    let bare = without_layout(format, text);
    let is_printed = match format {
        Format::Protobuf => is_printed_protobuf(text),
        Format::Avro => bare == text && is_printed_avro(text),
        Format::Json | Format::Unknown(_) => bare == text,
    };
    match render(submitted, false) {
        Ok(_) if is_printed => Ok(text.to_owned()),
        Err(_) if resembles_schema(submitted, &bare, is_printed) => Ok(bare.into_owned()),
        rendered => rendered,
    }
}

/// JSON without the whitespace between its tokens, however deep it is. Protobuf keeps its lines.
pub fn without_layout(format: Format, text: &str) -> Cow<'_, str> {
    static STRING_OR_SPACE: LazyLock<Regex> = pattern!(r#"("(?:[^"\\]|\\.)*")|[ \t\r\n]+"#);
    match format {
        Format::Avro | Format::Json => STRING_OR_SPACE.replace_all(bom::strip(text), "$1"),
        Format::Protobuf | Format::Unknown(_) => bom::strip(text).into(),
    }
}

/// Whether Avro's Java library could have printed the text. It starts with `type`, puts a name
/// before its namespace, and unwraps a primitive.
fn is_printed_avro(text: &str) -> bool {
    static HAND_WRITTEN: LazyLock<Regex> =
        pattern!(r#"\A\{"[^t]|"namespace":"[^"]*","name":|(\A|"type":)\{"type":"\w+"\}"#);
    !HAND_WRITTEN.is_match(text)
}

/// Whether the text has none of the marks of a hand-written Protobuf file.
fn is_printed_protobuf(text: &str) -> bool {
    static STRING: LazyLock<Regex> = pattern!(r#""(?:[^"\\\n]|\\.)*""#);
    static HAND_WRITTEN: LazyLock<Regex> = pattern!(
        r"(?mx)
          // | /\* | [\t\r\u{feff}]             # A comment, or other whitespace
        | ;. | \{[^}\n] | [^\n]\z | \n\n\n\z    # Lines that end elsewhere
        | \A\x20 | ^\S.*\{\n\x20{3}             # Another indent
        | ^syntax\x20.*\n\npackage\x20          # Blank lines in other places
        | ^(syntax|package)\x20.*\n(import|option|message|enum|extend|service)\x20
        | ^\}\n\n(message|enum)\x20"
    );
    text.contains([';', '{']) && !HAND_WRITTEN.is_match(&STRING.replace_all(text, "\"\""))
}

/// Whether a text that cannot be rendered still has the outline of its format.
fn resembles_schema(submitted: &Source, bare: &str, is_printed: bool) -> bool {
    #[derive(Deserialize)]
    struct Typed {
        #[serde(rename = "type")]
        _type: IgnoredAny,
    }
    // Values that are ignored are checked for their syntax alone, at any depth.
    let text = bom::strip(submitted.text());
    let is_json = || serde_json::from_str::<IgnoredAny>(text).is_ok();
    match (submitted.format(), bare.chars().next()) {
        (Format::Json, Some('{')) | (Format::Avro, Some('[')) => is_json(),
        (Format::Avro, Some('{')) => serde_json::from_str::<Typed>(text).is_ok(),
        (Format::Avro, Some('"')) => is_json() && !submitted.imports().is_empty(),
        (Format::Protobuf, _) => resembles_protobuf(text, is_printed),
        _ => false,
    }
}

fn resembles_protobuf(text: &str, is_printed: bool) -> bool {
    static STRING_OR_COMMENT: LazyLock<Regex> =
        pattern!(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|//.*|(?s:/\*.*?\*/)"#);
    static OUTLINE: LazyLock<Regex> = pattern!(
        r"(?s)\A\s*((syntax|edition)\s*=|(import|option)\W|(package|message|enum|extend|service)\s+[\w.]).*[;}]\s*\z"
    );
    let code = STRING_OR_COMMENT.replace_all(text, " ");
    // Confluent prints some defaults without their quotes, and those may hold a brace.
    OUTLINE.is_match(&code)
        && (is_printed || code.matches('{').count() == code.matches('}').count())
}
