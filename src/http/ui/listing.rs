//! JSON laid out for reading, with remarks at the values that they are about.

use std::io::Cursor;

use askama::Template;
use eventry_schema::{Format, Source, pointer::unescaped};
use serde_json::Value;

/// Past this, only the values with a remark are shown.
const MAX_LINES: usize = 3000;

#[derive(Default, Template)]
#[template(path = "listing.html")]
pub(super) struct Listing {
    lines: Vec<Line>,
    is_cut: bool,
}

struct Line {
    depth: usize,
    /// The member's name, in JSON quotes.
    key: Option<String>,
    text: String,
    class: &'static str,
    has_comma: bool,
    remarks: Vec<String>,
}

/// What is left of a JSON Pointer, and what there is to say of the value there.
type Remark<'a> = (&'a str, &'a str);

impl Listing {
    /// A remark about a value that is absent goes to the nearest one that is there.
    pub fn of<'a>(value: &Value, remarks: impl IntoIterator<Item = Remark<'a>>) -> Self {
        let mut listing = Self::default();
        listing.write(None, value, 0, false, remarks.into_iter().collect());
        listing
    }

    fn write(
        &mut self,
        key: Option<&str>,
        value: &Value,
        depth: usize,
        has_comma: bool,
        mut remarks: Vec<Remark<'_>>,
    ) {
        if self.lines.len() >= MAX_LINES && remarks.is_empty() {
            self.is_cut = true;
            return;
        }
        let key = key.map(|key| Value::from(key).to_string());
        let line = |key, text: &str, class, has_comma| Line {
            depth,
            key,
            text: text.to_owned(),
            class,
            has_comma,
            remarks: Vec::new(),
        };
        let first = self.lines.len();
        let (brackets, children): (_, Vec<_>) = match value {
            Value::Object(map) => {
                (["{", "}"], map.iter().map(|(key, member)| (Some(&**key), member)).collect())
            }
            Value::Array(items) => (["[", "]"], items.iter().map(|item| (None, item)).collect()),
            _ => Default::default(),
        };
        if children.is_empty() {
            let class = if value.is_string() { "string" } else { "literal" };
            self.lines.push(line(key, &value.to_string(), class, has_comma));
        } else {
            self.lines.push(line(key, brackets[0], "", false));
            for (position, (key, child)) in children.iter().enumerate() {
                let is_step = |step: &str| match key {
                    Some(key) => unescaped(step) == *key,
                    None => step.parse() == Ok(position) || step == "*" && children.len() == 1,
                };
                let own = take_within(&mut remarks, is_step);
                self.write(*key, child, depth + 1, position + 1 < children.len(), own);
            }
            self.lines.push(line(None, brackets[1], "", has_comma));
        }
        self.lines[first].remarks = remarks.iter().map(|(_, text)| (*text).to_owned()).collect();
    }
}

/// Takes out the remarks whose pointer starts with a certain step, and drops that step.
fn take_within<'a>(
    remarks: &mut Vec<Remark<'a>>,
    is_step: impl Fn(&str) -> bool,
) -> Vec<Remark<'a>> {
    let mut taken = Vec::new();
    remarks.retain(|(pointer, text)| {
        let step = pointer.split('/').nth(1).filter(|step| is_step(step));
        taken.extend(step.map(|step| (&pointer[1 + step.len()..], *text)));
        step.is_none()
    });
    taken
}

/// A schema's text as people would write it.
pub(super) fn pretty_text(source: &Source) -> String {
    let document = serde_json::from_str(source.text()).ok();
    let document = document.filter(|_| source.format() != Format::Protobuf);
    document.as_ref().map_or_else(|| source.text().to_string(), indented)
}

/// Deep nesting can make the indentation a hundred times the text, which then stays on one line.
pub(super) fn indented(value: &Value) -> String {
    let compact = value.to_string();
    let mut room = Cursor::new(vec![0; 8 * compact.len() + 4096].into_boxed_slice());
    match serde_json::to_writer_pretty(&mut room, value) {
        Ok(()) => String::from_utf8_lossy(&room.get_ref()[..room.position() as usize]).into_owned(),
        Err(_) => compact,
    }
}
