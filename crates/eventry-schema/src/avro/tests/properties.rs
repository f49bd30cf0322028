use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::{Value, json};

use super::{in_binary, in_json, schema, source};
use crate::{
    Direction::Backward,
    avro::{AvroSchema, breaking_changes, render},
};

/// Few names, so that references often resolve and namespaces shadow each other.
const NAMES: &[&str] = &["A", ".A", "x.A", "B", "x.B", "y.B", "x.y.C", "x.int"];

fn candidates() -> impl Strategy<Value = Value> {
    let name = || select(NAMES);
    let leaf = prop_oneof![
        4 => select(&["null", "int", "double", "string", "bytes"][..]).prop_map(Value::from),
        1 => name().prop_map(Value::from),
        1 => (any::<f64>(), any::<String>())
            .prop_map(|(z, a)| json!({"z": z, "type": "int", "logicalType": "date", "a": a})),
        1 => (name(), vec(name(), 0..3)).prop_map(|(name, aliases)| {
            json!({"type": "enum", "name": name, "symbols": ["S"], "aliases": aliases})
        }),
    ];
    leaf.prop_recursive(4, 16, 3, move |inner| {
        prop_oneof![
            inner.clone().prop_map(|items| json!({"items": items, "type": "array"})),
            inner.clone().prop_map(|values| json!(["null", {"type": "map", "values": values}])),
            (name(), inner.clone(), inner).prop_map(|(name, a, b)| {
                let fields =
                    json!([{"name": "a", "type": a, "default": "1"}, {"name": "b", "type": b}]);
                json!({"type": "record", "name": name, "doc": "", "fields": fields})
            }),
        ]
    })
}

fn schemas() -> impl Strategy<Value = String> {
    let texts = candidates().prop_map(|json| json.to_string());
    texts.prop_filter("not a schema", |text| AvroSchema::parse(&source(text, &[])).is_ok())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rendering_is_idempotent_and_keeps_the_meaning(text in schemas(), normalize: bool) {
        let once = render(&source(&text, &[]), normalize).unwrap();
        prop_assert_eq!(&render(&source(&once, &[]), normalize).unwrap(), &once);
        prop_assert!(schema(&once).is_equivalent(&schema(&text)));
        prop_assert!(breaking_changes(&schema(&once), &schema(&text), Backward).is_empty());
    }

    #[test]
    fn no_payload_panics(text in schemas(), bytes in vec(any::<u8>(), 0..24), value in candidates()) {
        in_binary(&schema(&text), &bytes);
        in_json(&schema(&text), value, true);
    }

    #[test]
    fn no_mutated_schema_panics(text in schemas(), at: Index, byte in select(&b".\"x1[]{}, "[..])) {
        let mut bytes = text.clone().into_bytes();
        bytes[at.index(text.len())] = byte;
        if let Ok(mutant) = AvroSchema::parse(&source(String::from_utf8_lossy(&bytes), &[])) {
            mutant.strict_faults();
            breaking_changes(&mutant, &schema(&text), Backward);
            prop_assert!(schema(mutant.resolved().unwrap()).is_equivalent(&mutant));
        }
    }
}
