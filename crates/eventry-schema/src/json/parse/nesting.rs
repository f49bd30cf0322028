//! Refuses graphs on which checking a single value would never end, or not in good time.

use crate::{
    InvalidSchema,
    json::graph::{Graph, Id},
};

/// How deep references and applicators may nest on one value. The stack must hold this many levels
/// for each level of a payload.
const MAX_DEPTH: usize = 128;
/// How many subschemas one value may be checked against, counting each way to reach them.
const MAX_EXPANSION: usize = 100_000;

pub fn check(graph: &Graph) -> Result<(), InvalidSchema> {
    let mut check = NestingCheck { graph, visits: vec![VisitState::NotYet; graph.ids().len()] };
    graph.ids().try_for_each(|id| check.measure(id, 0).map(drop))
}

#[derive(Clone, Copy)]
struct NestingSize {
    depth: usize,
    expansion: usize,
}

#[derive(Clone, Copy)]
enum VisitState {
    NotYet,
    UnderWay,
    Done(NestingSize),
}

struct NestingCheck<'g> {
    graph: &'g Graph,
    visits: Vec<VisitState>,
}

impl NestingCheck<'_> {
    fn measure(&mut self, id: Id, levels_above: usize) -> Result<NestingSize, InvalidSchema> {
        match self.visits[id.0] {
            VisitState::Done(nesting) => return Ok(nesting),
            VisitState::UnderWay => return Err(endless()),
            VisitState::NotYet if levels_above > MAX_DEPTH => return Err(too_deep()),
            VisitState::NotYet => self.visits[id.0] = VisitState::UnderWay,
        }
        let mut nesting = NestingSize { depth: 0, expansion: 1 };
        for next in self.graph[id].in_place() {
            let below = self.measure(next, levels_above + 1)?;
            nesting.depth = nesting.depth.max(below.depth + 1);
            nesting.expansion += below.expansion;
        }
        if nesting.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if nesting.expansion > MAX_EXPANSION {
            return Err(too_wide());
        }
        self.visits[id.0] = VisitState::Done(nesting);
        Ok(nesting)
    }
}

fn endless() -> InvalidSchema {
    InvalidSchema(
        "the schema has a `$ref` cycle that never steps into a property or an item, so validation \
         would not end"
            .to_owned(),
    )
}

fn too_deep() -> InvalidSchema {
    InvalidSchema(format!(
        "a chain of `$ref`s and applicators on one value is longer than the limit of {MAX_DEPTH}"
    ))
}

fn too_wide() -> InvalidSchema {
    InvalidSchema(format!(
        "with its `$ref`s expanded, the schema applies more than the limit of {MAX_EXPANSION} \
         subschemas to one value"
    ))
}
