//! Lays shapes out as rows, within bounds. It goes level by level, so that the rows which are left
//! out are the deepest.

use std::{
    collections::{HashMap, VecDeque},
    iter::successors,
};

use super::{Field, FieldTable, Member, Presence, Shape, TypeGraph};
use crate::{budget::Budget, wording::cut};

const MAX_ROWS: usize = 2000;
const MAX_DEPTH: usize = 32;
const MAX_STEPS: usize = 400_000;
const MAX_CONSTRAINTS: usize = 16;
const MAX_DESCRIPTION_CHARS: usize = 2000;

pub fn build_table<G: TypeGraph>(graph: &G, root: &G::Node) -> FieldTable {
    let mut builder = TableBuilder {
        graph,
        budget: Budget::new(MAX_STEPS),
        table: FieldTable::default(),
        rows: Vec::new(),
        pending: VecDeque::new(),
        uses_of_path: HashMap::new(),
        ancestors: Vec::new(),
    };
    builder.add_root(graph.shape(root, &builder.budget));
    while let Some((members, parent)) = builder.pending.pop_front() {
        builder.add_members(members, &parent);
    }
    builder.rows.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
    builder.table.rows = builder.rows.into_iter().map(|(_, row)| row).collect();
    builder.table.is_cut |= builder.budget.left() == 0;
    builder.table
}

struct TableBuilder<'g, G: TypeGraph> {
    graph: &'g G,
    budget: Budget,
    table: FieldTable,
    /// The rows so far, each with its position as [`Parent::position`] describes it.
    rows: Vec<(Vec<usize>, Field)>,
    pending: VecDeque<(Vec<Member<G::Node>>, Parent)>,
    uses_of_path: HashMap<String, usize>,
    /// The types that have been entered, each with its path, so that a recursive type is noticed.
    ancestors: Vec<Ancestor<G::Identity>>,
}

struct Ancestor<Identity> {
    identity: Identity,
    path: String,
    outer: Option<usize>,
}

/// What the rows below one row share.
#[derive(Default)]
struct Parent {
    path: String,
    /// The index among its siblings of each row down to here. Sorting by it puts rows depth first.
    position: Vec<usize>,
    /// The index, among the ancestors, of the innermost type that holds these rows.
    inside: Option<usize>,
}

impl<G: TypeGraph> TableBuilder<'_, G> {
    fn add_root(&mut self, shape: Shape<G>) {
        let has_fields = shape
            .members
            .iter()
            .any(|member| member.is_heading || member.presence != Presence::Variant);
        let needs_no_row = shape.element.is_none()
            && (has_fields && !shape.kind.starts_with("array")
                || matches!(shape.kind.as_str(), "object" | "message"));
        self.table.description = shape.description.as_deref().and_then(description);
        let mut root = blank_row("(root)".to_owned(), "(root)".to_owned(), 0, Presence::Required);
        let mut parent = Parent::default();
        let members = self.fill(&mut root, shape, &mut parent);
        if needs_no_row {
            self.table.constraints.clone_from(&root.constraints);
            self.table.is_root_a_row = members
                .first()
                .is_some_and(|member| member.is_heading && member.presence == Presence::Variant);
        } else {
            self.table.is_root_a_row = true;
            parent.position.push(0);
            let row = Field { path: "/".to_owned(), description: None, ..root.clone() };
            self.rows.push((parent.position.clone(), row));
        }
        self.table.root = Some(root);
        self.pending.push_back((members, parent));
    }

    fn add_members(&mut self, members: Vec<Member<G::Node>>, parent: &Parent) {
        let depth = parent.position.len();
        for (index, member) in members.into_iter().enumerate() {
            if self.rows.len() == MAX_ROWS || depth == MAX_DEPTH || self.budget.left() == 0 {
                self.table.is_cut = true;
                return;
            }
            let path = self.unique(format!("{}{}", parent.path, member.step));
            let mut below = Parent {
                path: if member.is_heading { parent.path.clone() } else { path.clone() },
                position: [&parent.position[..], &[index]].concat(),
                inside: parent.inside,
            };
            let shape = self.graph.shape(&member.node, &self.budget);
            let mut row = blank_row(path, member.name, depth, member.presence);
            let members = self.fill(&mut row, shape, &mut below);
            self.rows.push((below.position.clone(), row));
            self.pending.push_back((members, below));
        }
    }

    /// Fills in a row, and gives the members below it.
    fn fill(
        &mut self,
        row: &mut Field,
        shape: Shape<G>,
        below: &mut Parent,
    ) -> Vec<Member<G::Node>> {
        let members;
        (row.kind, members) = self.describe(row, shape, below, 0);
        row.constraints.truncate(MAX_CONSTRAINTS);
        members
    }

    /// Notes a shape and its elements in the row, and gives their kind and the innermost members.
    fn describe(
        &mut self,
        row: &mut Field,
        shape: Shape<G>,
        parent: &mut Parent,
        nesting: usize,
    ) -> (String, Vec<Member<G::Node>>) {
        let or_null = if shape.is_nullable { " or null" } else { "" };
        let each = if nesting == 0 { "" } else { "each: " };
        row.constraints
            .extend(shape.constraints.iter().map(|constraint| format!("{each}{constraint}")));
        row.values.extend(shape.values.iter().map(|value| format!("{each}{value}")));
        row.description = row.description.take().or_else(|| description(&shape.description?));
        row.is_deprecated |= shape.is_deprecated;

        if let Some(identity) = shape.identity {
            let at = |index: Option<usize>| index.map(|index| &self.ancestors[index]);
            let mut outer = successors(at(parent.inside), |ancestor| at(ancestor.outer));
            if let Some(Ancestor { path: first, .. }) =
                outer.find(|ancestor| ancestor.identity == identity)
            {
                let name = shape.title.unwrap_or(shape.kind);
                let first = if first.is_empty() { "the top" } else { first };
                return (format!("{name}{or_null} (recursive: see {first})"), Vec::new());
            }
            let outer = parent.inside.replace(self.ancestors.len());
            self.ancestors.push(Ancestor { identity, path: parent.path.clone(), outer });
        }
        self.table.is_cut |= nesting == MAX_DEPTH;
        let Some(element) = shape.element.filter(|_| nesting < MAX_DEPTH) else {
            return (shape.kind + or_null, shape.members);
        };
        parent.path.push_str("/*");
        let element = self.graph.shape(&element, &self.budget);
        let (inner, members) = self.describe(row, element, parent, nesting + 1);
        let inner = if inner.contains(" or ") { format!("({inner})") } else { inner };
        let comma = if shape.is_nullable { "," } else { "" };
        (format!("{} of {inner}{comma}{or_null}", shape.kind), members)
    }

    /// Makes a path unique, since two variants may have one label. No pointer has a `~` before a
    /// `#`, so the result cannot be taken by another field.
    fn unique(&mut self, path: String) -> String {
        let uses = self.uses_of_path.entry(path.clone()).or_default();
        *uses += 1;
        if *uses == 1 { path } else { format!("{path}~#{uses}") }
    }
}

fn blank_row(path: String, name: String, depth: usize, presence: Presence) -> Field {
    let (kind, constraints, values, description, is_deprecated) = Default::default();
    Field { path, name, depth, kind, presence, constraints, values, description, is_deprecated }
}

fn description(text: &str) -> Option<String> {
    Some(cut(text.trim(), MAX_DESCRIPTION_CHARS)).filter(|text| !text.is_empty())
}
