//! The stored text of a schema, as Confluent writes it. Guids are hashed from it.

use std::borrow::Cow;

use jsonschema::{
    JsonType,
    json::{Array as _, Node as _, Object as _},
};

use super::{
    Document, Node,
    parse::{not_a_schema, not_json, standard_json},
    text_of,
};
use crate::{InvalidSchema, jackson};

/// The same document without whitespace, and with sorted keys if `normalize` is set.
///
/// Numbers keep their digits and strings only the escapes that JSON demands. A repeated key
/// keeps its first position and its last value.
pub fn render(text: &str, normalize: bool) -> Result<String, InvalidSchema> {
    let text = standard_json(text);
    let document = Document::parse(text.as_bytes()).map_err(not_json)?;
    if !matches!(document.root().json_type(), JsonType::Object | JsonType::Boolean) {
        return Err(not_a_schema());
    }
    let mut renderer = Renderer { out: String::with_capacity(text.len()), normalize };
    renderer.value(document.root());
    Ok(renderer.out)
}

struct Renderer {
    out: String,
    normalize: bool,
}

impl Renderer {
    fn value(&mut self, node: Node<'_>) {
        if let Some(string) = node.as_string() {
            self.string(string);
        } else if let Some(array) = node.as_array() {
            self.sequence(['[', ']'], array.elements(), Self::value);
        } else if let Some(object) = node.as_object() {
            if self.normalize {
                let mut members: Vec<_> = object.members().collect();
                members.sort_unstable_by(|(left, _), (right, _)| jackson::key_order(left, right));
                self.sequence(['{', '}'], members.into_iter(), Self::member);
            } else {
                self.sequence(['{', '}'], object.members(), Self::member);
            }
        } else if node.is_number() {
            self.out.push_str(&jackson::big_decimal(text_of(node)));
        } else {
            self.out.push_str(text_of(node));
        }
    }

    fn member(&mut self, (key, value): (Cow<'_, str>, Node<'_>)) {
        self.string(key);
        self.out.push(':');
        self.value(value);
    }

    fn string(&mut self, string: Cow<'_, str>) {
        match string {
            // Only a string without escapes can be borrowed from the text.
            Cow::Borrowed(plain) => self.out.extend(["\"", plain, "\""]),
            Cow::Owned(unescaped) => jackson::write_string(&mut self.out, &unescaped),
        }
    }

    fn sequence<T>(
        &mut self,
        [open, close]: [char; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        self.out.push(open);
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            write(self, item);
        }
        self.out.push(close);
    }
}
