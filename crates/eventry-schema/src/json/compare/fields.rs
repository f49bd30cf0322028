//! What became of each declared field: is it still there, of the same types, and still required?

use std::collections::HashMap;

use super::{
    changes::{FieldChanges, MAX_FINDINGS},
    switch::TagSwitch,
    variants::Variants,
};
use crate::{
    FindingRule,
    json::{
        budget::{Budget, Exhausted},
        declared::{Case, Position, Step},
        graph::{Choice, Conditional, Graph, Id, Types},
        pattern, structural,
    },
    pointer::pointer_to,
};

/// No payload nests deeper, so no field below can be sent.
const MAX_DEPTH: usize = 128;

pub fn changes(old: &Graph, new: &Graph, budget: &Budget) -> Result<FieldChanges, Exhausted> {
    FieldComparison { old, new, budget, depth: 0, known: HashMap::new() }
        .compare(Position::root(), Position::root())
}

struct FieldComparison<'a> {
    old: &'a Graph,
    new: &'a Graph,
    budget: &'a Budget,
    depth: usize,
    /// A pair that is still being compared counts as unchanged, so a recursive field is reported
    /// once.
    known: HashMap<(Position, Position), FieldChanges>,
}

impl<'a> FieldComparison<'a> {
    fn compare(&mut self, old: Position, new: Position) -> Result<FieldChanges, Exhausted> {
        if (old.is_empty() && new.is_empty()) || self.depth > MAX_DEPTH {
            return Ok(FieldChanges::default());
        }
        let key = (old.through_references(self.old), new.through_references(self.new));
        if let Some(known) = self.known.get(&key) {
            self.budget.spend(1 + known.findings.len() * MAX_FINDINGS)?;
            return Ok(known.clone());
        }
        self.known.insert(key.clone(), FieldChanges::default());
        self.depth += 1;
        let changes = self.compare_uncached(&key.0, &key.1)?;
        self.depth -= 1;
        self.known.insert(key, changes.clone());
        Ok(changes)
    }

    fn compare_uncached(
        &mut self,
        old: &Position,
        new: &Position,
    ) -> Result<FieldChanges, Exhausted> {
        let (sides, budget) = ([(old, self.old), (new, self.new)], self.budget);
        let variants = |arm| {
            Ok([
                Variants::at(old, sides[0].1, arm, budget)?,
                Variants::at(new, sides[1].1, arm, budget)?,
            ])
        };
        let [old, new] = variants(None)?;
        let mut changes = FieldChanges::default();
        let (before, after) = (old.types(), new.types());
        if before != after && before != Types::NONE {
            let message = format!("the type changed from {before} to {after}");
            changes.report(FindingRule::TypeChanged, "", message, false);
        }
        let switch = TagSwitch::at(sides, budget)?;
        if switch.is_none() {
            self.variants(&old, &new, &mut changes)?;
        }
        for arm in switch.iter().flat_map(TagSwitch::arms) {
            let [old, new] = variants(Some(arm))?;
            self.variants(&old, &new, &mut changes)?;
        }
        Ok(changes)
    }

    fn variants(
        &mut self,
        old: &Variants<'a>,
        new: &Variants<'a>,
        changes: &mut FieldChanges,
    ) -> Result<(), Exhausted> {
        for variant in old.of_type(Types::CONTAINERS) {
            for counterparts in new.counterparts(&variant, self.budget)? {
                let mut closest: Option<FieldChanges> = None;
                for counterpart in &counterparts {
                    let found = self.case_with_conditionals(variant.case, counterpart)?;
                    let distance = |candidate: &FieldChanges| {
                        (candidate.findings.len(), candidate.has_new_fields)
                    };
                    if closest.as_ref().is_none_or(|best| distance(&found) < distance(best)) {
                        closest = Some(found);
                    }
                }
                changes.merge("", closest.unwrap_or_default());
                // Consumers rely on a field that every old variant required, so every counterpart
                // must require it.
                let always = |name: &str| {
                    old.of_type(Types::OBJECT).all(|object| object.case.requires(name))
                };
                for counterpart in counterparts {
                    no_longer_required(variant.case, counterpart, always, changes);
                }
            }
        }
        Ok(())
    }

    fn case_with_conditionals(
        &mut self,
        old: &Case<'a>,
        new: &Case<'a>,
    ) -> Result<FieldChanges, Exhausted> {
        let mut changes = self.case(old, new)?;
        changes.merge("", self.conditionals(old, new)?);
        no_longer_required(old, new, |_| true, &mut changes);
        Ok(changes)
    }

    fn case(&mut self, old: &Case<'a>, new: &Case<'a>) -> Result<FieldChanges, Exhausted> {
        let mut changes = FieldChanges::default();
        let shared = old.types() & new.types();
        if shared.overlaps(Types::OBJECT) {
            self.named_members(old, new, &mut changes)?;
            self.unnamed_members(old, new, &mut changes)?;
        }
        if shared.overlaps(Types::ARRAY) {
            let length = old.tuple_len().max(new.tuple_len());
            for index in 0..=length {
                let path = if index < length { format!("/{index}") } else { "/*".to_owned() };
                changes.merge(&path, self.unnamed_child(old, new, Step::Index(index))?);
            }
        }
        Ok(changes)
    }

    fn named_members(
        &mut self,
        old: &Case<'a>,
        new: &Case<'a>,
        changes: &mut FieldChanges,
    ) -> Result<(), Exhausted> {
        let (old_names, new_names) = (old.names(), new.names());
        self.budget.spend((old_names.len() + new_names.len()) * (old.breadth() + new.breadth()))?;
        for &name in &old_names {
            let field = old.child(Step::Key(name));
            if new_names.contains(name) || new.declares(name) {
                let below = self.compare(field, new.child(Step::Key(name)))?;
                changes.merge(&pointer_to(name), below);
            } else {
                self.removed(&field, &pointer_to(name), changes)?;
            }
        }
        changes.has_new_fields |= new_names.difference(&old_names).any(|name| !old.declares(name));
        Ok(())
    }

    fn unnamed_members(
        &mut self,
        old: &Case<'a>,
        new: &Case<'a>,
        changes: &mut FieldChanges,
    ) -> Result<(), Exhausted> {
        let (old_patterns, new_patterns) = (old.patterns(), new.patterns());
        self.budget.spend(old_patterns.len() * (old.names().len() + new.names().len()))?;
        changes.has_new_fields |= new_patterns.len() > old_patterns.len();
        for pattern in old_patterns {
            self.budget.spend(old.breadth() + new.breadth())?;
            let field = old.child(Step::Matching(pattern));
            // A pattern that was respelled or widened still matches a key of the old one.
            let key = pattern::example(pattern.text());
            let same = new_patterns.iter().find(|other| other.text() == pattern.text());
            let similar =
                || new_patterns.iter().find(|other| key.iter().all(|key| other.matches(key)));
            match same.or_else(similar) {
                Some(matching) => {
                    changes.merge("/*", self.compare(field, new.child(Step::Matching(matching)))?)
                }
                None if !new.is_record() && !new.child(Step::OtherKey).applied.is_empty() => {
                    changes.merge("/*", self.compare(field, new.child(Step::OtherKey))?);
                }
                None => self.removed(&field, "/*", changes)?,
            }
        }
        changes.merge("/*", self.unnamed_child(old, new, Step::OtherKey)?);
        Ok(())
    }

    /// Compares elements or the values of a map, if the old schema describes them and the new one
    /// allows them: to open or close a container is no change of a field.
    fn unnamed_child(
        &mut self,
        old: &Case<'a>,
        new: &Case<'a>,
        step: Step<'_>,
    ) -> Result<FieldChanges, Exhausted> {
        self.budget.spend(old.breadth() + new.breadth())?;
        let (before, after) = (old.child(step), new.child(step));
        let described =
            before.applied.iter().chain(&before.mentioned).any(|id| !self.old[*id].blank);
        let forbidden = after.applied.iter().any(|id| self.new[*id].types == Types::NONE);
        if described && !forbidden {
            self.compare(before, after)
        } else {
            Ok(FieldChanges::default())
        }
    }

    fn removed(
        &self,
        field: &Position,
        path: &str,
        changes: &mut FieldChanges,
    ) -> Result<(), Exhausted> {
        let field = field.merged(self.old, self.budget)?;
        if field.types() != Types::NONE {
            let deprecated = field.applied().any(|schema| schema.deprecated);
            let message = "the field is no longer declared".to_owned();
            changes.report(FindingRule::PropertyRemoved, path, message, deprecated);
        }
        Ok(())
    }

    /// Compares the branches of each `if` that both schemas have, one at a time. If they were taken
    /// together, a field that one branch has lost would be hidden by a field of that name in
    /// another.
    fn conditionals(&mut self, old: &Case<'a>, new: &Case<'a>) -> Result<FieldChanges, Exhausted> {
        let mut changes = FieldChanges::default();
        for before in conditionals_of(old) {
            let (own, theirs) =
                (self.with_same_condition(old, before)?, self.with_same_condition(new, before)?);
            if theirs.is_empty() {
                continue;
            }
            let branches: [fn(&Conditional) -> Option<Id>; 2] =
                [|conditional| conditional.then, |conditional| conditional.otherwise];
            for branch in branches.into_iter().filter(|branch| branch(before).is_some()) {
                let old = self.assuming(old, &own, branch)?;
                let new = self.assuming(new, &theirs, branch)?;
                changes.merge("", self.case_with_conditionals(&old, &new)?);
            }
        }
        Ok(changes)
    }

    /// The conditionals of a case that have the same condition as one of the old schema's.
    fn with_same_condition(
        &self,
        case: &Case<'a>,
        old: &Conditional,
    ) -> Result<Vec<&'a Conditional>, Exhausted> {
        let mut found = Vec::new();
        for conditional in conditionals_of(case) {
            let condition = (case.graph, conditional.condition);
            if structural::are_same((self.old, old.condition), condition, self.budget)? {
                found.push(conditional);
            }
        }
        Ok(found)
    }

    /// The case with one branch of some conditionals applied, and without its other choices.
    fn assuming(
        &self,
        case: &Case<'a>,
        conditionals: &[&Conditional],
        branch: fn(&Conditional) -> Option<Id>,
    ) -> Result<Case<'a>, Exhausted> {
        let applied = conditionals.iter().filter_map(|conditional| branch(conditional)).collect();
        let mentioned = conditionals.iter().map(|conditional| conditional.condition).collect();
        let mut assumed = Position { applied, mentioned }.merged(case.graph, self.budget)?;
        assumed.applied.extend(&case.applied);
        Ok(assumed)
    }
}

fn conditionals_of<'g>(case: &Case<'g>) -> impl Iterator<Item = &'g Conditional> {
    case.undecided.iter().filter_map(|choice| match choice {
        Choice::If(conditional) => Some(conditional),
        _ => None,
    })
}

/// Reports the `relevant` keys that were required and are optional now. A key that is no longer
/// declared is left out here, because it is reported as removed.
fn no_longer_required(
    old: &Case<'_>,
    new: &Case<'_>,
    relevant: impl Fn(&str) -> bool,
    changes: &mut FieldChanges,
) {
    if !(old.types() & new.types()).overlaps(Types::OBJECT) {
        return;
    }
    for name in old.applied().flat_map(|schema| &schema.required) {
        if !new.requires(name) && new.declares(name) && relevant(name) {
            let message = "the field was required and is now optional".to_owned();
            changes.report(FindingRule::RequiredRemoved, &pointer_to(name), message, false);
        }
    }
}
