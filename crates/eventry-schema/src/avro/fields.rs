//! Avro's types as the field table shows them.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::{
    AvroSchema,
    lenient_json::big_integer,
    logical,
    model::{Attributes, Branches, Field, Kind, Model, Primitive, Type, TypeId},
};
use crate::{
    budget::Budget,
    fields::{Member, Shape, TypeGraph, shown},
    wording::brief,
};

/// A type, with the field that has it.
type TypeUse<'m> = (TypeId, Option<&'m Field>);

impl AvroSchema {
    pub fn all_field_names(&self) -> BTreeSet<String> {
        let (mut names, mut seen) = (BTreeSet::new(), HashSet::new());
        let mut pending = vec![self.model.root];
        while let Some(id) = pending.pop() {
            match &self.model[id].kind {
                _ if !seen.insert(id) => {}
                Kind::Array(element) | Kind::Map(element) => pending.push(*element),
                Kind::Union(branches) => pending.extend(branches.values()),
                Kind::Record(record) => {
                    names.extend(record.fields.keys().cloned());
                    pending.extend(record.fields.values().map(|field| field.type_id));
                }
                Kind::Primitive(_) | Kind::Enum(_) | Kind::Fixed(_) => {}
            }
        }
        names
    }
}

impl<'m> TypeGraph for &'m Model {
    type Node = TypeUse<'m>;
    type Identity = TypeId;

    fn shape(&self, &(id, field): &TypeUse<'m>, budget: &Budget) -> Shape<Self> {
        let mut shape = of_type(self, id, budget);
        if let Some(field) = field {
            let default = field.default.as_ref().map(|default| {
                let value = big_integer(default).map_or_else(|| shown(default, budget), brief);
                format!("default {value}")
            });
            shape.constraints.extend(default);
            shape.description = field.doc.clone().or(shape.description);
            shape.is_deprecated |= is_deprecated(&field.attributes);
        }
        let text = shape.description.as_ref().map_or(0, String::len);
        budget.drain(1 + shape.members.len() + text / 256);
        shape
    }
}

fn of_type<'m>(model: &'m Model, id: TypeId, budget: &Budget) -> Shape<&'m Model> {
    let declared = &model[id];
    let mut shape = Shape::of_kind(simple_name(declared));
    shape.description = declared.named.as_ref().and_then(|named| named.doc.clone());
    shape.is_deprecated = is_deprecated(&declared.attributes);
    shape.constraints.extend(logical_type(declared));
    match &declared.kind {
        Kind::Primitive(_) => {}
        Kind::Array(element) | Kind::Map(element) => shape.element = Some((*element, None)),
        Kind::Union(branches) => return of_union(model, branches, budget),
        Kind::Record(record) => {
            let member = |(name, field): (&String, &'m Field)| {
                Member::field(name, field.default.is_none(), (field.type_id, Some(field)))
            };
            shape.identity = Some(id);
            shape.members = record.fields.iter().map(member).collect();
        }
        Kind::Enum(enumeration) => {
            shape.kind = format!("enum {}", shape.kind);
            let symbols = enumeration.symbols.iter().map(|symbol| format!("\"{symbol}\""));
            shape.allow(symbols.collect(), budget);
            let fallback = enumeration
                .default
                .iter()
                .map(|symbol| format!("others read as \"{}\"", brief(symbol)));
            shape.constraints.extend(fallback);
        }
        Kind::Fixed(size) => {
            shape.kind = format!("fixed {}", shape.kind);
            shape.constraints.push(format!("{size} bytes"));
        }
    }
    shape
}

fn of_union<'m>(model: &'m Model, branches: &Branches, budget: &Budget) -> Shape<&'m Model> {
    budget.drain(branches.len());
    let is_null = |id: &TypeId| matches!(model[*id].kind, Kind::Primitive(Primitive::Null));
    let is_plain = |id: &TypeId| {
        matches!(model[*id].kind, Kind::Primitive(_)) && logical_type(&model[*id]).is_none()
    };
    let others: Vec<_> = branches.values().copied().filter(|id| !is_null(id)).collect();
    let shape = match others[..] {
        [] => return Shape::of_kind(if branches.is_empty() { "no value" } else { "null" }),
        [only] => of_type(model, only, budget),
        _ if others.iter().all(is_plain) => {
            Shape::of_kind(Vec::from_iter(others.iter().map(|id| model[*id].label())).join(" or "))
        }
        _ => {
            let variant = |id: &TypeId| Member::variant(&simple_name(&model[*id]), (*id, None));
            let members = others.iter().map(variant).collect();
            Shape { members, ..Shape::of_kind(format!("one of {}", others.len())) }
        }
    };
    Shape { is_nullable: others.len() < branches.len(), ..shape }
}

fn simple_name(declared: &Type) -> String {
    brief(declared.named.as_ref().map_or(declared.kind.keyword(), |named| named.name.simple()))
}

/// The logical type with its parameters, in words. It is `None` for one that Avro would ignore.
fn logical_type(declared: &Type) -> Option<String> {
    let (name, parameters) = logical::leading_keys(declared).split_first()?;
    let name = declared.attributes[*name].as_str()?.to_owned();
    Some(
        parameters
            .iter()
            .fold(name, |all, key| format!("{all}, {key} {}", declared.attributes[*key])),
    )
}

/// Avro does not define a `deprecated` attribute, but it is customary.
fn is_deprecated(attributes: &Attributes) -> bool {
    matches!(attributes.get("deprecated"), Some(Value::Bool(true) | Value::String(_)))
}
