//! Indexes the unions that a search meets, so that it tries only the branches that can apply.

use std::rc::Rc;

use serde_json::Value;

use super::{Constraint, Search, constraint::ChoiceRef};
use crate::json::{
    budget::Exhausted,
    declared::{Discriminant, UnionIndex},
};

impl<'g> Search<'g> {
    pub(super) fn union(&mut self, choice: ChoiceRef<'g>) -> Result<Rc<UnionIndex<'g>>, Exhausted> {
        if let Some(known) = self.unions.get(&choice) {
            return Ok(known.clone());
        }
        let union = UnionIndex::new(Discriminant::of_each(
            choice.owner.graph,
            choice.branches(),
            self.budget,
        )?);
        Ok(self.unions.entry(choice).or_insert(Rc::new(union)).clone())
    }

    /// For each branch that its tag or its type singles out, the constraint that a value has that
    /// tag or type and yet fails the branch.
    pub fn branch_failures(
        &mut self,
        choice: ChoiceRef<'g>,
    ) -> Result<Vec<Constraint<'g>>, Exhausted> {
        let union = self.union(choice)?;
        let mut constraints = Vec::new();
        for (index, discriminant) in union.discriminants.iter().enumerate() {
            let failed = Constraint::Fail(choice.branch(index));
            let mut same_type =
                union.discriminants.iter().filter(|other| other.types.overlaps(discriminant.types));
            if let Some((tag, values)) =
                union.tag.and_then(|tag| Some((tag, discriminant.tag(tag)?)))
            {
                constraints.extend(
                    values.first().map(|value| Constraint::all([tagged(tag, value), failed])),
                );
            } else if same_type.nth(1).is_none() {
                constraints.push(Constraint::all([Constraint::OfType(discriminant.types), failed]));
            }
        }
        Ok(constraints)
    }
}

pub fn tagged<'g>(tag: &str, value: &Value) -> Constraint<'g> {
    Constraint::Member(tag.into(), Rc::new(Constraint::Is(Rc::new(value.clone()))))
}
