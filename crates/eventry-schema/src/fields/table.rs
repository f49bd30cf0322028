//! The table and its rows.

use std::collections::BTreeSet;

/// A schema's fields, each as one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldTable {
    pub description: Option<String>,
    /// The constraints on the payload as a whole, if no row stands for it.
    pub constraints: Vec<String>,
    /// The payload as a whole. It is kept so that two tables can be compared.
    pub(super) root: Option<Field>,
    /// Whether the first row repeats `root`.
    pub(super) is_root_a_row: bool,
    /// The fields in the order of their declaration, depth first.
    pub rows: Vec<Field>,
    /// Whether the schema has more fields, or deeper ones, than a table shows.
    pub is_cut: bool,
}

/// One row of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// A path such as `/items/*/quantity`, which is unique in its table and stable between
    /// revisions. A variant's label in brackets is one more step.
    pub path: String,
    /// The field's name, or a variant's label.
    pub name: String,
    /// How deep the field is nested. It is 0 for a top-level field.
    pub depth: usize,
    /// The type in words, such as `array of object`, `string or null` or `one of 3`.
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
    /// One line for each row, indented by its depth. `!` marks a required field and `|` a variant.
    pub(crate) fn lines(&self) -> Vec<String> {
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
