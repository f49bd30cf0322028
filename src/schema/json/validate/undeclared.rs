//! Strict validation: the fields of a payload that the declared reading does not allow.

use std::collections::HashMap;

use jsonschema::json::{Array as _, Node as _, NodeIdentity, Object as _};

use super::{at_root, judge::Judge};
use crate::schema::{
    Violation,
    json::{
        Node,
        budget::Exhausted,
        graph::{Choice, Graph},
        reading::{Case, Place, Step, Way, compatible_sets},
        wording::{brief, pointer_to},
    },
};

const KEYWORD: &str = "undeclared";
const MAX_CASES: usize = 64;

pub fn undeclared(graph: &Graph, payload: Node<'_>, limit: usize) -> Vec<Violation> {
    let mut search = Search { judge: Judge::new(graph), limit, known: HashMap::new() };
    search.at(Place::root(), payload).unwrap_or_else(|Exhausted| {
        vec![at_root(KEYWORD, "finding the undeclared fields of this payload would take too long")]
    })
}

struct Search<'g> {
    judge: Judge<'g>,
    limit: usize,
    /// The results where several cases were tried, or nested unions would multiply the work.
    known: HashMap<(Place, Option<NodeIdentity>), Vec<Violation>>,
}

impl Search<'_> {
    /// The violations in the case that has the fewest, with paths that start at the value.
    fn at(&mut self, place: Place, value: Node<'_>) -> Result<Vec<Violation>, Exhausted> {
        let Judge { graph, budget, .. } = &self.judge;
        let cases = place.cases(graph, budget, MAX_CASES, |choice| self.ways(choice, value))?;
        if let [only] = &cases[..] {
            return self.within(only, value);
        }
        let key = (place, value.identity());
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let mut fewest: Option<Vec<Violation>> = None;
        for case in &cases {
            let found = self.within(case, value)?;
            if fewest.as_ref().is_none_or(|best| found.len() < best.len()) {
                fewest = Some(found);
            }
            if fewest.as_ref().is_some_and(Vec::is_empty) {
                break;
            }
        }
        Ok(self.known.entry(key).or_insert(fewest.unwrap_or_default()).clone())
    }

    /// How a choice falls for this value. A union that the value fails stays open.
    fn ways(&self, choice: &Choice, value: Node<'_>) -> Result<Option<Vec<Way>>, Exhausted> {
        let judge = &self.judge;
        let branches = match choice {
            Choice::If(rule) => {
                return Ok(Some(vec![Way::of(rule, judge.holds(rule.condition, value)?)]));
            }
            Choice::AnyOf(branches) | Choice::OneOf(branches) => branches,
        };
        let valid = judge.passed(branches, value, usize::MAX)?;
        let sets = match valid.len() {
            0 => None,
            1 => Some(vec![valid]),
            _ => compatible_sets(judge.graph, &valid, MAX_CASES, &judge.budget)?
                .or(Some(vec![valid])),
        };
        Ok(sets.map(|sets| sets.into_iter().map(Way::applying).collect()))
    }

    fn within(&mut self, case: &Case<'_>, value: Node<'_>) -> Result<Vec<Violation>, Exhausted> {
        let mut found = Vec::new();
        if case.applied.is_empty() || case.is_spelled_out() {
            return Ok(found);
        }
        let (record, breadth) = (case.is_record(), case.breadth());
        let members = value.as_object().into_iter().flat_map(|object| object.members());
        let elements = value.as_array().into_iter().flat_map(|array| array.elements());
        let children =
            members.map(|(key, it)| (Some(key), it)).chain(elements.map(|it| (None, it)));

        for (index, (key, child)) in children.enumerate() {
            self.judge.budget.spend(breadth)?;
            let below = match key.as_deref() {
                Some(key) if record && !case.declares(key) => {
                    vec![at_root(KEYWORD, &format!("the field `{}` is not declared", brief(key)))]
                }
                _ if child.container_identity().is_none() => continue,
                key => self.at(case.child(key.map_or(Step::Index(index), Step::Key)), child)?,
            };
            for mut violation in below {
                let token = key.clone().unwrap_or_else(|| index.to_string().into());
                violation.path.insert_str(0, &pointer_to(&token));
                self.judge.budget.spend(token.len())?;
                found.push(violation);
                if found.len() == self.limit {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }
}
