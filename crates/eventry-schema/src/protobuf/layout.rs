//! What Confluent's text keeps and a descriptor has no place for: which ranges, names and
//! extensions share a statement. It is held in the syntax tree's `source_code_info`, and is never
//! sent to a client.

use std::collections::HashMap;

use prost_types::{FileDescriptorProto, SourceCodeInfo, source_code_info::Location};

#[derive(Clone, Copy, PartialEq)]
pub enum StatementKind {
    ReservedRanges,
    ReservedNames,
    ExtensionRanges,
    Extend,
    /// Not a statement: the file is normalized, so `default` and `json_name` sort among the options.
    Normalized,
}

const KINDS: [StatementKind; 5] = [
    StatementKind::ReservedRanges,
    StatementKind::ReservedNames,
    StatementKind::ExtensionRanges,
    StatementKind::Extend,
    StatementKind::Normalized,
];

pub struct Statement {
    pub kind: StatementKind,
    /// For each of its items, whether it was written with `to`.
    pub items: Vec<bool>,
}

/// The path from the file to a message or an enum, by their positions.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct DeclarationPath(Vec<i32>);

impl DeclarationPath {
    pub fn message(&self, position: usize) -> Self {
        Self([&self.0[..], &[position as i32]].concat())
    }

    pub fn enumeration(&self, position: usize) -> Self {
        Self([&self.0[..], &[!(position as i32)]].concat())
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }
}

#[derive(Default)]
pub struct Layout(HashMap<DeclarationPath, Vec<Statement>>);

impl Layout {
    pub fn normalized() -> Self {
        let mut layout = Self::default();
        layout.add(&DeclarationPath::default(), StatementKind::Normalized, Vec::new());
        layout
    }

    pub fn is_normalized(&self) -> bool {
        self.statements(&DeclarationPath::default())
            .first()
            .is_some_and(|first| first.kind == StatementKind::Normalized)
    }

    pub fn add(&mut self, owner: &DeclarationPath, kind: StatementKind, items: Vec<bool>) {
        self.0.entry(owner.clone()).or_default().push(Statement { kind, items });
    }

    pub fn statements(&self, owner: &DeclarationPath) -> &[Statement] {
        self.0.get(owner).map_or(&[], Vec::as_slice)
    }

    pub fn of(file: &FileDescriptorProto) -> Self {
        let mut layout = Self::default();
        for location in file.source_code_info.iter().flat_map(|info| &info.location) {
            if let [kind, items @ ..] = &location.span[..] {
                let items = items.iter().map(|&item| item == 1).collect();
                layout.add(&DeclarationPath(location.path.clone()), KINDS[*kind as usize], items);
            }
        }
        layout
    }

    pub fn store_in(self, file: &mut FileDescriptorProto) {
        let mut location = Vec::new();
        for (DeclarationPath(path), statements) in self.0 {
            location.extend(statements.into_iter().map(|Statement { kind, items }| {
                let span = [kind as i32].into_iter().chain(items.into_iter().map(i32::from));
                Location { path: path.clone(), span: span.collect(), ..Default::default() }
            }));
        }
        location.sort_by(|one, other| one.path.cmp(&other.path));
        file.source_code_info = (!location.is_empty()).then_some(SourceCodeInfo { location });
    }
}
