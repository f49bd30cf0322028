//! A parsed JSON Schema, and the validation of payloads against it.

use super::{
    Document, Node, PatternCache, bytes_of, declared, graph::Graph, parse, pattern::Pattern,
    validate,
};
use crate::{Budget, Encoding, InvalidSchema, Payload, Source, Violation, Warning};

/// A JSON Schema that is checked, with every reference resolved.
pub struct JsonSchema {
    pub(super) graph: Graph,
    warnings: Vec<Warning>,
    weight: usize,
    has_deep_pattern: bool,
}

impl JsonSchema {
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        Self::parse_with(source, None)
    }

    /// Parses a schema, and takes its patterns from the cache if there is one.
    pub fn parse_with(
        source: &Source,
        patterns: Option<&PatternCache>,
    ) -> Result<Self, InvalidSchema> {
        let compile = |text: &str| match patterns {
            Some(cache) => cache.compile(text),
            None => Pattern::compile(text),
        };
        let parse::ParsedGraph { mut graph, warnings, weight } = parse::parse(source, &compile)?;
        graph.prepare();
        let has_deep_pattern = patterns_in(&graph).any(Pattern::needs_large_stack);
        Ok(Self { graph, warnings, weight, has_deep_pattern })
    }

    /// Runs work that may match any of the schema's patterns.
    pub(super) fn with_stack_for_patterns<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.has_deep_pattern { crate::with_large_stack(work) } else { work() }
    }

    /// Why the schema can be used but should not be registered anew.
    pub fn strict_faults(&self) -> Vec<InvalidSchema> {
        patterns_in(&self.graph).filter_map(Pattern::strict_fault).collect()
    }

    /// What is legal in the schema but probably not meant.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Roughly the bytes of memory that the schema holds.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// The names of the fields that the root of the schema declares.
    pub fn field_names(&self) -> Vec<String> {
        let root = declared::Position::root().merged(&self.graph, &Budget::new(usize::MAX));
        root.iter().flat_map(declared::Case::names).map(str::to_owned).collect()
    }

    pub fn subschemas(&self) -> usize {
        self.graph.ids().len()
    }

    /// The first `limit` violations and, if the check is strict, as many undeclared fields. The
    /// binary encoding of JSON is its text.
    pub fn check(&self, payload: Payload<'_>, limit: usize, budget: &Budget) -> Vec<Violation> {
        match payload.encoding {
            Encoding::Json(node) => self.with_stack_for_patterns(|| {
                let mut found = validate::violations(&self.graph, node, limit.max(1), budget);
                if payload.strict && !found.iter().any(|found| found.keyword == Violation::BUDGET) {
                    found.extend(validate::undeclared(&self.graph, node, limit.max(1), budget));
                }
                found
            }),
            Encoding::Binary(bytes) | Encoding::Framed(bytes) => match Document::parse(bytes) {
                Ok(document) => {
                    let encoding = Encoding::Json(document.root());
                    self.check(Payload { encoding, ..payload }, limit, budget)
                }
                Err(fault) => {
                    vec![validate::at_root("encoding", &format!("it is not JSON: {fault}"))]
                }
            },
        }
    }

    /// The first `limit` ways in which the payload is invalid, within a budget of its own.
    pub fn violations(&self, payload: Node<'_>, limit: usize) -> Vec<Violation> {
        let budget = Budget::for_payload(bytes_of(payload).len());
        validate::violations(&self.graph, payload, limit.max(1), &budget)
    }

    /// The first `limit` fields that the schema does not declare, within a budget of its own.
    pub fn undeclared(&self, payload: Node<'_>, limit: usize) -> Vec<Violation> {
        let budget = Budget::for_payload(bytes_of(payload).len());
        validate::undeclared(&self.graph, payload, limit.max(1), &budget)
    }
}

fn patterns_in(graph: &Graph) -> impl Iterator<Item = &Pattern> {
    graph.ids().map(|id| &graph[id]).flat_map(|schema| {
        let of_values = schema.assertions.iter().filter_map(|assertion| assertion.pattern());
        let of_keys = schema.pattern_properties.iter().map(|(pattern, _)| pattern);
        of_values.chain(of_keys).map(|pattern| &**pattern)
    })
}
