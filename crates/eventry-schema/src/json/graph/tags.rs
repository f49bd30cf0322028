//! Finds the few branches of a wide union that a value can pass, by the value or by one member, and
//! the few conditionals of a wide `allOf` whose `if` it can pass.

use serde_json::Value;

use super::{Choice, Conditional, Graph, Id, Subschema, TagIndex, Types};

const MIN_BRANCHES: usize = 4;
// These keep the work in step with the union's width, also where all branches share a large part.
const MAX_PARTS: usize = 8;
const MAX_PROPERTIES_READ: usize = 256;
const MAX_KEYS_TRIED: usize = 4;
const MAX_TAG_VALUES: usize = 16;

impl TagIndex {
    pub fn of_union(graph: &Graph, branches: &[Id]) -> Option<Self> {
        let tests = Vec::from_iter(branches.iter().copied().map(Some));
        Self::best(graph, branches, &tests, true)
    }

    /// The index of an `allOf`. A branch that it leaves out for an object holds for that object.
    pub fn of_rules(graph: &Graph, branches: &[Id]) -> Option<Self> {
        let tests = Vec::from_iter(branches.iter().map(|branch| condition(graph, *branch)));
        Self::best(graph, branches, &tests, false)
    }

    /// Builds the index that tells the most branches apart. `tests` has, for each branch, the
    /// subschema that a value must pass for the branch to matter.
    fn best(
        graph: &Graph,
        branches: &[Id],
        tests: &[Option<Id>],
        or_by_value: bool,
    ) -> Option<Self> {
        let count = tests.iter().flatten().count();
        if count < MIN_BRANCHES {
            return None;
        }
        let middle = *tests.iter().flatten().nth(count / 2)?;
        let properties = parts(graph, middle).flat_map(|part| &part.properties);
        let keys =
            properties.take(MAX_PROPERTIES_READ).filter(|(_, id)| listed(graph, **id).is_some());
        let keys = keys.take(MAX_KEYS_TRIED).map(|(key, _)| Some(key));
        let indexes = keys
            .chain(or_by_value.then_some(None))
            .map(|key| Self::by(graph, branches, tests, key));
        let best = indexes.min_by_key(|index| {
            index.untagged.len() + branches.len() / index.tagged.distinct_values().max(1)
        });
        best.filter(|index| index.tagged.distinct_values() > 1)
    }

    fn by(graph: &Graph, branches: &[Id], tests: &[Option<Id>], key: Option<&String>) -> Self {
        let (mut tagged, mut untagged) = (Vec::new(), Vec::new());
        for (position, test) in tests.iter().enumerate() {
            let tags = test.and_then(|test| match key {
                Some(key) => {
                    parts(graph, test).find_map(|part| listed(graph, *part.properties.get(key)?))
                }
                None => listed(graph, test),
            });
            match tags {
                Some(tags) => tagged.extend(tags.iter().map(|tag| (tag, position))),
                None => untagged.push(position),
            }
        }
        let tagged = tagged.into_iter().collect();
        Self { branches: branches.into(), key: key.cloned(), tagged, untagged }
    }
}

/// The `if` of a subschema that asks nothing of an object that fails it.
fn condition(graph: &Graph, id: Id) -> Option<Id> {
    let rule = &graph[graph.plan(id).target];
    let [Choice::If(Conditional { condition, otherwise: None, .. })] = rule.choices[..] else {
        return None;
    };
    let is_all = rule.types.includes(Types::OBJECT)
        && rule.assertions.is_empty()
        && rule.required.is_empty()
        && rule.dependent_required.is_empty()
        && rule.all_of.is_empty()
        && rule.not.is_none()
        && rule.children().next().is_none();
    is_all.then_some(condition)
}

/// A subschema, and the first few that apply wherever it does.
fn parts(graph: &Graph, id: Id) -> impl Iterator<Item = &Subschema> {
    let schema = &graph[graph.plan(id).target];
    let below = schema.all_of.iter().map(|id| &graph[graph.plan(*id).target]);
    [schema].into_iter().chain(below).take(MAX_PARTS)
}

/// The only values that a subschema admits, if they are few and short.
fn listed(graph: &Graph, id: Id) -> Option<&[Value]> {
    let is_short = |value: &Value| match value {
        Value::String(text) => text.len() <= 256,
        other => !other.is_array() && !other.is_object(),
    };
    let values = parts(graph, id).find_map(Subschema::listed_values)?;
    (values.len() <= MAX_TAG_VALUES && values.iter().all(is_short)).then_some(values)
}
