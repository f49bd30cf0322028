//! The inline tags of a JSON Schema. A property is a field, and any other subschema is a record.

use super::tree::Tree;
use crate::{
    InvalidSchema,
    entity::{Entity, Tags, Visitor, join},
};

const ATTRIBUTE: &str = "confluent:tags";

/// The keywords that hold one subschema or a tuple of them, and their steps in a path.
const POSITIONAL: [(&str, &str); 7] = [
    ("items", "array"),
    ("prefixItems", "prefixItems"),
    ("additionalProperties", "additionalProperties"),
    ("not", "not"),
    ("if", "conditional.if"),
    ("then", "conditional.then"),
    ("else", "conditional.else"),
];
const NAMED: [(&str, &str); 3] = [
    ("definitions", "object.definitions"),
    ("$defs", "object.$defs"),
    ("patternProperties", "patternProperties"),
];
const COMBINED: [(&str, &str); 3] = [("allOf", "allof"), ("anyOf", "anyof"), ("oneOf", "oneof")];

pub fn visit_tags(text: &str, visitor: &mut Visitor<'_>) -> Result<String, InvalidSchema> {
    let mut root = Tree::parse(text)?;
    visit_record(&mut root, "", visitor)?;
    Ok(root.text())
}

/// Shows the visitor the tags of a JSON object, and writes those that it returns. Avro schemas keep
/// their tags in the same attribute.
pub fn visit_attribute(node: &mut Tree, names: &[Entity], visitor: &mut Visitor<'_>) {
    let Tree::Object(members) = node else { return };
    let tags = match members.get(ATTRIBUTE) {
        Some(Tree::Array(tags)) => {
            tags.iter().map(|tag| tag.as_str().map_or_else(|| tag.text(), str::to_owned)).collect()
        }
        _ => Tags::new(),
    };
    let Some(tags) = visitor(names, tags) else { return };
    if tags.is_empty() {
        members.shift_remove(ATTRIBUTE);
    } else {
        let tags = tags.into_iter().map(Tree::String).collect();
        members.insert(ATTRIBUTE.to_owned(), Tree::Array(tags));
    }
}

type Visited = Result<(), InvalidSchema>;

fn visit_record(schema: &mut Tree, scope: &str, visitor: &mut Visitor<'_>) -> Visited {
    visit_attribute(schema, &[Entity::record(&join(scope, "object")?)], visitor);
    visit_children(schema, scope, visitor)
}

fn visit_children(schema: &mut Tree, scope: &str, visitor: &mut Visitor<'_>) -> Visited {
    for (name, property) in schema.members_mut("properties") {
        let path = join(scope, &format!("object.{name}"))?;
        let names = [Entity::field(&path), Entity::record(&join(&path, "object")?)];
        visit_attribute(property, &names, visitor);
        visit_children(property, &path, visitor)?;
    }
    for (keyword, step) in POSITIONAL {
        match schema.get_mut(keyword) {
            Some(Tree::Array(tuple)) => visit_list(tuple, &join(scope, step)?, visitor)?,
            Some(child) => visit_record(child, &join(scope, step)?, visitor)?,
            None => {}
        }
    }
    for (keyword, step) in NAMED {
        for (name, child) in schema.members_mut(keyword) {
            visit_record(child, &join(scope, &format!("{step}.{name}"))?, visitor)?;
        }
    }
    for (keyword, step) in COMBINED {
        let mut branches = Vec::from_iter(schema.elements_mut(keyword));
        branches.sort_by_cached_key(|branch| branch_order(branch));
        visit_list(branches, &join(scope, step)?, visitor)?;
    }
    Ok(())
}

fn visit_list<'a>(
    schemas: impl IntoIterator<Item = &'a mut Tree>,
    scope: &str,
    visitor: &mut Visitor<'_>,
) -> Visited {
    for (index, schema) in schemas.into_iter().enumerate() {
        visit_record(schema, &join(scope, &index.to_string())?, visitor)?;
    }
    Ok(())
}

/// Confluent numbers branches after sorting them, so a branch keeps its path when it moves.
fn branch_order(branch: &Tree) -> impl Ord + use<> {
    let has = |keyword: &str| branch.get(keyword).is_some();
    let kind = match branch.string("type") {
        _ if has("$ref") => "reference",
        _ if COMBINED.iter().any(|(keyword, _)| has(keyword)) => "combined",
        Some("integer") => "number",
        Some(name) => name,
        None if has("type") => "combined",
        None if has("properties") || has("required") => "object",
        None if has("items") => "array",
        None => ["const", "enum", "not"].into_iter().find(|name| has(name)).unwrap_or("empty"),
    };
    let words = ["title", "description", "$ref"].map(|key| branch.string(key).map(str::to_owned));
    let mut properties = match branch.get("properties") {
        Some(Tree::Object(members)) => members.keys().cloned().collect(),
        _ => Vec::new(),
    };
    properties.sort();
    (kind.to_owned(), words, properties.len(), properties)
}
