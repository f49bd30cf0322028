//! Writes a graph as one self-contained schema of draft 2020-12: all that the library ever sees.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{Choice, Graph, Id, Types};

impl Graph {
    pub fn to_json(&self) -> Value {
        let mut writer = Writer::new(self);
        let root = writer.subschema(Self::ROOT);
        writer.finish(root)
    }
}

/// Writes subschemas, and then the definitions that they refer to.
struct Writer<'g> {
    graph: &'g Graph,
    referred: HashSet<Id>,
    unwritten: Vec<Id>,
}

impl<'g> Writer<'g> {
    fn new(graph: &'g Graph) -> Self {
        Self { graph, referred: HashSet::new(), unwritten: Vec::new() }
    }

    /// The subschema itself, or a `$ref` to it where the source has one.
    fn subschema(&mut self, id: Id) -> Value {
        let target = self.graph.target(id);
        if !self.graph[target].shared {
            return self.body(target);
        }
        if self.referred.insert(target) {
            self.unwritten.push(target);
        }
        json!({ "$ref": format!("#/$defs/{}", target.0) })
    }

    /// The whole document, given its root.
    fn finish(mut self, mut root: Value) -> Value {
        let mut definitions = Map::new();
        while let Some(id) = self.unwritten.pop() {
            definitions.insert(id.0.to_string(), self.body(id));
        }
        if root.is_object() && !definitions.is_empty() {
            root["$defs"] = definitions.into();
        }
        root
    }

    /// The keywords that neither apply a subschema for certain nor give a member or element its own.
    fn constraints(&mut self, id: Id) -> Value {
        let schema = &self.graph[id];
        let mut out = json!({});
        match schema.types {
            Types::NONE => return false.into(),
            Types::ANY => {}
            types => match types.names()[..] {
                [name] => out["type"] = name.into(),
                ref names => out["type"] = names.into(),
            },
        }
        for assertion in &schema.assertions {
            assertion.add_to(&mut out);
        }
        schema.types.add_exact_test(&mut out);
        if !schema.required.is_empty() {
            out["required"] = json!(schema.required);
        }
        if !schema.dependent_required.is_empty() {
            out["dependentRequired"] = json!(schema.dependent_required);
        }
        if let Some(contains) = schema.contains {
            out["contains"] = self.subschema(contains.schema);
            if contains.min != 1 {
                out["minContains"] = contains.min.into();
            }
            if let Some(max) = contains.max {
                out["maxContains"] = max.into();
            }
        }
        self.optional(&mut out, [("propertyNames", schema.property_names), ("not", schema.not)]);
        out
    }

    fn choice(&mut self, choice: &Choice) -> Value {
        let mut out = json!({});
        match choice {
            Choice::AnyOf(branches) => out["anyOf"] = self.list(branches).into(),
            Choice::OneOf(branches) => out["oneOf"] = self.list(branches).into(),
            Choice::If(rule) => self.optional(
                &mut out,
                [("if", Some(rule.condition)), ("then", rule.then), ("else", rule.otherwise)],
            ),
        }
        out
    }

    fn list<'i>(&mut self, ids: impl IntoIterator<Item = &'i Id>) -> Vec<Value> {
        ids.into_iter().map(|id| self.subschema(*id)).collect()
    }

    fn body(&mut self, id: Id) -> Value {
        let schema = &self.graph[id];
        let mut out = self.constraints(id);
        if !out.is_object() {
            return out;
        }
        for (name, id) in &schema.properties {
            out["properties"][name] = self.subschema(*id);
        }
        for (pattern, id) in &schema.pattern_properties {
            out["patternProperties"][pattern.text()] = self.subschema(*id);
        }
        if !schema.prefix_items.is_empty() {
            out["prefixItems"] = self.list(&schema.prefix_items).into();
        }
        let rest = [
            ("additionalProperties", schema.additional_properties),
            ("unevaluatedProperties", schema.unevaluated_properties),
            ("items", schema.items),
            ("unevaluatedItems", schema.unevaluated_items),
        ];
        self.optional(&mut out, rest);

        let mut parts = self.list(&schema.all_of);
        let mut choices = schema.choices.iter().map(|choice| self.choice(choice));
        // Two conditionals cannot share an object, so only the first choice stays in this one.
        if let (Some(Value::Object(first)), Value::Object(out)) = (choices.next(), &mut out) {
            out.extend(first);
        }
        parts.extend(choices);
        if !parts.is_empty() {
            out["allOf"] = parts.into();
        }
        out
    }

    fn optional<const N: usize>(&mut self, out: &mut Value, keywords: [(&str, Option<Id>); N]) {
        for (keyword, id) in keywords {
            if let Some(id) = id {
                out[keyword] = self.subschema(id);
            }
        }
    }
}
