//! Which of the reader's types stands for one of the writer's, whatever is inside them.

use std::{
    collections::{HashMap, HashSet},
    mem::discriminant,
};

use crate::{
    avro::model::{Branches, Kind, Model, Record, Type, TypeId},
    budget::{Budget, Exhausted},
};

pub fn is_same_kind(writer: &Type, reader: &Type) -> bool {
    discriminant(&writer.kind) == discriminant(&reader.kind)
}

/// Whether the reader's type matches the writer's, whatever is inside them. Names are compared
/// without their namespaces, and aliases with them.
pub fn can_read(writer: &Type, reader: &Type) -> bool {
    if let (Kind::Primitive(written), Kind::Primitive(read)) = (&writer.kind, &reader.kind) {
        return written.readers().contains(read);
    }
    is_same_kind(writer, reader)
        && writer.named.as_ref().zip(reader.named.as_ref()).is_none_or(|(written, read)| {
            written.name.simple() == read.name.simple() || read.aliases.contains(&written.name)
        })
}

pub fn simple_name(declared: &Type) -> Option<&str> {
    declared.named.as_ref().map(|named| named.name.simple())
}

/// A reader's union, indexed so that a wide one is not scanned for each of the writer's types.
pub struct UnionIndex<'a> {
    model: &'a Model,
    branches: &'a Branches,
    records: Vec<(TypeId, &'a Record)>,
    by_simple_name: HashMap<Option<&'a str>, Vec<(TypeId, &'a Record)>>,
}

impl<'a> UnionIndex<'a> {
    pub fn new(model: &'a Model, branches: &'a Branches) -> Self {
        let (mut records, mut by_simple_name) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for &id in branches.values() {
            if let Kind::Record(record) = &model[id].kind {
                records.push((id, record));
                by_simple_name.entry(simple_name(&model[id])).or_default().push((id, record));
            }
        }
        Self { model, branches, records, by_simple_name }
    }

    /// The branch that Java picks for a type to which the aliases have been applied. An enum or a
    /// fixed needs its full name. A record without that match takes the last branch of its simple
    /// name that it can fill, or else the first of any name.
    pub fn branch_for(&self, writer: &Type, budget: &Budget) -> Result<Option<TypeId>, Exhausted> {
        if let Kind::Primitive(written) = writer.kind {
            let branch = |read| self.branches.get(<&str>::from(read)).copied();
            return Ok(written.readers().iter().find_map(branch));
        }
        let exact = self.branches.get(writer.label()).copied();
        let exact = exact.filter(|id| is_same_kind(writer, &self.model[*id]));
        let (None, Kind::Record(written)) = (exact, &writer.kind) else { return Ok(exact) };

        let namesakes = self.by_simple_name.get(&simple_name(writer));
        let namesakes = namesakes.map_or(&[][..], Vec::as_slice);
        for (id, read) in namesakes.iter().rev().chain(&self.records) {
            budget.spend(1 + read.required.len())?;
            if read.required.iter().all(|name| written.fields.contains_key(name)) {
                let is_namesake = simple_name(&self.model[*id]) == simple_name(writer);
                if is_namesake || namesakes.is_empty() {
                    return Ok(Some(*id));
                }
                break;
            }
        }
        // No branch can read the record, and a comparison with this one shows why.
        Ok(namesakes.last().map(|(id, _)| *id))
    }
}

/// Whether two types differ in nothing that is written, namespaces aside. Java reads two such
/// unions by position, and seeks no branch.
pub fn have_same_layout(
    (writer, written): (&Model, TypeId),
    (reader, read): (&Model, TypeId),
    budget: &Budget,
) -> Result<bool, Exhausted> {
    let (mut pending, mut entered) = (vec![(written, read)], HashSet::new());
    while let Some(pair) = pending.pop() {
        let (written, read, before) = (&writer[pair.0], &reader[pair.1], pending.len());
        let is_same = match (&written.kind, &read.kind) {
            _ if !entered.insert(pair) => true,
            _ if simple_name(written) != simple_name(read) => false,
            (Kind::Primitive(written), Kind::Primitive(read)) => written == read,
            (Kind::Fixed(written), Kind::Fixed(read)) => written == read,
            (Kind::Enum(written), Kind::Enum(read)) => {
                budget.spend(written.symbols.len())?;
                written.symbols.iter().eq(&read.symbols)
            }
            (Kind::Array(written), Kind::Array(read)) | (Kind::Map(written), Kind::Map(read)) => {
                pending.push((*written, *read));
                true
            }
            (Kind::Union(written), Kind::Union(read)) => {
                pending.extend(written.values().copied().zip(read.values().copied()));
                written.len() == read.len()
            }
            (Kind::Record(written), Kind::Record(read)) => {
                let fields = written.fields.values().zip(read.fields.values());
                pending.extend(fields.map(|(written, read)| (written.type_id, read.type_id)));
                written.fields.keys().eq(read.fields.keys())
            }
            _ => false,
        };
        budget.spend(1 + pending.len() - before)?;
        if !is_same {
            return Ok(false);
        }
    }
    Ok(true)
}
