//! Which of the reader's types stands for one of the writer's, whatever is inside them.

use std::{collections::HashMap, mem::discriminant};

use crate::schema::{
    avro::model::{Branches, Kind, Model, Type, TypeId},
    budget::{Budget, Exhausted},
};

pub fn is_same_kind(writer: &Type, reader: &Type) -> bool {
    discriminant(&writer.kind) == discriminant(&reader.kind)
}

/// Names match without their namespaces, and aliases with them.
pub fn can_read(writer: &Type, reader: &Type) -> bool {
    if let (Kind::Primitive(written), Kind::Primitive(read)) = (&writer.kind, &reader.kind) {
        return written.readers().contains(read);
    }
    is_same_kind(writer, reader)
        && writer.named.as_ref().zip(reader.named.as_ref()).is_none_or(|(written, read)| {
            written.name.simple() == read.name.simple() || read.aliases.contains(&written.name)
        })
}

/// A reader's union, indexed so that a wide one is not scanned for each of the writer's types.
pub struct Choice<'a> {
    model: &'a Model,
    branches: &'a Branches,
    by_alias: HashMap<&'a str, TypeId>,
    by_simple_name: HashMap<&'a str, TypeId>,
}

impl<'a> Choice<'a> {
    pub fn new(
        model: &'a Model,
        branches: &'a Branches,
        budget: &Budget,
    ) -> Result<Self, Exhausted> {
        let (mut by_alias, mut by_simple_name) = (HashMap::new(), HashMap::new());
        // Backwards, so that the first branch to claim a name keeps it.
        for &id in branches.values().rev() {
            if let Some(named) = &model[id].named {
                budget.spend(1 + named.aliases.len())?;
                by_alias.extend(named.aliases.iter().map(|alias| (alias.full(), id)));
                by_simple_name.insert(named.name.simple(), id);
            }
        }
        Ok(Self { model, branches, by_alias, by_simple_name })
    }

    pub fn branch_for(&self, writer: &Type) -> Option<TypeId> {
        if let Kind::Primitive(written) = writer.kind {
            let branch = |read| self.branches.get(<&str>::from(read)).copied();
            return written.readers().iter().find_map(branch);
        }
        let simple_name = writer.named.as_ref().map(|named| named.name.simple());
        let candidates = [
            self.branches.get(writer.label()),
            self.by_alias.get(writer.label()),
            simple_name.and_then(|name| self.by_simple_name.get(name)),
        ];
        candidates.into_iter().flatten().copied().find(|id| can_read(writer, &self.model[*id]))
    }
}
