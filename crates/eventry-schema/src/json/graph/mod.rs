//! What a schema means, free of drafts and URIs.

mod annotations;
mod assertion;
mod index;
mod members;
mod plan;
mod predicate;
mod prepare;
mod subschema;
mod tags;
mod types;

use std::ops::Index;

pub use annotations::Annotations;
pub use assertion::{Assertion, Keyword};
pub use index::ValueIndex;
pub use plan::{TagIndex, ValidationPlan};
pub use subschema::{Choice, Conditional, Contains, Id, Subschema};
pub use types::Types;

/// The subschemas that a schema uses, its imports' included. A `$ref` is an edge like any other.
pub struct Graph {
    subschemas: Vec<Subschema>,
    /// One plan for each subschema. The list is empty until [`Graph::prepare`] is called.
    plans: Vec<ValidationPlan>,
}

impl Graph {
    pub const ROOT: Id = Id(0);

    pub fn new(mut subschemas: Vec<Subschema>) -> Self {
        subschemas.shrink_to_fit();
        Self { subschemas, plans: Vec::new() }
    }

    /// Records that a reference leads to a subschema.
    pub fn share(&mut self, id: Id) {
        let target = self.target(id);
        self.subschemas[target.0].shared = true;
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id> + use<> {
        (0..self.subschemas.len()).map(Id)
    }

    /// The key and the values of a subschema that does nothing but test one member against a list.
    pub fn tag_test(&self, id: Id) -> Option<(&str, &[serde_json::Value])> {
        let test = &self[self.target(id)];
        let (key, member) = test.properties.first().filter(|_| test.children().count() == 1)?;
        let is_all = test.assertions.is_empty()
            && test.dependent_required.is_empty()
            && test.in_place().next().is_none()
            && test.required.iter().all(|required| required == key);
        let values = self[self.target(*member)].listed_values()?;
        is_all.then_some((key.as_str(), values))
    }

    /// Follows subschemas that do nothing but refer to another.
    pub fn target(&self, mut id: Id) -> Id {
        while let [next] = self[id].all_of[..]
            && self[id].is_only_all_of()
        {
            id = next;
        }
        id
    }
}

impl Index<Id> for Graph {
    type Output = Subschema;

    #[inline]
    fn index(&self, id: Id) -> &Subschema {
        &self.subschemas[id.0]
    }
}
