//! Seeded property tests. `PROPTEST_CASES` makes them longer.

use std::collections::HashSet;

use proptest::{collection::vec, prelude::*};
use serde_json::json;

use super::{generated::*, *};
use crate::{
    Budget,
    json::{
        ExampleFields, render,
        validate::{self, Judge},
    },
};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rendering_keeps_the_value(schema in schema(), normalize: bool) {
        let stored = render(&format!("{schema:#}"), normalize).unwrap();
        prop_assert_eq!(serde_json::from_str::<Value>(&stored).unwrap(), schema);
    }

    #[test]
    fn a_schema_that_accepts_something_has_a_valid_example(
        schema in schema(),
        payloads in vec(payload(), 20),
    ) {
        let schema = parsed(schema);
        match schema.example(ExampleFields::All) {
            Some(example) => prop_assert!(accepts(&schema, &example), "{}", example),
            None => prop_assert!(!payloads.iter().any(|payload| accepts(&schema, payload))),
        }
    }

    #[test]
    fn a_field_table_is_whole_and_its_paths_are_unique(schema in schema()) {
        let table = parsed(schema).fields();
        let paths: HashSet<_> = table.rows.iter().map(|row| &row.path).collect();
        prop_assert_eq!((paths.len(), table.is_cut), (table.rows.len(), false));
    }

    #[test]
    fn verdicts_and_reasons_agree_with_the_library(
        schema in schema(),
        payloads in vec(payload(), 20),
    ) {
        let (ours, library) = (parsed(&schema), jsonschema::options().should_validate_formats(true).build(&schema).unwrap());
        for payload in payloads {
            let text = payload.to_string();
            let document = Document::parse(text.as_bytes()).unwrap();
            let reasons = {
let budget = Budget::for_payload(0);
let judge = Judge::new(&ours.graph, &budget);
validate::reasons(&judge, document.root(), 9)
};
            let valid = library.is_valid(&payload);
            prop_assert_eq!(accepts(&ours, &payload), valid, "{}", payload);
            prop_assert_eq!(reasons.is_empty(), valid, "{}", payload);
        }
    }

    #[test]
    fn a_schema_is_equivalent_to_itself_reordered_annotated_and_extracted(schema in schema()) {
        let sorted: Value = serde_json::from_str(&render(&schema.to_string(), true).unwrap()).unwrap();
        let respelled = json!({
            "$schema": DRAFT_2020,
            "title": "Another title",
            "$ref": "#/$defs/all",
            "$defs": {"all": sorted["allOf"][0]},
        });
        let comparison = compared(&[&schema, &respelled], Rule::Event);
        prop_assert!(comparison.equivalent, "{} {:?}", schema, comparison);
    }

    #[test]
    fn no_schema_breaks_with_its_double_negation(schema in schema()) {
        let negated = json!({"$schema": DRAFT_2020, "not": {"not": schema["allOf"][0]}});
        for (old, new) in [(&schema, &negated), (&negated, &schema)] {
            prop_assert_ne!(decided(old, new, Policy::Strict).verdict(), CompatibilityVerdict::Incompatible);
        }
    }

    #[test]
    fn an_added_field_changes_no_other(old in schema()) {
        let mut new = old.clone();
        new["properties"]["z"] = json!({});
        let findings = compared(&[&old, &new], Rule::Event).findings;
        let blamed = findings.iter().filter(|finding| !finding.waivable && !finding.path.contains('z'));
        prop_assert_eq!(blamed.count(), 0, "{} {:?}", old, findings);
    }

    #[test]
    fn a_lenient_example_passes_strict_validation(old in untagged_union(), new in schema()) {
        let writer = parsed(&old);
        let findings = compared(&[&old, &new], Rule::Level(Level::Backward, Policy::Lenient)).findings;
        for example in findings.iter().filter_map(|finding| finding.example.as_ref()) {
            prop_assert!(undeclared(&writer, example).is_empty(), "{} {}", old, example);
        }
    }

    #[test]
    fn without_a_warning_the_earlier_revision_accepts_each_new_payload(
        (old, new) in change(),
        payloads in vec(payload(), 60),
    ) {
        for (old, new) in [(&old, &new), (&new, &old)] {
            let Comparison { findings, warnings, .. } = compared(&[old, new], Rule::Event);
            if findings.is_empty() && warnings.is_empty() {
                let (reader, writer) = (parsed(old), parsed(new));
                for payload in payloads.iter().filter(|payload| accepts(&writer, payload)) {
                    prop_assert!(accepts(&reader, payload), "{} to {} sends {}", old, new, payload);
                }
            }
        }
    }

    #[test]
    fn no_payload_refutes_a_proof_and_every_example_is_confirmed(
        (old, new) in prop_oneof![3 => change(), 1 => (schema(), schema())],
        payloads in vec(payload(), 60),
    ) {
        for (old, new) in [(&old, &new), (&new, &old)] {
            let (writer, reader) = (parsed(old), parsed(new));
            let [strict, lenient] = [Policy::Strict, Policy::Lenient]
                .map(|policy| decided(old, new, policy).verdict() == CompatibilityVerdict::Compatible);
            for payload in payloads.iter().filter(|payload| accepts(&writer, payload) && !accepts(&reader, payload)) {
                let sent = undeclared(&writer, payload).is_empty();
                prop_assert!(!(strict || lenient && sent), "{} to {} rejects {}", old, new, payload);
            }
        }
    }
}
