//! A schema as a table of fields. It is for people to read, and proves nothing.
//!
//! Each format says what one of its types looks like, as a [`Shape`], and `walk` lays those out.

mod changes;
mod shape;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeSet;

pub(super) use shape::{Member, Shape, TypeGraph, shown};
pub(super) use walk::table;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldTable {
    pub description: Option<String>,
    /// What holds for the payload as a whole, where no row stands for it.
    pub constraints: Vec<String>,
    /// The payload as a whole, for comparing.
    root: Option<Field>,
    /// Whether the first row says again what `root` does.
    is_root_a_row: bool,
    /// In the order of declaration, depth first.
    pub rows: Vec<Field>,
    /// Whether the schema has more fields, or deeper ones, than a table shows.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Unique in its table and stable between revisions: `/items/*/quantity`, with a variant's
    /// label in brackets as one more step.
    pub path: String,
    /// For a variant, its label.
    pub name: String,
    /// 0 for a top-level field.
    pub depth: usize,
    /// Such as `array of object`, `string or null` or `one of 3`.
    pub kind: String,
    pub presence: Presence,
    /// Short phrases, such as `≥ 1` or `format date-time`.
    pub constraints: Vec<String>,
    /// Every allowed value, if they are listed. A constraint may quote only the first.
    pub values: BTreeSet<String>,
    pub description: Option<String>,
    pub is_deprecated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    /// The row heads one branch of a union.
    Variant,
}

#[cfg(test)]
impl FieldTable {
    /// A line a row, indented by its depth. `!` marks a required field and `|` a variant.
    pub(super) fn lines(&self) -> Vec<String> {
        let line = |row: &Field| {
            let mark = match row.presence {
                Presence::Required => "!",
                Presence::Optional => "",
                Presence::Variant => "|",
            };
            let head = format!("{}{}{mark} {}", " ".repeat(row.depth), row.path, row.kind);
            let notes = row.constraints.iter().chain(&row.description).map(String::as_str);
            let notes = notes.chain(row.is_deprecated.then_some("deprecated"));
            notes.fold(head, |line, note| line + "; " + note)
        };
        self.rows.iter().map(line).collect()
    }
}
