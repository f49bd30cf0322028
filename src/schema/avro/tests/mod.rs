use std::sync::Arc;

use serde_json::{Value, json};

use super::{AvroSchema, breaks};
use crate::schema::{Direction, Format, Import, Source};

fn source(text: impl ToString, imports: &[&Value]) -> Source {
    let import = |(index, text): (usize, &&Value)| Import {
        name: index.to_string(),
        source: Arc::new(source(Value::to_string(text), &[])),
    };
    Source::new(Format::Avro, text.to_string(), imports.iter().enumerate().map(import).collect())
}

fn schema(text: impl ToString) -> AvroSchema {
    AvroSchema::parse(&source(text, &[])).unwrap()
}

#[test]
fn the_cases_hold_in_both_directions() {
    for line in include_str!("../../../../tests/cases/avro.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let [old, new] = ["old", "new"].map(|side| schema(case[side].as_str().unwrap()));
        assert_eq!(new.strict_fault(), None);
        for findings in
            [breaks(&new, &old, Direction::Backward), breaks(&old, &new, Direction::Forward)]
        {
            assert_eq!(json!(findings.is_empty()), case["backward"], "{}", case["name"]);
        }
    }
}
