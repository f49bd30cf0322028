//! The unions that a search has met.

use std::rc::Rc;

use serde_json::Value;

use super::{Need, Search, need::ChoiceOf};
use crate::json::{
    budget::Exhausted,
    reading::{Outline, Union},
};

impl<'g> Search<'g> {
    pub(super) fn union(&mut self, of: ChoiceOf<'g>) -> Result<Rc<Union<'g>>, Exhausted> {
        if let Some(known) = self.unions.get(&of) {
            return Ok(known.clone());
        }
        let union = Union::new(Outline::of_each(of.owner.graph, of.branches(), self.budget)?);
        Ok(self.unions.entry(of).or_insert(Rc::new(union)).clone())
    }

    /// For each branch that a value can be seen to mean, by its tag or else by its type: the need
    /// to mean that branch and to fail it.
    pub fn meant_and_failed(&mut self, of: ChoiceOf<'g>) -> Result<Vec<Need<'g>>, Exhausted> {
        let union = self.union(of)?;
        let mut needs = Vec::new();
        for (at, outline) in union.outlines.iter().enumerate() {
            let failed = Need::Fail(of.branch(at));
            if let Some((tag, values)) = union.tag.and_then(|tag| Some((tag, outline.tag(tag)?))) {
                needs.extend(values.first().map(|it| Need::all([tagged(tag, it), failed])));
            } else if union
                .outlines
                .iter()
                .filter(|it| it.types.overlaps(outline.types))
                .nth(1)
                .is_none()
            {
                needs.push(Need::all([Need::OfType(outline.types), failed]));
            }
        }
        Ok(needs)
    }
}

pub fn tagged<'g>(tag: &str, value: &Value) -> Need<'g> {
    Need::Member(tag.into(), Rc::new(Need::Is(Rc::new(value.clone()))))
}
