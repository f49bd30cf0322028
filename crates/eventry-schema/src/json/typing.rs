//! How a schema types one member of its root object, for a value that arrives as plain text.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    Document, JsonSchema,
    graph::{Choice, Graph, Id, Subschema, Types},
    pattern::Pattern,
    text_of,
};

/// What a text stands for, such as `5` or `true`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// The text is a string, because the schema never gives the member the type that the text
    /// spells.
    Text,
    /// The text is a number or a boolean, because no string would pass.
    Literal,
    /// Only validation can tell.
    Either,
}

/// Whether the text is exactly a JSON number or boolean.
pub fn is_literal(text: &str) -> bool {
    matches!(text, "true" | "false")
        || text.starts_with(|first: char| first == '-' || first.is_ascii_digit())
            && Document::parse(text.as_bytes()).is_ok_and(|number| text_of(number.root()) == text)
}

impl JsonSchema {
    /// The most steps that [`Self::typing`] takes for a key.
    pub fn typing_steps(&self, key: &str) -> usize {
        let patterns = |id| self.graph[id].pattern_properties.len();
        self.graph.ids().map(|id| 32 + patterns(id) * Pattern::name_steps(key)).sum()
    }

    /// How to read `literal`, for which [`is_literal`] holds, as the root's member `key`.
    pub fn typing(&self, key: &str, literal: &str) -> Typing {
        let spelled = match literal {
            "true" | "false" => Types::BOOLEAN,
            _ if literal.contains(['.', 'e', 'E']) => Types::NUMBER,
            _ => Types::INTEGER,
        };
        let stated = |follow| {
            let graph = &self.graph;
            let members = reach(graph, vec![Graph::ROOT], follow).into_iter().flat_map(|id| {
                let declared = Vec::from_iter(graph[id].declared_for(key));
                let others = graph[id].additional_properties.filter(|_| declared.is_empty());
                let leftovers =
                    graph[id].unevaluated_properties.filter(|_| follow == Follow::Choices);
                declared.into_iter().chain(others).chain(leftovers)
            });
            let subschemas = reach(graph, members.collect(), follow).into_iter();
            subschemas.map(|id| stated_types(&graph[id])).filter(|types| *types != Types::ANY)
        };
        self.with_stack_for_patterns(|| {
            if !stated(Follow::Choices).any(|types| types.includes(spelled)) {
                Typing::Text
            } else if stated(Follow::AllOf).any(|types| !types.includes(Types::STRING)) {
                Typing::Literal
            } else {
                Typing::Either
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Follow {
    /// Follow only the subschemas that always apply.
    AllOf,
    /// Follow the subschemas that may apply, too.
    Choices,
}

/// The subschemas that look at the same value as the given ones.
fn reach(graph: &Graph, mut pending: Vec<Id>, follow: Follow) -> BTreeSet<Id> {
    let mut reached = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if reached.insert(id) {
            pending.extend(&graph[id].all_of);
            if follow == Follow::Choices {
                pending.extend(graph[id].choices.iter().flat_map(Choice::subschemas));
            }
        }
    }
    reached
}

/// The types that `type`, `enum` and `const` leave.
fn stated_types(subschema: &Subschema) -> Types {
    let type_of = |value: &Value| match value {
        Value::Bool(_) => Types::BOOLEAN,
        Value::Number(number) if number.is_f64() => Types::NUMBER,
        Value::Number(_) => Types::INTEGER,
        Value::String(_) => Types::STRING,
        Value::Null | Value::Array(_) | Value::Object(_) => Types::NONE,
    };
    let listed = subschema.listed_values();
    subschema.types & listed.map_or(Types::ANY, |values| values.iter().map(type_of).collect())
}
