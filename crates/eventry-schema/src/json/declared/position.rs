use std::collections::BTreeSet;

use crate::json::graph::{Graph, Id};

/// A position in a payload, represented by the subschemas that its parent gives it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The subschemas that the value here must pass.
    pub applied: BTreeSet<Id>,
    /// The subschemas that only declare names: they are under `if`, `not` or `contains`, or may not
    /// apply.
    pub mentioned: BTreeSet<Id>,
}

impl Position {
    pub fn root() -> Self {
        Self::of(Graph::ROOT)
    }

    pub fn of(id: Id) -> Self {
        Self { applied: [id].into(), mentioned: BTreeSet::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.applied.is_empty() && self.mentioned.is_empty()
    }

    /// Follows bare references, so that all uses of a definition give an equal position.
    pub fn through_references(&self, graph: &Graph) -> Self {
        let targets = |ids: &BTreeSet<Id>| ids.iter().map(|id| graph.target(*id)).collect();
        Self { applied: targets(&self.applied), mentioned: targets(&self.mentioned) }
    }
}
