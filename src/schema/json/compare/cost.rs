//! What the library's reasoning will cost. It has no deadline, so its work is paid for beforehand,
//! at rates measured on the shapes of schema that it finds hard.

use std::collections::HashMap;

use serde_json::Value;

use crate::schema::json::{budget::Exhausted, graph::Pattern};

const STEPS_PER_CALL: usize = 100;
const STEPS_PER_VALUE: usize = 4;
const STEPS_PER_BRANCH_PAIR: usize = 2;
const STEPS_PER_PATTERN_PAIR: usize = 8;
const STEPS_PER_OUTCOME_PAIR: usize = 12;
const STEPS_PER_CUBED_CHOICE: usize = 100;
const VALUE_PAIRS_PER_STEP: usize = 100;
const PATTERN_BYTES_PER_STEP: usize = 32;
/// The library pairs up the outcomes of a schema's choices, until there are too many to list.
const MAX_OUTCOME_PAIRS: usize = 50_000;
/// It recurses across references, at worst through every definition in turn.
const MAX_REFERENCE_DEPTH: usize = 3000;

/// The steps of one operation on a schema that was written from a graph.
pub fn estimate(schema: &Value) -> Result<usize, Exhausted> {
    let definitions = &schema["$defs"];
    if inside(definitions).filter_map(reference_depth).sum::<usize>() > MAX_REFERENCE_DEPTH {
        return Err(Exhausted);
    }
    let mut estimator = Estimator { definitions, known: HashMap::new() };
    Ok(estimator.value(schema).steps.saturating_add(STEPS_PER_CALL))
}

#[derive(Clone, Copy, Default)]
struct Cost {
    steps: usize,
    /// How many choices the schema makes about one value: their outcomes multiply.
    choices: usize,
}

struct Estimator<'a> {
    definitions: &'a Value,
    known: HashMap<&'a str, Cost>,
}

impl<'a> Estimator<'a> {
    fn value(&mut self, value: &'a Value) -> Cost {
        let Some(object) = value.as_object() else {
            let items = inside(value).map(|item| self.value(item).steps);
            return Cost { steps: items.fold(STEPS_PER_VALUE, usize::saturating_add), choices: 0 };
        };
        let mut cost = Cost { steps: STEPS_PER_VALUE, choices: 0 };
        let mut most_in_a_branch = 0;
        for (keyword, value) in object {
            let parts = match (keyword.as_str(), value) {
                ("$defs", _) if std::ptr::eq(value, self.definitions) => continue,
                ("$ref", Value::String(reference)) => vec![self.definition(reference)],
                (_, Value::Array(items)) => items.iter().map(|item| self.value(item)).collect(),
                _ => vec![self.value(value)],
            };
            for part in parts {
                cost.steps = cost.steps.saturating_add(part.steps);
                match keyword.as_str() {
                    "$ref" | "allOf" | "not" => {
                        cost.choices = cost.choices.saturating_add(part.choices)
                    }
                    "anyOf" | "oneOf" | "if" | "then" | "else" => {
                        most_in_a_branch = most_in_a_branch.max(part.choices);
                    }
                    _ => {}
                }
            }
        }
        cost.choices =
            cost.choices.saturating_add(most_in_a_branch).saturating_add(own_choices(value));
        let own = keyword_steps(value).saturating_add(choice_steps(cost.choices));
        Cost { steps: cost.steps.saturating_add(own), ..cost }
    }

    /// The library reads a definition once for each use, and stops only at a cycle.
    fn definition(&mut self, reference: &'a str) -> Cost {
        let name = reference.trim_start_matches("#/$defs/");
        if let Some(known) = self.known.get(name) {
            return *known;
        }
        self.known.insert(name, Cost::default());
        let cost = self.value(&self.definitions[name]);
        self.known.insert(name, cost);
        cost
    }
}

fn own_choices(schema: &Value) -> usize {
    let unions = ["if", "anyOf", "oneOf"].iter().filter(|it| schema.get(it).is_some()).count();
    unions + inside(&schema["dependentRequired"]).count()
}

fn choice_steps(choices: usize) -> usize {
    let pairs = 4_usize.saturating_pow(choices.try_into().unwrap_or(u32::MAX));
    let listing = (pairs.min(MAX_OUTCOME_PAIRS) - 1) * STEPS_PER_OUTCOME_PAIR;
    listing.max(choices.saturating_pow(3).saturating_mul(STEPS_PER_CUBED_CHOICE))
}

/// The work on one schema object that grows faster than its text.
fn keyword_steps(schema: &Value) -> usize {
    let length = |keyword| schema[keyword].as_array().map_or(0, Vec::len);
    let keys = schema["patternProperties"].as_object().into_iter().flat_map(|it| it.keys());
    let patterns: Vec<_> = keys.map(String::as_str).chain(schema["pattern"].as_str()).collect();
    let compiled = patterns.iter().filter_map(|text| Pattern::compile(text).ok());

    (length("anyOf") + length("oneOf")).pow(2) * STEPS_PER_BRANCH_PAIR
        + length("enum").pow(2) / VALUE_PAIRS_PER_STEP
        + patterns.len().pow(2) * STEPS_PER_PATTERN_PAIR
        + compiled.map(|pattern| pattern.weight() / PATTERN_BYTES_PER_STEP).sum::<usize>()
}

/// How many levels down the deepest `$ref` is, if there is one.
fn reference_depth(value: &Value) -> Option<usize> {
    let below = inside(value).filter_map(reference_depth).max().map(|depth| depth + 1);
    below.or(value.get("$ref").map(|_| 1))
}

fn inside(value: &Value) -> impl Iterator<Item = &Value> {
    let members = value.as_object().into_iter().flat_map(|object| object.values());
    members.chain(value.as_array().into_iter().flatten())
}
