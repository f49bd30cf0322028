//! Which fields two schemas declare differently. It is for people to read, and proves nothing.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Format, Loader, Schema, Source};

/// A field that two versions declare differently.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Difference {
    /// Where the field is declared, or the name of a referenced schema that has changed.
    #[cfg_attr(feature = "openapi", schema(example = "/items/*/quantity"))]
    pub path: String,
    pub change: Edit,
}

/// What happened to a field between the old version and the new one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Added,
    Removed,
    Changed,
}

/// What a schema declares about each field, by the field's path. Nested fields have entries of
/// their own.
pub(super) type Declarations = BTreeMap<String, Vec<Value>>;

/// The fields that two schemas declare differently, in the order of their paths.
pub fn differences(old: &Source, new: &Source, loader: &dyn Loader) -> Vec<Difference> {
    compare(&declarations(old, loader), &declarations(new, loader))
}

/// The top-level fields in which two definitions differ, such as those of an event type.
pub fn definition_differences<T: Serialize>(old: &T, new: &T) -> Vec<Difference> {
    let fields = |document| match json!(document) {
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name, vec![value])).collect()
        }
        _ => Declarations::new(),
    };
    compare(&fields(old), &fields(new))
}

fn compare(old: &Declarations, new: &Declarations) -> Vec<Difference> {
    let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let differing = paths.into_iter().filter_map(|path| {
        let change = match (old.get(path), new.get(path)) {
            (None, _) => Edit::Added,
            (_, None) => Edit::Removed,
            (old, new) => (old != new).then_some(Edit::Changed)?,
        };
        Some(Difference {
            path: if path.is_empty() { "/".to_owned() } else { path.clone() },
            change,
        })
    });
    differing.collect()
}

fn declarations(source: &Source, loader: &dyn Loader) -> Declarations {
    let mut all = Declarations::new();
    let document = || serde_json::from_str(source.text()).unwrap_or_default();
    match source.format() {
        Format::Json => collect_json(document(), "", &mut all),
        Format::Avro => collect_avro(document(), "", &mut all),
        Format::Protobuf => {
            if let Ok(Schema::Protobuf(schema)) = loader.load(source).as_deref() {
                all = schema.declarations();
            }
        }
        Format::Unknown(_) => {}
    }
    for import in source.imports() {
        all.insert(import.name.clone(), vec![format!("{:?}", import.source.fingerprint()).into()]);
    }
    all
}

/// The path of a field inside `path`. That is truncated, or long names within long names would take
/// quadratic room.
fn child(path: &str, name: &str) -> String {
    format!("{path:.500}/{name}")
}

fn add_declaration(all: &mut Declarations, path: &str, statement: impl Into<Value>) {
    all.entry(path.to_owned()).or_default().push(statement.into());
}

fn collect_json(schema: Value, path: &str, all: &mut Declarations) {
    let Value::Object(keywords) = schema else { return add_declaration(all, path, schema) };
    let (mut own, mut required) = (Map::new(), Vec::new());
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                for (name, field) in fields {
                    collect_json(field, &child(path, &name), all);
                }
            }
            ("$defs" | "definitions", Value::Object(shared)) => {
                for (name, definition) in shared {
                    collect_json(definition, &format!("#/{keyword}/{name}"), all);
                }
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => {
                own.insert(keyword, branches.len().into());
                branches.into_iter().for_each(|branch| collect_json(branch, path, all));
            }
            ("items", items @ Value::Object(_)) => collect_json(items, &child(path, "*"), all),
            ("required", Value::Array(names)) => required = names,
            (_, value) => drop(own.insert(keyword, value)),
        }
    }
    for name in required.iter().filter_map(Value::as_str) {
        add_declaration(all, &child(path, name), "required");
    }
    add_declaration(all, path, own);
}

fn collect_avro(schema: Value, path: &str, all: &mut Declarations) {
    match schema {
        Value::Array(branches) => {
            branches.into_iter().for_each(|branch| collect_avro(branch, path, all))
        }
        Value::Object(mut own) => {
            if let Some(Value::Array(fields)) = own.shift_remove("fields") {
                for field in fields {
                    let path = child(path, field["name"].as_str().unwrap_or_default());
                    collect_avro(field, &path, all);
                }
            }
            if let Some(elements) = own.shift_remove("items").or_else(|| own.shift_remove("values"))
            {
                collect_avro(elements, &child(path, "*"), all);
            }
            collect_avro(own.shift_remove("type").unwrap_or_default(), path, all);
            add_declaration(all, path, own);
        }
        name => add_declaration(all, path, name),
    }
}
