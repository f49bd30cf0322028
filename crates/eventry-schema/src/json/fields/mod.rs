//! A JSON Schema's subschemas as the field table shows them.

mod constraints;
mod node;
mod variants;

use std::{
    collections::{BTreeSet, HashSet},
    rc::Rc,
};

use serde_json::Value;

use self::node::{FieldNode, Properties, Property};
use super::{
    JsonSchema,
    budget::Budget,
    graph::{Graph, Id, Keyword, Types},
    merged::Merged,
    wording::{brief, cut},
};
use crate::{
    FieldTable, Presence,
    fields::{Member, Shape, TypeGraph},
};

impl JsonSchema {
    pub fn fields(&self) -> FieldTable {
        crate::fields::build_table(&&self.graph, &FieldNode::of(vec![Graph::ROOT]))
    }

    pub fn all_field_names(&self) -> BTreeSet<String> {
        self.graph.ids().flat_map(|id| self.graph[id].names()).map(str::to_owned).collect()
    }
}

impl<'g> TypeGraph for &'g Graph {
    type Node = FieldNode<'g>;
    type Identity = Vec<Id>;

    fn shape(&self, node: &FieldNode<'g>, budget: &Budget) -> Shape<Self> {
        let merged = Merged::of(self, &node.ids, budget);
        let mut types = merged.meant_types();
        let properties = Rc::new(properties(&merged, node.beside.as_deref()));
        let mut shape = Shape::of_kind("");
        if let Some(values) = merged.listed_values().filter(|_| budget.left() > 0) {
            shape.allow(values.iter().map(Value::to_string).collect(), budget);
        }
        shape.constraints.extend(constraints::of(self, &merged, budget));
        let member = |(name, property): (&&str, &Property)| {
            Member::field(name, property.is_required, FieldNode::of(property.ids.clone()))
        };
        shape.members = properties.iter().map(member).collect();
        let variants = variants::of(self, &merged, &properties, budget);
        types = types & variants.types;
        variants.lists.into_iter().for_each(|values| shape.allow(values, budget));
        shape.constraints.extend(variants.constraints);

        let is_union = shape.members.is_empty() && variants.kind.is_some();
        let bare = types.without(Types::NULL);
        shape.is_nullable = types != Types::ANY && types != bare && bare != Types::NONE;
        shape.kind = match variants.kind.filter(|_| is_union) {
            Some(kind) => {
                shape.is_nullable =
                    types != bare && merged.unions.iter().all(|union| union.has_null);
                kind
            }
            None if types == Types::ANY => "any".to_owned(),
            None if types == Types::NONE => "not allowed".to_owned(),
            None => if shape.is_nullable { bare } else { types }.to_string(),
        };
        shape.members.extend(unnamed_fields(self, &merged));
        shape.members.extend(variants.members);
        // What is alone in an array or a map needs no row of its own.
        if matches!(&shape.members[..], [only] if only.step == "/*")
            && matches!(bare, Types::ARRAY | Types::OBJECT)
            && !properties.contains_key("*")
        {
            shape.element = shape.members.pop().map(|only| only.node);
            shape.kind = if bare == Types::ARRAY { "array" } else { "map" }.to_owned();
        }

        let title = merged.annotation(|annotations| &annotations.title);
        let description = merged.annotation(|annotations| &annotations.description).or(title);
        budget.drain(description.map_or(0, str::len) / 256);
        shape.description = description.map(str::to_owned);
        shape.title = title
            .or(merged.annotation(|annotations| &annotations.referred_name))
            .map(|title| cut(title, 80));
        shape.is_deprecated = merged.is_deprecated();
        shape.identity = Some(merged.identity).filter(|ids| !ids.is_empty());
        shape
    }
}

fn properties<'g>(merged: &Merged<'g>, beside: Option<&Properties<'g>>) -> Properties<'g> {
    let required: HashSet<_> = merged.required().collect();
    let property = |(name, mut ids): (&'g str, Vec<Id>)| {
        let outer = beside.and_then(|beside| beside.get(name));
        ids.extend(outer.iter().flat_map(|outer| &outer.ids));
        let is_required = required.contains(name) || outer.is_some_and(|outer| outer.is_required);
        (name, Property { ids, is_required })
    };
    merged.properties().into_iter().map(property).collect()
}

/// The positions of a tuple, and what stands for many keys or elements.
fn unnamed_fields<'g>(graph: &Graph, merged: &Merged<'g>) -> Vec<Member<FieldNode<'g>>> {
    let mut members = Vec::new();
    for (pattern, id) in merged.parts.iter().flat_map(|part| &part.pattern_properties) {
        let name = format!("keys matching {}", brief(pattern.text()));
        let member = Member::variant(&name, FieldNode::of(vec![*id]));
        members.push(Member { presence: Presence::Optional, ..member });
    }
    let min_items = merged.size_bounds(Keyword::MinItems).max();
    for index in 0..merged.tuple_length() {
        let node = FieldNode::of(merged.each(|part| part.item(index)));
        let member = Member::field(&index.to_string(), Some(index as u64) < min_items, node);
        members.push(Member { name: format!("[{index}]"), ..member });
    }
    let rests = [
        (
            "other fields",
            merged.each(|part| part.additional_properties.or(part.unevaluated_properties)),
        ),
        ("other items", merged.each(|part| part.items.or(part.unevaluated_items))),
    ];
    for (name, ids) in rests {
        let is_closed = ids.iter().any(|id| graph[*id].types == Types::NONE);
        if !is_closed && ids.iter().any(|id| !graph[*id].blank) {
            members.push(Member {
                name: name.to_owned(),
                ..Member::field("*", false, FieldNode::of(ids))
            });
        }
    }
    members
}
