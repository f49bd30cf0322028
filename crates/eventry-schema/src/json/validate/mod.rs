//! The verdict on a payload, and what is wrong with it. The `judge` walks the graph, and all that it
//! does for one event comes out of one budget.

mod children;
mod exhaustion;
mod explain;
mod fault;
mod in_place;
mod judge;
mod message;
mod undeclared;

pub use explain::{Reason, reasons};
pub use judge::Judge;
pub use message::at_root;

use super::{
    Node,
    budget::{Budget, Exhausted},
    graph::Graph,
};
use crate::{Violation, stack::with_large_stack};

/// This many steps of a judge take as long as one step of the compatibility checker's search.
pub const JUDGE_STEPS: usize = 16;

/// The first `limit` ways in which a payload is invalid. One that is not known to be valid always
/// gets a violation.
pub fn violations(
    graph: &Graph,
    payload: Node<'_>,
    limit: usize,
    budget: &Budget,
) -> Vec<Violation> {
    with_judge(graph, budget, |judge| match judge.holds(Graph::ROOT, payload) {
        Ok(true) => Vec::new(),
        Ok(false) => {
            let (found, outcome) = explain::search(judge, payload, limit);
            let mut found = Vec::from_iter(found.into_iter().map(|reason| reason.violation));
            if outcome.is_err() || found.is_empty() {
                let task = "it is invalid, but finding all that is wrong with it";
                found.push(judge.exhaustion.locate(Violation::out_of_steps(task, budget), payload));
            }
            found
        }
        Err(Exhausted) => vec![judge.exhaustion.locate(Violation::unchecked(budget), payload)],
    })
}

/// The first `limit` fields of a payload that its schema does not declare.
pub fn undeclared(
    graph: &Graph,
    payload: Node<'_>,
    limit: usize,
    budget: &Budget,
) -> Vec<Violation> {
    with_judge(graph, budget, |judge| {
        undeclared::search(judge, payload, limit).unwrap_or_else(|Exhausted| {
            let task = "it is refused, since finding its undeclared fields";
            vec![judge.exhaustion.locate(Violation::out_of_steps(task, budget), payload)]
        })
    })
}

/// Runs work with a new judge. If it goes too deep for the thread's stack, it starts again on a large
/// one with the same steps, so that its result does not depend on the thread.
fn with_judge<T>(graph: &Graph, budget: &Budget, work: impl Fn(&Judge<'_>) -> T) -> T {
    let steps = budget.left();
    let judge = Judge::new(graph, budget);
    let result = work(&judge);
    if !judge.stack.ran_low() {
        return result;
    }
    budget.grant(steps - budget.left());
    with_large_stack(|| work(&Judge::new(graph, budget)))
}
