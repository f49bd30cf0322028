//! What Confluent's text keeps and a descriptor has no place for: which ranges, names and
//! extensions share a statement. It travels in the tree's `source_code_info`, and never leaves.

use std::collections::HashMap;

use prost_types::{FileDescriptorProto, SourceCodeInfo, source_code_info::Location};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    ReservedRanges,
    ReservedNames,
    ExtensionRanges,
    Extend,
    /// Not a statement: the file is normalized, so `default` and `json_name` sort among the options.
    Normalized,
}

const KINDS: [Kind; 5] = [
    Kind::ReservedRanges,
    Kind::ReservedNames,
    Kind::ExtensionRanges,
    Kind::Extend,
    Kind::Normalized,
];

pub struct Statement {
    pub kind: Kind,
    /// For each of its items, whether it was written with `to`.
    pub items: Vec<bool>,
}

/// The way from the file to a message or an enum, by positions.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<i32>);

impl Path {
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
pub struct Layout(HashMap<Path, Vec<Statement>>);

impl Layout {
    pub fn normalized() -> Self {
        let mut layout = Self::default();
        layout.add(&Path::default(), Kind::Normalized, Vec::new());
        layout
    }

    pub fn is_normalized(&self) -> bool {
        self.statements(&Path::default())
            .first()
            .is_some_and(|first| first.kind == Kind::Normalized)
    }

    pub fn add(&mut self, owner: &Path, kind: Kind, items: Vec<bool>) {
        self.0.entry(owner.clone()).or_default().push(Statement { kind, items });
    }

    pub fn statements(&self, owner: &Path) -> &[Statement] {
        self.0.get(owner).map_or(&[], Vec::as_slice)
    }

    pub fn of(file: &FileDescriptorProto) -> Self {
        let mut layout = Self::default();
        for location in file.source_code_info.iter().flat_map(|info| &info.location) {
            if let [kind, items @ ..] = &location.span[..] {
                let items = items.iter().map(|&item| item == 1).collect();
                layout.add(&Path(location.path.clone()), KINDS[*kind as usize], items);
            }
        }
        layout
    }

    pub fn store_in(self, file: &mut FileDescriptorProto) {
        let mut location = Vec::new();
        for (Path(path), statements) in self.0 {
            location.extend(statements.into_iter().map(|Statement { kind, items }| {
                let span = [kind as i32].into_iter().chain(items.into_iter().map(i32::from));
                Location { path: path.clone(), span: span.collect(), ..Default::default() }
            }));
        }
        location.sort_by(|one, other| one.path.cmp(&other.path));
        file.source_code_info = (!location.is_empty()).then_some(SourceCodeInfo { location });
    }
}
