//! What differs between two schemas, by field and as text.

use std::time::Duration;

use askama::Template;
use eventry_core::{
    State,
    registry::{Version, VersionNumber},
};
use eventry_schema::{Field, InvalidSchema, Loader};
use similar::{ChangeTag, TextDiff};

use super::listing::pretty_text;

const CONTEXT_LINES: usize = 3;
const MAX_LINES: usize = 5000;
/// Past this time the diff is still correct, but may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_millis(300);

#[derive(Template)]
#[template(path = "diff.html")]
pub(super) struct Diff {
    fields: Vec<FieldChange>,
    are_fields_cut: bool,
    /// A version that cannot be analysed, which leaves only the texts to compare.
    fault: Option<(VersionNumber, InvalidSchema)>,
    /// `None` stands between runs of lines that are not adjacent.
    lines: Vec<Option<DiffLine>>,
}

struct FieldChange {
    old: Option<Field>,
    new: Option<Field>,
}

impl FieldChange {
    /// The listed values that only one side has, each after a word for it.
    fn values(&self) -> Vec<(&'static str, String)> {
        let Some((old, new)) = self.old.as_ref().zip(self.new.as_ref()) else { return Vec::new() };
        // A list that comes or goes as a whole shows in the constraints.
        if old.values.is_empty() || new.values.is_empty() {
            return Vec::new();
        }
        let only = |(word, of, other): (&'static str, &Field, &Field)| {
            let values = Vec::from_iter(of.values.difference(&other.values).map(String::as_str));
            (!values.is_empty()).then(|| (word, values.join(", ")))
        };
        [("Values removed", old, new), ("Values added", new, old)]
            .into_iter()
            .filter_map(only)
            .collect()
    }

    /// The rows to show: a class, a word and the field.
    fn rows(&self) -> Vec<(&'static str, &'static str, &Field)> {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => vec![("old", "was", old), ("new", "is now", new)],
            (Some(old), None) => vec![("old", "removed", old)],
            (None, new) => new.iter().map(|new| ("new", "added", new)).collect(),
        }
    }
}

struct DiffLine {
    class: &'static str,
    sign: char,
    numbers: [Option<usize>; 2],
    text: String,
}

impl Diff {
    pub fn of(state: &State, versions: [&Version; 2], loader: &dyn Loader) -> Self {
        let [old_text, new_text] = versions.map(|version| text(state, version));
        let lines = line_changes(&old_text, &new_text);
        let tables = versions.map(|version| {
            let schema = loader.load(state.registry.source(&version.schema));
            schema.map(|schema| schema.fields()).map_err(|fault| (version.number, fault))
        });
        match tables {
            [Ok(old), Ok(new)] => Self {
                are_fields_cut: old.is_cut || new.is_cut,
                fields: old
                    .changes(&new)
                    .into_iter()
                    .map(|(old, new)| FieldChange { old: old.cloned(), new: new.cloned() })
                    .collect(),
                fault: None,
                lines,
            },
            [Err(fault), _] | [_, Err(fault)] => {
                Self { fields: Vec::new(), are_fields_cut: false, fault: Some(fault), lines }
            }
        }
    }
}

/// A version's text, preceded by its references, which can change while the text stays the same.
fn text(state: &State, version: &Version) -> String {
    let references = version.schema.content.references.iter();
    let references = references.map(|reference| {
        format!("// {} is version {} of {}\n", reference.name, reference.version, reference.subject)
    });
    references.chain([pretty_text(state.registry.source(&version.schema))]).collect()
}

fn line_changes(old: &str, new: &str) -> Vec<Option<DiffLine>> {
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(old, new);
    let runs = diff.grouped_ops(CONTEXT_LINES);
    let lines = runs.iter().flat_map(|run| {
        let lines = run.iter().flat_map(|step| diff.iter_changes(step)).map(|change| {
            let (class, sign) = match change.tag() {
                ChangeTag::Delete => ("old", '−'),
                ChangeTag::Insert => ("new", '+'),
                ChangeTag::Equal => ("", ' '),
            };
            let numbers = [change.old_index(), change.new_index()].map(|at| at.map(|at| at + 1));
            Some(DiffLine { class, sign, numbers, text: change.value().trim_end().to_owned() })
        });
        [None].into_iter().chain(lines)
    });
    lines.skip(1).take(MAX_LINES).collect()
}
