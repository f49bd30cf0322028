//! Random schemas and payloads, over so few keys and values that they often meet.

use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::{Index, select, subsequence},
};
use serde_json::{Value, json};

use super::DRAFT_2020;

const KEYS: &[&str] = &["a", "b", "c"];

fn scalar() -> impl Strategy<Value = Value> {
    select(vec![
        json!(null),
        json!(0),
        json!(1),
        json!(1.5),
        json!(6),
        json!("a"),
        json!("bb"),
        json!("2026-01-31"),
    ])
}

pub fn payload() -> impl Strategy<Value = Value> {
    let object = |inner| btree_map(select(KEYS), inner, 0..4).prop_map(|members| json!(members));
    let value = scalar().prop_recursive(2, 8, 3, move |inner| {
        prop_oneof![2 => object(inner.clone()), 1 => vec(inner, 0..3).prop_map(Value::from)]
    });
    prop_oneof![object(value.clone().boxed()), value]
}

fn leaf() -> impl Strategy<Value = Value> {
    let types = &["object", "array", "string", "integer", "number", "null"];
    let counts = &["minimum", "maxLength", "minProperties", "maxProperties", "minItems"];
    let others = vec![
        json!({"pattern": "^a"}),
        json!({"pattern": "^(?!b)[a-z]*$"}),
        json!({"pattern": "[0-9]|b$"}),
        json!({"format": "date"}),
        json!({"multipleOf": 2}),
        json!({"multipleOf": 1.5}),
        json!({"exclusiveMaximum": 1.5}),
        json!({"uniqueItems": true}),
        json!({"maxItems": 1}),
        json!({"contains": {"type": "integer"}, "minContains": 2}),
        json!({"contains": {"type": "number"}, "maxContains": 1}),
    ];
    prop_oneof![
        select(others),
        any::<bool>().prop_map(Value::from),
        subsequence(types, 1..4).prop_map(|types| json!({"type": types})),
        subsequence(KEYS, 1..3).prop_map(|keys| json!({"required": keys})),
        (select(counts), 0..3).prop_map(|(keyword, count)| json!({keyword: count})),
        vec(scalar(), 1..3).prop_map(|values| json!({"enum": values})),
        prop_oneof![
            payload().prop_map(|value| json!({"const": value})),
            select(KEYS).prop_map(|key| json!({"properties": {key: {"$ref": "#"}}})),
            select(KEYS).prop_map(|key| json!({"dependentRequired": {key: ["b"]}})),
        ],
    ]
}

fn subschema() -> impl Strategy<Value = Value> {
    const SINGLE: &[&str] = &[
        "additionalProperties",
        "unevaluatedProperties",
        "propertyNames",
        "items",
        "unevaluatedItems",
        "contains",
        "not",
    ];
    leaf().prop_recursive(3, 12, 3, |inner| {
        let lists = select(&["allOf", "anyOf", "oneOf", "prefixItems"]);
        let maps = select(&["patternProperties", "dependentSchemas"]);
        let members = || btree_map(select(KEYS), inner.clone(), 1..3);
        let part = prop_oneof![
            4 => members().prop_map(|members| json!({"properties": members})),
            3 => (lists, vec(inner.clone(), 1..3)).prop_map(|(keyword, branches)| json!({keyword: branches})),
            2 => (select(SINGLE), inner.clone()).prop_map(|(keyword, schema)| json!({keyword: schema})),
            1 => (maps, members()).prop_map(|(keyword, members)| json!({keyword: members})),
            1 => vec(inner.clone(), 3).prop_map(|parts| json!({"if": parts[0], "then": parts[1], "else": parts[2]})),
            1 => leaf(),
        ];
        vec(part, 1..3).prop_map(|parts| {
            Value::Object(parts.iter().filter_map(Value::as_object).flatten().map(clone).collect())
        })
    })
}

fn clone((key, value): (&String, &Value)) -> (String, Value) {
    (key.clone(), value.clone())
}

pub fn schema() -> impl Strategy<Value = Value> {
    subschema().prop_map(|schema| json!({"$schema": DRAFT_2020, "allOf": [schema]}))
}

/// A `oneOf` of objects without a tag, in which a key may be there only to fail the other branch.
pub fn untagged_union() -> impl Strategy<Value = Value> {
    let object = (btree_map(select(KEYS), leaf(), 1..3), subsequence(KEYS, 0..2))
        .prop_map(|(members, required)| json!({"properties": members, "required": required}));
    vec(object, 2..4).prop_map(|branches| json!({"$schema": DRAFT_2020, "oneOf": branches}))
}

/// A schema, and the same with a property added somewhere or a keyword replaced.
pub fn change() -> impl Strategy<Value = (Value, Value)> {
    let edit = (any::<Index>(), select(KEYS), leaf(), any::<bool>());
    (schema(), edit).prop_map(|(old, (index, key, leaf, as_property))| {
        let mut new = old.clone();
        let pointers = schema_objects(&old, String::new());
        let edited = new.pointer_mut(index.get(&pointers).as_str()).unwrap();
        match (leaf, edited) {
            (Value::Object(keywords), Value::Object(edited)) if !as_property => {
                edited.extend(keywords)
            }
            (leaf, edited) => edited["properties"][key] = leaf,
        }
        (old, new)
    })
}

fn schema_objects(schema: &Value, pointer: String) -> Vec<String> {
    let children = jsonschema::Draft::Draft202012.subresource_locations(schema).into_iter();
    let below =
        children.flat_map(|(child, step)| schema_objects(child, format!("{pointer}{step}")));
    below.chain(schema.is_object().then(|| pointer.clone())).collect()
}
