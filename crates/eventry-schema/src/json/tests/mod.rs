mod budget;
mod compatibility;
mod event_rules;
mod examples;
mod fields;
mod findings;
mod generated;
mod javascript;
mod leniency;
mod limits;
mod numbers;
mod parsing;
mod patterns;
mod properties;
mod reasoning;
mod rendering;
mod scale;
mod strict;
mod validation;

use std::sync::Arc;

use proptest::{prelude::ProptestConfig, test_runner::RngSeed};
use serde_json::Value;

use super::{Document, JsonSchema};
use crate::{
    Comparison, CompatibilityVerdict, Format, Import, Level, Policy, Rule, Source, Uncached,
    Violation,
};

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_6: &str = "http://json-schema.org/draft-06/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";
const DRAFT_2019: &str = "https://json-schema.org/draft/2019-09/schema";
const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";

fn source(schema: impl ToString) -> Arc<Source> {
    importing(schema, &[])
}

fn importing(schema: impl ToString, imports: &[(&str, Arc<Source>)]) -> Arc<Source> {
    let imports =
        imports.iter().cloned().map(|(name, source)| Import { name: name.into(), source });
    Arc::new(Source::new(Format::Json, schema.to_string(), imports.collect()))
}

#[track_caller]
pub fn parsed(schema: impl ToString) -> JsonSchema {
    JsonSchema::parse(&source(schema)).unwrap()
}

#[track_caller]
fn refusal(schema: impl ToString) -> String {
    JsonSchema::parse(&source(schema)).err().expect("the schema is refused").0
}

fn violations(schema: &JsonSchema, payload: impl ToString) -> Vec<Violation> {
    schema.violations(Document::parse(payload.to_string().as_bytes()).unwrap().root(), 100)
}

pub fn accepts(schema: &JsonSchema, payload: impl ToString) -> bool {
    violations(schema, payload).is_empty()
}

fn undeclared(schema: &JsonSchema, payload: impl ToString) -> Vec<String> {
    let text = payload.to_string();
    let found = schema.undeclared(Document::parse(text.as_bytes()).unwrap().root(), 100);
    found.into_iter().map(|violation| violation.path).collect()
}

/// Compares the last of some versions with those before it.
fn compared(versions: &[&Value], rule: Rule) -> Comparison {
    let sources: Vec<_> = versions.iter().rev().map(source).collect();
    crate::compare(&sources[0], &sources[1..], rule, &Uncached).unwrap()
}

/// Compares backward, and holds each example to what it claims.
#[track_caller]
fn decided(old: &Value, new: &Value, policy: Policy) -> Comparison {
    let comparison = compared(&[old, new], Rule::Level(Level::Backward, policy));
    let examples =
        Vec::from_iter(comparison.findings.iter().filter_map(|finding| finding.example.as_ref()));
    assert_eq!(examples.is_empty(), comparison.verdict() != CompatibilityVerdict::Incompatible);
    if !examples.is_empty() {
        let (writer, reader) = (parsed(old), parsed(new));
        for example in examples {
            assert!(
                accepts(&writer, example) && !accepts(&reader, example),
                "{old} {new} {example}"
            );
            assert!(
                policy == Policy::Strict || undeclared(&writer, example).is_empty(),
                "{old} {new} {example}"
            );
        }
    }
    comparison
}

fn passes(versions: &[&Value], level: Level, policy: Policy) -> bool {
    compared(versions, Rule::Level(level, policy)).verdict() == CompatibilityVerdict::Compatible
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

/// Runs a test on the stack that callers promise.
fn on_full_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn(test).unwrap().join().unwrap();
}
