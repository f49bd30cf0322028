//! Strict validation: the fields of a payload that its schema does not declare.

use std::{borrow::Cow, collections::HashMap};

use jsonschema::json::{Array as _, Node as _, NodeIdentity, Object as _};

use super::{judge::Judge, message::at_root};
use crate::{
    Violation,
    json::{
        Node,
        budget::Exhausted,
        declared::{Case, Position, Selection, Step, compatible_sets},
        graph::Choice,
        pattern::Pattern,
        wording::brief,
    },
    pointer::pointer_to,
};

const KEYWORD: &str = Violation::UNDECLARED;
const MAX_CASES: usize = 64;
/// What it costs to set up the cases of one value, beside the steps that finding them counts.
const STEPS_PER_POSITION: usize = 32;

pub fn search(
    judge: &Judge<'_>,
    payload: Node<'_>,
    limit: usize,
) -> Result<Vec<Violation>, Exhausted> {
    UndeclaredFinder { judge, limit, known: HashMap::new() }.at(Position::root(), payload)
}

impl<'g> Judge<'g> {
    /// Whether a value at a position holds nothing that is undeclared.
    pub fn is_declared(&self, position: &Position, value: Node<'_>) -> Result<bool, Exhausted> {
        if position.applied.is_empty() || value.container_identity().is_none() {
            return Ok(true);
        }
        let mut search = UndeclaredFinder { judge: self, limit: 1, known: HashMap::new() };
        Ok(search.at(position.clone(), value)?.is_empty())
    }

    /// The ways in which the choices at a position fall for this value.
    pub fn cases(&self, position: &Position, value: Node<'_>) -> Result<Vec<Case<'g>>, Exhausted> {
        position.cases(self.graph, self.budget, MAX_CASES, |choice| self.ways(choice, value))
    }

    /// How a choice falls for this value. A union that the value fails stays open.
    fn ways(&self, choice: &Choice, value: Node<'_>) -> Result<Option<Vec<Selection>>, Exhausted> {
        let branches = match choice {
            Choice::If(rule) => {
                let due =
                    if self.holds(rule.condition, value)? { rule.then } else { rule.otherwise };
                return Ok(Some(vec![Vec::from_iter(due)]));
            }
            Choice::AnyOf(branches) | Choice::OneOf(branches) => branches,
        };
        let valid = self.passed(branches, value, usize::MAX)?;
        Ok(match valid.len() {
            0 => None,
            1 => Some(vec![valid]),
            _ => compatible_sets(self.graph, &valid, MAX_CASES, self.budget)?.or(Some(vec![valid])),
        })
    }
}

struct UndeclaredFinder<'j, 'g> {
    judge: &'j Judge<'g>,
    limit: usize,
    /// The results where several cases were tried, or nested unions would multiply the work.
    known: HashMap<(Position, Option<NodeIdentity>), Vec<Violation>>,
}

impl UndeclaredFinder<'_, '_> {
    /// The violations in the case that has the fewest, with paths that start at the value.
    fn at(&mut self, position: Position, value: Node<'_>) -> Result<Vec<Violation>, Exhausted> {
        self.judge.require_stack()?;
        self.judge.budget.spend(STEPS_PER_POSITION)?;
        let cases = self.judge.cases(&position, value)?;
        if let [only] = &cases[..] {
            return self.within(only, value);
        }
        let key = (position, value.identity());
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

    /// Pays in advance for matching a key against a case's patterns, which the case does without a
    /// budget. It fails if a match would take more steps than the case allows.
    #[expect(clippy::ptr_arg, reason = "the cost depends on whether the key is owned")]
    fn pay_for_name(
        &self,
        case: &Case<'_>,
        key: &Cow<'_, str>,
        member: Node<'_>,
    ) -> Result<(), Exhausted> {
        let budget = self.judge.budget;
        for schema in case.all() {
            self.judge.pay_for_key(key)?;
            budget.spend(schema.dependency_names().count())?;
            for (pattern, _) in &schema.pattern_properties {
                let before = budget.left();
                budget.share(Pattern::name_steps(key), || {
                    self.judge.key_matches(pattern, key, member)
                })?;
                budget.spend(before - budget.left())?;
            }
        }
        Ok(())
    }

    fn within(&mut self, case: &Case<'_>, value: Node<'_>) -> Result<Vec<Violation>, Exhausted> {
        let mut found = Vec::new();
        if case.applied.is_empty() || case.is_spelled_out() {
            return Ok(found);
        }
        let (record, breadth) = (case.is_record(), case.breadth());
        if value.as_object().is_some() {
            self.judge.pay_for_walk(value)?;
        }
        let members = value.as_object().into_iter().flat_map(|object| object.members());
        let elements = value.as_array().into_iter().flat_map(|array| array.elements());
        let children = members
            .map(|(key, member)| (Some(key), member))
            .chain(elements.map(|element| (None, element)));

        for (index, (key, child)) in children.enumerate() {
            self.judge.budget.spend(breadth)?;
            if let Some(key) = &key {
                self.pay_for_name(case, key, child)?;
            }
            let below = match key.as_deref() {
                Some(key) if record && !case.declares(key) => {
                    vec![at_root(KEYWORD, &format!("the field `{}` is not declared", brief(key)))]
                }
                _ if child.container_identity().is_none() => continue,
                key => {
                    let position = case.child(key.map_or(Step::Index(index), Step::Key));
                    self.at(position, child)
                        .inspect_err(|_| self.judge.exhaustion.note(child, None))?
                }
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
