//! Follows the faults of an invalid payload down to the values that cause them.

use std::collections::HashSet;

use jsonschema::json::{Node as _, NodeIdentity, Object as _};
use serde_json::Value;

use super::{
    at_root,
    fault::{Child, Fault, Stop},
    judge::Judge,
    message,
};
use crate::schema::{
    Violation,
    json::{
        Node,
        budget::Budget,
        graph::{Graph, Id, Types},
        number::equals,
        reading::Outline,
        wording::brief,
    },
    pointer::pointer_to,
};

/// A violation, and the subschema that it comes from.
pub struct Reason {
    pub violation: Violation,
    pub by: Id,
}

/// At least one and at most `limit` violations, for a payload that the validator has refused.
pub fn explain(graph: &Graph, payload: Node<'_>, limit: usize) -> Vec<Violation> {
    let found = reasons(&Judge::new(graph, &Budget::new(super::MAX_STEPS)), payload, limit);
    if found.is_empty() {
        let message = "the payload is invalid, and finding where would take too long";
        return vec![at_root("schema", message)];
    }
    found.into_iter().map(|reason| reason.violation).collect()
}

/// The first `limit` reasons that the judge's budget is enough to find.
pub fn reasons<'j>(judge: &'j Judge<'j>, payload: Node<'_>, limit: usize) -> Vec<Reason> {
    let (path, seen, found) = Default::default();
    let mut explainer = Explainer { judge, limit, path, at: Graph::ROOT, seen, found };
    // However the search ends, what it has found is the answer.
    let _ = explainer.visit(Graph::ROOT, payload);
    explainer.found
}

struct Explainer<'j> {
    judge: &'j Judge<'j>,
    limit: usize,
    path: String,
    at: Id,
    seen: HashSet<(Id, Option<NodeIdentity>)>,
    found: Vec<Reason>,
}

impl Explainer<'_> {
    fn visit(&mut self, id: Id, value: Node<'_>) -> Result<(), Stop> {
        if !self.seen.insert((id, value.identity())) {
            return Ok(());
        }
        self.judge.faults(id, value, &mut |fault| {
            self.at = id;
            self.fault(fault, value)
        })
    }

    fn fault(&mut self, fault: Fault<'_>, value: Node<'_>) -> Result<(), Stop> {
        match fault {
            Fault::InPlace(id) => self.visit(id, value),
            Fault::Member { key, child } => self.child(key, child, "field"),
            Fault::Element { index, child } => self.child(&index.to_string(), child, "item"),
            Fault::NoBranch { keyword, branches } => self.union(keyword, branches, value),
            Fault::Type(Types::NONE) => self.add("false", "no value is allowed here".to_owned()),
            Fault::Type(types) => self.add("type", message::wrong_type(types, value)),
            Fault::Assertion(it) => self.add(it.keyword.name(), message::failed(it, value)),
            Fault::Missing { key, because_of } => {
                let (keyword, message) = message::missing(key, because_of);
                self.below(key, |this| this.add(keyword, message))
            }
            Fault::Name(key) => {
                let message = format!("`{}` is not an allowed field name", brief(key));
                self.below(key, |this| this.add("propertyNames", message))
            }
            Fault::Contains { bounds, found } => {
                let (keyword, message) = message::contained(bounds, found);
                self.add(keyword, message)
            }
            Fault::SeveralBranches => {
                self.add("oneOf", "the value matches more than one alternative".to_owned())
            }
            Fault::Not => self.add("not", "the value matches a schema that it must not".to_owned()),
        }
    }

    fn child(&mut self, token: &str, child: Child<'_>, noun: &str) -> Result<(), Stop> {
        let graph = self.judge.graph;
        self.below(token, |this| match graph[graph.target(child.schema)].types {
            Types::NONE => {
                this.add(child.keyword, format!("the {noun} `{}` is not allowed", brief(token)))
            }
            _ => this.visit(child.schema, child.value),
        })
    }

    /// Explains the branch that is evidently meant: the only one left by the value's type, then by
    /// its tags, and then by the keys that it has.
    fn union(&mut self, keyword: &str, branches: &[Id], value: Node<'_>) -> Result<(), Stop> {
        let graph = self.judge.graph;
        let outlines = Outline::of_each(graph, branches, self.judge.budget)?;
        let mut meant: Vec<_> = branches.iter().copied().zip(&outlines).collect();

        meant.retain(|(_, outline)| outline.types.includes(Types::of(&value)));
        if meant.is_empty() {
            return self.fault(Fault::Type(outlines.iter().map(|it| it.types).collect()), value);
        }
        if let Some(object) = value.as_object().filter(|_| meant.len() > 1) {
            self.judge.budget.spend(meant.len() * (1 + object.len() / 16))?;
            let member = |key: &str| object.get(&key.to_owned());
            let misses = |key: &str, allowed: &[Value]| {
                member(key).is_some_and(|tag| !allowed.iter().any(|listed| equals(&tag, listed)))
            };
            for (key, _) in &meant[0].1.tags {
                // A tag is a key that every branch restricts, and not each in the same way.
                let allowed: Option<Vec<_>> = meant.iter().map(|(_, it)| it.tag(key)).collect();
                let Some(allowed) = allowed.filter(|all| all.iter().any(|it| *it != all[0])) else {
                    continue;
                };
                if let Some(tag) = member(key).filter(|_| allowed.iter().all(|it| misses(key, it)))
                {
                    let message = message::not_among(&allowed.concat(), tag);
                    return self.below(key, |this| this.add("enum", message));
                }
                meant.retain(|(_, it)| !it.tag(key).is_some_and(|allowed| misses(key, allowed)));
            }
            if meant.len() > 1 {
                meant.retain(|(id, _)| {
                    graph[graph.target(*id)].required.iter().all(|key| object.get(key).is_some())
                });
            }
        }
        match meant[..] {
            [(branch, _)] => self.visit(branch, value),
            _ => self.add(keyword, message::no_alternative(branches.len(), value)),
        }
    }

    fn below<T>(&mut self, token: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        self.path.push_str(&pointer_to(token));
        let result = work(self);
        self.path.truncate(length);
        result
    }

    fn add(&mut self, keyword: &str, message: String) -> Result<(), Stop> {
        // Each violation repeats its path, which a payload can make megabytes long.
        self.judge.budget.spend(self.path.len() + self.found.len())?;
        let violation = Violation { path: self.path.clone(), keyword: keyword.to_owned(), message };
        if self.found.iter().all(|known| known.violation != violation) {
            self.found.push(Reason { violation, by: self.at });
        }
        if self.found.len() < self.limit { Ok(()) } else { Err(Stop::Enough) }
    }
}
