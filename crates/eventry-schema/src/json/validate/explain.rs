//! Follows the faults of an invalid payload down to the values that cause them.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use jsonschema::json::{Node as _, NodeIdentity, Object as _};
use serde_json::Value;

use super::{
    fault::{Child, Fault, Stop},
    judge::Judge,
    message,
};
use crate::{
    Violation,
    json::{
        Node,
        budget::Exhausted,
        declared::Discriminant,
        document::bytes_of,
        graph::{Graph, Id, Types},
        number::equals,
        wording::brief,
    },
    pointer::pointer_to,
};

/// Following a fault and wording it takes as long as this many steps of the judge.
const STEPS_PER_FAULT: usize = 24;
const STEPS_PER_OUTLINE: usize = 4;

/// A violation, and the subschema that it comes from.
pub struct Reason {
    pub violation: Violation,
    pub by: Id,
}

/// The first `limit` reasons that the judge's budget is enough to find.
pub fn reasons<'j>(judge: &'j Judge<'j>, payload: Node<'_>, limit: usize) -> Vec<Reason> {
    search(judge, payload, limit).0
}

/// The first `limit` reasons, and whether the budget ran out before they were all found.
pub fn search<'j>(
    judge: &'j Judge<'j>,
    payload: Node<'_>,
    limit: usize,
) -> (Vec<Reason>, Result<(), Exhausted>) {
    let (path, seen, outlines, found) = Default::default();
    let mut explainer = Explainer { judge, limit, path, at: Graph::ROOT, seen, outlines, found };
    let outcome = match explainer.visit(Graph::ROOT, payload) {
        Ok(()) | Err(Stop::Enough) => Ok(()),
        Err(Stop::Exhausted) => Err(Exhausted),
    };
    (explainer.found, outcome)
}

struct Explainer<'j> {
    judge: &'j Judge<'j>,
    limit: usize,
    path: String,
    at: Id,
    seen: HashSet<(Id, Option<NodeIdentity>)>,
    /// The outlines of the branches of each union that a value has failed.
    outlines: HashMap<Vec<Id>, Rc<[Discriminant<'j>]>>,
    found: Vec<Reason>,
}

impl<'j> Explainer<'j> {
    fn visit(&mut self, id: Id, value: Node<'_>) -> Result<(), Stop> {
        self.judge.require_stack()?;
        self.judge.budget.spend(STEPS_PER_FAULT)?;
        if !self.seen.insert((id, value.identity())) {
            return Ok(());
        }
        let outcome = self.judge.faults(id, value, &mut |fault: Fault<'_>| {
            self.judge.budget.spend(STEPS_PER_FAULT)?;
            self.at = id;
            self.fault(fault, value)
        });
        if let Err(Stop::Exhausted) = outcome {
            self.judge.exhaustion.note(value, None);
        }
        outcome
    }

    fn fault(&mut self, fault: Fault<'_>, value: Node<'_>) -> Result<(), Stop> {
        match fault {
            Fault::InPlace(id) => self.visit(id, value),
            Fault::Member { key, child } => self.child(key, child, "field"),
            Fault::Element { index, child } => self.child(&index.to_string(), child, "item"),
            Fault::NoBranch { keyword, branches } => self.union(keyword, branches, value),
            Fault::Type(Types::NONE) => self.add("false", "no value is allowed here".to_owned()),
            Fault::Type(types) => self.add("type", message::wrong_type(types, value)),
            Fault::Assertion(assertion) => {
                // A message may count the characters of the value.
                self.judge.budget.spend(bytes_of(value).len() / 16)?;
                self.add(assertion.keyword.name(), message::failed(assertion, value))
            }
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
        let candidates = self.judge.candidates(branches, value)?;
        if let Some(&[tagged]) = candidates.as_deref()
            && graph.plan(branches[0]).union.as_ref().is_some_and(|index| index.untagged.is_empty())
        {
            return self.visit(tagged, value);
        }
        let outlines = self.outlines(branches)?;
        let mut meant: Vec<_> = branches.iter().copied().zip(&*outlines).collect();

        meant.retain(|(_, outline)| outline.types.includes(Types::of(&value)));
        if meant.is_empty() {
            return self
                .fault(Fault::Type(outlines.iter().map(|outline| outline.types).collect()), value);
        }
        if let Some(object) = value.as_object().filter(|_| meant.len() > 1) {
            let walk = 1 + object.len() / 4 + bytes_of(value).len() / 64;
            for (key, _) in &meant[0].1.tags {
                self.judge
                    .budget
                    .spend(meant.iter().map(|(_, outline)| 1 + outline.tags.len() / 4).sum())?;
                // A tag is a key that every branch restricts, and not each in the same way.
                let allowed: Option<Vec<_>> =
                    meant.iter().map(|(_, outline)| outline.tag(key)).collect();
                let Some(allowed) =
                    allowed.filter(|all| all.iter().any(|values| *values != all[0]))
                else {
                    continue;
                };
                self.judge.budget.spend(walk)?;
                let Some(tag) = object.get(&(*key).to_owned()) else { continue };
                let values: usize = allowed.iter().map(|values| values.len()).sum();
                self.judge.budget.spend(values * (1 + bytes_of(tag).len() / 4))?;
                let misses = |allowed: &[Value]| !allowed.iter().any(|listed| equals(&tag, listed));
                if allowed.iter().all(|allowed| misses(allowed)) {
                    let message = message::not_among(&allowed.concat(), tag);
                    return self.below(key, |this| this.add("enum", message));
                }
                meant.retain(|(_, outline)| !outline.tag(key).is_some_and(misses));
            }
            if meant.len() > 1 {
                let mut paid = Ok(());
                let mut has = |key| {
                    paid = paid.and_then(|()| self.judge.budget.spend(walk));
                    paid.is_ok() && object.get(key).is_some()
                };
                meant.retain(|(id, _)| graph[graph.target(*id)].required.iter().all(&mut has));
                paid?;
            }
        }
        match meant[..] {
            [(branch, _)] => self.visit(branch, value),
            _ => self.add(keyword, message::no_alternative(branches.len(), value)),
        }
    }

    fn outlines(&mut self, branches: &[Id]) -> Result<Rc<[Discriminant<'j>]>, Exhausted> {
        let Judge { graph, budget, .. } = *self.judge;
        budget.spend(2 * branches.len())?;
        if let Some(known) = self.outlines.get(branches) {
            return Ok(known.clone());
        }
        let made = budget.in_larger_steps(STEPS_PER_OUTLINE, |budget| {
            Discriminant::of_each(graph, branches, budget)
        })?;
        Ok(self.outlines.entry(branches.to_vec()).or_insert(made.into()).clone())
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
        self.judge.budget.spend(self.path.len() + self.found.len() / 4)?;
        let violation = Violation { path: self.path.clone(), keyword: keyword.to_owned(), message };
        if self.found.iter().all(|known| known.violation != violation) {
            self.found.push(Reason { violation, by: self.at });
        }
        if self.found.len() < self.limit { Ok(()) } else { Err(Stop::Enough) }
    }
}
