//! Lays shapes out as rows, within bounds.

use std::collections::HashMap;

use super::{Field, FieldTable, Member, Outline, Presence, Shape};
use crate::schema::{budget::Budget, wording::cut};

const MAX_ROWS: usize = 2000;
const MAX_DEPTH: usize = 32;
const MAX_STEPS: usize = 400_000;
const MAX_CONSTRAINTS: usize = 16;
const MAX_DESCRIPTION_CHARS: usize = 2000;

pub fn table<O: Outline>(outline: &O, root: &O::Node) -> FieldTable {
    let mut walk = Walk {
        outline,
        budget: Budget::new(MAX_STEPS),
        table: FieldTable::default(),
        uses_of_path: HashMap::new(),
        ancestors: Vec::new(),
    };
    let shape = outline.shape(root, &walk.budget);
    walk.table.description = shape.description.as_deref().and_then(description);
    let has_fields =
        shape.members.iter().any(|it| it.is_heading || it.presence != Presence::Variant);
    if has_fields && !shape.kind.starts_with("array")
        || matches!(shape.kind.as_str(), "object" | "message")
    {
        walk.table.constraints = shape.constraints.into_iter().take(MAX_CONSTRAINTS).collect();
        walk.ancestors.extend(shape.identity.map(|identity| (identity, String::new())));
        walk.members(shape.members, "", 0);
    } else {
        let row = blank_row("/".to_owned(), "(root)".to_owned(), 0, Presence::Required);
        walk.row(row, Shape { description: None, ..shape }, String::new());
    }
    walk.table.is_cut |= walk.budget.left() == 0;
    walk.table
}

struct Walk<'o, O: Outline> {
    outline: &'o O,
    budget: Budget,
    table: FieldTable,
    uses_of_path: HashMap<String, usize>,
    /// The types that the walk is inside, each with its path.
    ancestors: Vec<(O::Identity, String)>,
}

impl<O: Outline> Walk<'_, O> {
    fn members(&mut self, members: Vec<Member<O::Node>>, parent: &str, depth: usize) {
        for Member { name, step, presence, is_heading, node } in members {
            if self.table.rows.len() == MAX_ROWS || depth == MAX_DEPTH || self.budget.left() == 0 {
                self.table.is_cut = true;
                return;
            }
            let path = self.unique(format!("{parent}{step}"));
            let below = if is_heading { parent.to_owned() } else { path.clone() };
            let shape = self.outline.shape(&node, &self.budget);
            self.row(blank_row(path, name, depth, presence), shape, below);
        }
    }

    /// Adds a row and those below it.
    fn row(&mut self, mut row: Field, shape: Shape<O>, mut below: String) {
        let outer = self.ancestors.len();
        let members;
        (row.kind, members) = self.describe(&mut row, shape, &mut below, 0);
        row.constraints.truncate(MAX_CONSTRAINTS);
        let depth = row.depth + 1;
        self.table.rows.push(row);
        self.members(members, &below, depth);
        self.ancestors.truncate(outer);
    }

    /// Notes a shape and its elements in the row, and gives their kind and the innermost members.
    fn describe(
        &mut self,
        row: &mut Field,
        shape: Shape<O>,
        path: &mut String,
        nesting: usize,
    ) -> (String, Vec<Member<O::Node>>) {
        let or_null = if shape.is_nullable { " or null" } else { "" };
        let each = if nesting == 0 { "" } else { "each: " };
        row.constraints.extend(shape.constraints.iter().map(|it| format!("{each}{it}")));
        row.description = row.description.take().or_else(|| description(&shape.description?));
        row.is_deprecated |= shape.is_deprecated;

        if let Some(identity) = shape.identity {
            if let Some((_, first)) = self.ancestors.iter().find(|(it, _)| *it == identity) {
                let name = shape.title.unwrap_or(shape.kind);
                let first = if first.is_empty() { "the top" } else { first };
                return (format!("{name}{or_null} (recursive: see {first})"), Vec::new());
            }
            self.ancestors.push((identity, path.clone()));
        }
        self.table.is_cut |= nesting == MAX_DEPTH;
        let Some(element) = shape.element.filter(|_| nesting < MAX_DEPTH) else {
            return (shape.kind + or_null, shape.members);
        };
        path.push_str("/*");
        let element = self.outline.shape(&element, &self.budget);
        let (inner, members) = self.describe(row, element, path, nesting + 1);
        let inner = if inner.contains(" or ") { format!("({inner})") } else { inner };
        let comma = if shape.is_nullable { "," } else { "" };
        (format!("{} of {inner}{comma}{or_null}", shape.kind), members)
    }

    /// Two variants may have one label. No pointer has a `~` before a `#`, so the result is free.
    fn unique(&mut self, path: String) -> String {
        let uses = self.uses_of_path.entry(path.clone()).or_default();
        *uses += 1;
        if *uses == 1 { path } else { format!("{path}~#{uses}") }
    }
}

fn blank_row(path: String, name: String, depth: usize, presence: Presence) -> Field {
    let (kind, constraints, description, is_deprecated) = Default::default();
    Field { path, name, depth, kind, presence, constraints, description, is_deprecated }
}

fn description(text: &str) -> Option<String> {
    Some(cut(text.trim(), MAX_DESCRIPTION_CHARS)).filter(|text| !text.is_empty())
}
