//! The keywords of draft 7 for each subschema.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{
    annotations::{annotations, properties_as_written},
    literal::{self, confuses_tools, set_pattern, set_property},
    loss,
    unevaluated::Evaluators,
};
use crate::json::{
    graph::{Choice, Conditional, Graph, Id, Keyword, Subschema, Types},
    pattern::is_portable,
};

pub fn definitions(graph: &Graph, base: &str, name: &str) -> Vec<(String, Value)> {
    let mut users = vec![Vec::new(); graph.ids().len()];
    for id in graph.ids() {
        graph[id].in_place().chain(graph[id].children()).for_each(|used| users[used.0].push(id));
    }
    let is_loose = loss::loosened(graph, &users);
    let mut writer =
        Draft7Writer { graph, base, name, users, is_loose, named: [Graph::ROOT].into() };

    let mut written = Vec::new();
    while let Some(&id) = writer.named.get_index(written.len()) {
        // Tools note a definition's name on it, so it has to be an object.
        let body = match writer.body(id) {
            Value::Bool(_) => json!({ "not": {} }),
            object => object,
        };
        written.push((writer.name_at(written.len()), body));
    }
    written
}

struct Draft7Writer<'g> {
    graph: &'g Graph,
    base: &'g str,
    name: &'g str,
    users: Vec<Vec<Id>>,
    is_loose: Vec<bool>,
    /// The subschemas that get a definition, in the order of their numbers.
    named: IndexSet<Id>,
}

/// A schema object under way.
struct SchemaObject {
    keywords: Value,
    all_of: Vec<Value>,
}

impl SchemaObject {
    /// Adds keywords that belong together: beside the others if there is room, else to `allOf`.
    fn add(&mut self, part: Value) {
        match (part, &mut self.keywords) {
            (Value::Object(part), Value::Object(own))
                if part.keys().all(|key| !own.contains_key(key)) =>
            {
                own.extend(part);
            }
            (part, _) => self.all_of.push(part),
        }
    }
}

impl Draft7Writer<'_> {
    fn name_at(&self, position: usize) -> String {
        if position == 0 { self.name.to_owned() } else { format!("{}.{position}", self.name) }
    }

    /// The subschema itself, or a `$ref` to it.
    fn subschema(&mut self, id: Id) -> Value {
        if id != Graph::ROOT && !self.graph[id].shared && self.users[id.0].len() == 1 {
            return self.body(id);
        }
        let (position, _) = self.named.insert_full(id);
        json!({ "$ref": format!("{}{}", self.base, self.name_at(position)) })
    }

    fn list(&mut self, ids: &[Id]) -> Vec<Value> {
        ids.iter().map(|id| self.subschema(*id)).collect()
    }

    fn body(&mut self, id: Id) -> Value {
        let schema = &self.graph[id];
        let mut out = SchemaObject { keywords: annotations(schema), all_of: Vec::new() };
        match (schema.types, &schema.types.names()[..]) {
            (Types::NONE, _) => return false.into(),
            (Types::ANY, _) => {}
            (_, [name]) => out.keywords["type"] = json!(name),
            (_, names) => out.keywords["type"] = json!(names),
        }
        out.all_of = self.list(&schema.all_of);
        assertions(schema, &mut out);
        self.members(schema, &mut out);
        self.elements(schema, &mut out);
        self.unevaluated(id, &mut out);
        schema.choices.iter().for_each(|choice| out.add(self.choice(choice)));
        // Negating what accepts too much would refuse too much.
        if let Some(not) = schema.not.filter(|not| !self.is_loose[not.0]) {
            out.keywords["not"] = self.subschema(not);
        }
        let lost = loss::lost_keywords(self.graph, id).join(", ");
        if !lost.is_empty() {
            out.keywords["$comment"] = format!("Looser than the registry's: {lost}").into();
        }

        let SchemaObject { mut keywords, mut all_of } = out;
        match all_of.len() {
            0 => {}
            1 if id != Graph::ROOT && keywords == json!({}) => return all_of.remove(0),
            _ => keywords["allOf"] = all_of.into(),
        }
        keywords
    }

    fn members(&mut self, schema: &Subschema, out: &mut SchemaObject) {
        if !schema.required.is_empty() {
            out.keywords["required"] = json!(schema.required);
        }
        for (name, id) in properties_as_written(schema) {
            set_property(&mut out.keywords, name, self.subschema(*id));
        }
        let mut additional = schema.additional_properties;
        for (pattern, id) in &schema.pattern_properties {
            if is_portable(pattern.text()) {
                set_pattern(&mut out.keywords, pattern.text(), self.subschema(*id));
            } else {
                additional = None;
            }
        }
        let rest = [("additionalProperties", additional), ("propertyNames", schema.property_names)];
        for (keyword, id) in rest {
            id.into_iter().for_each(|id| out.keywords[keyword] = self.subschema(id));
        }
        for (key, names) in &schema.dependent_required {
            if confuses_tools(key) {
                out.all_of.push(json!({ "if": {"required": [key]}, "then": {"required": names} }));
            } else {
                out.keywords["dependencies"][key] = json!(names);
            }
        }
    }

    fn elements(&mut self, schema: &Subschema, out: &mut SchemaObject) {
        let (leading, rest) = (self.list(&schema.prefix_items), schema.items);
        out.add(items(leading, rest.map(|rest| self.subschema(rest))));
        if let Some(contains) = schema.contains.filter(|contains| contains.min > 0) {
            out.keywords["contains"] = self.subschema(contains.schema);
        }
    }

    fn unevaluated(&mut self, id: Id, out: &mut SchemaObject) {
        let graph = self.graph;
        if let Some(rest) = graph[id].unevaluated_properties
            && let Some((names, patterns)) = Evaluators::of(graph, id).and_then(|all| all.members())
        {
            let mut part = json!({});
            names.iter().for_each(|name| set_property(&mut part, name, json!({})));
            patterns.iter().for_each(|pattern| set_pattern(&mut part, pattern, json!({})));
            part["additionalProperties"] = self.subschema(rest);
            out.all_of.push(part);
        }
        if let Some(rest) = graph[id].unevaluated_items
            && let Some(leading) = Evaluators::of(graph, id).and_then(|all| all.elements())
        {
            out.all_of.push(items(vec![json!({}); leading], Some(self.subschema(rest))));
        }
    }

    /// A loose subschema may pass where it should not, so nothing may follow from its passing.
    fn choice(&mut self, choice: &Choice) -> Value {
        match choice {
            Choice::OneOf(branches) if !branches.iter().any(|id| self.is_loose[id.0]) => {
                json!({ "oneOf": self.list(branches) })
            }
            Choice::OneOf(branches) | Choice::AnyOf(branches) => {
                json!({ "anyOf": self.list(branches) })
            }
            &Choice::If(Conditional { condition, then, otherwise }) => {
                let [then, otherwise] =
                    [then, otherwise].map(|id| id.map_or(json!({}), |id| self.subschema(id)));
                let test = self.subschema(condition);
                if self.is_loose[condition.0] {
                    json!({ "anyOf": [{ "allOf": [test, then] }, otherwise] })
                } else {
                    json!({ "if": test, "then": then, "else": otherwise })
                }
            }
        }
    }
}

fn assertions(schema: &Subschema, out: &mut SchemaObject) {
    for assertion in &schema.assertions {
        let text = assertion.value.as_str();
        match assertion.listed_values() {
            Some(values) if !literal::can_be_listed(values) => out.add(literal::any_of(values)),
            _ if assertion.keyword == Keyword::Pattern && !text.is_some_and(is_portable) => {}
            _ => out.add(assertion.to_json()),
        }
    }
}

fn items(leading: Vec<Value>, rest: Option<Value>) -> Value {
    match (leading.is_empty(), rest) {
        (true, None) => json!({}),
        (true, Some(rest)) => json!({ "items": rest }),
        (false, None) => json!({ "items": leading }),
        (false, Some(rest)) => json!({ "items": leading, "additionalItems": rest }),
    }
}
