//! The inline tags of an Avro schema's records and fields.

use super::Name;
use crate::{
    InvalidSchema,
    entity::{Entity, Visitor, join},
    json::{Tree, visit_attribute},
};

pub fn visit_tags(text: &str, visitor: &mut Visitor<'_>) -> Result<String, InvalidSchema> {
    let mut root = Tree::parse(text)?;
    visit_type(&mut root, "", visitor)?;
    Ok(root.text())
}

type Visited = Result<(), InvalidSchema>;

fn visit_type(schema: &mut Tree, namespace: &str, visitor: &mut Visitor<'_>) -> Visited {
    if let Tree::Array(branches) = schema {
        return branches.iter_mut().try_for_each(|branch| visit_type(branch, namespace, visitor));
    }
    let inner = match schema.string("type") {
        Some("record" | "error") => return visit_record(schema, namespace, visitor),
        Some("array") => "items",
        Some("map") => "values",
        _ => return Ok(()),
    };
    schema.get_mut(inner).map_or(Ok(()), |inner| visit_type(inner, namespace, visitor))
}

fn visit_record(record: &mut Tree, enclosing: &str, visitor: &mut Visitor<'_>) -> Visited {
    let namespace = record.string("namespace").unwrap_or(enclosing);
    let name = Name::new(record.string("name").unwrap_or_default(), namespace).bounded()?;
    // A path may leave the namespace out.
    let scopes = [name.full(), name.simple()];
    visit_attribute(record, &scopes.map(Entity::record), visitor);
    for field in record.elements_mut("fields") {
        let [full, short] = scopes.map(|scope| join(scope, field.string("name").unwrap_or("")));
        visit_attribute(field, &[Entity::field(&full?), Entity::field(&short?)], visitor);
        if let Some(schema) = field.get_mut("type") {
            visit_type(schema, name.namespace(), visitor)?;
        }
    }
    Ok(())
}
