//! Finds the bindings that catch more than they are meant to.

use std::collections::BTreeMap;

use eventry_core::events::routing::Word;

use super::{
    definitions::{TopologyWarning, WarningCode},
    route::Route,
};

/// The limit on the search for one binding. Wildcards could otherwise make every binding visit
/// every key.
const MAX_STEPS: usize = 5000;

/// Checks the routes of one exchange, and gives at most one warning for each.
pub fn warnings(routes: &[Route]) -> Vec<TopologyWarning> {
    let mut keys = Trie::default();
    routes.iter().for_each(|route| keys.insert(route));
    let warning = |route: &Route| {
        let binding = format!("the binding {} for {route}", route.pattern.binding_key());
        match keys.find_overlap(route, &route.pattern.0, &mut StepBudget(MAX_STEPS)) {
            Ok(()) => None,
            Err(SearchEnd::Overlap { caught, consumer }) => {
                Some(WarningCode::Overlap.with_message(format!(
                    "{binding} can also catch {caught}, which {consumer} does not read: \
                 give their routing keys a fixed word that differs"
                )))
            }
            Err(SearchEnd::OutOfSteps) => Some(WarningCode::Unchecked.with_message(format!(
                "{binding} is near too many routing keys to check that it catches no other"
            ))),
        }
    };
    routes.iter().filter(|route| !route.readers.is_empty()).filter_map(warning).collect()
}

enum SearchEnd<'a> {
    Overlap { caught: &'a Route<'a>, consumer: &'a str },
    OutOfSteps,
}

struct StepBudget(usize);

impl StepBudget {
    fn spend(&mut self, steps: usize) -> Result<(), SearchEnd<'static>> {
        self.0 = self.0.checked_sub(steps).ok_or(SearchEnd::OutOfSteps)?;
        Ok(())
    }
}

/// Routes by the words of their keys.
#[derive(Default)]
struct Trie<'a> {
    fixed: BTreeMap<&'a str, Self>,
    variable: BTreeMap<&'a Word, Self>,
    ending_here: Vec<&'a Route<'a>>,
}

impl<'a> Trie<'a> {
    fn insert(&mut self, route: &'a Route<'a>) {
        let end = route.pattern.0.iter().fold(self, |node, word| match word {
            Word::Fixed(text) => node.fixed.entry(text).or_default(),
            Word::Variable { .. } => node.variable.entry(word).or_default(),
        });
        end.ending_here.push(route);
    }

    /// Follows the rest of a route's binding. A queue gets one copy however many of its bindings
    /// match, so catching what the consumer reads anyway does no harm.
    fn find_overlap(
        &self,
        route: &'a Route,
        rest: &[Word],
        budget: &mut StepBudget,
    ) -> Result<(), SearchEnd<'a>> {
        budget.spend(1)?;
        let Some((word, rest)) = rest.split_first() else {
            return self.ending_here.iter().try_for_each(|caught| {
                match route.readers.difference(&caught.readers).next() {
                    Some(consumer) => Err(SearchEnd::Overlap { caught, consumer }),
                    None => budget.spend(route.readers.len()),
                }
            });
        };
        let Some(text) = word.bound() else {
            let mut children = self.fixed.values().chain(self.variable.values());
            return children.try_for_each(|child| child.find_overlap(route, rest, budget));
        };
        budget.spend(self.variable.len())?;
        let variable = self.variable.iter().filter(|(word, _)| word.can_be(text));
        let mut children = self.fixed.get(text).into_iter().chain(variable.map(|(_, child)| child));
        children.try_for_each(|child| child.find_overlap(route, rest, budget))
    }
}
