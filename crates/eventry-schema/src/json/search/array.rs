//! Building an array from a state's facts.

use std::{collections::HashMap, rc::Rc};

use indexmap::IndexMap;
use serde_json::Value;

use super::{
    Found, Goal, Need, Outcome, Search, Sub,
    need::{Indexes, Span},
    state::State,
};
use crate::json::{
    budget::Exhausted,
    graph::Keyword,
    reading::{Case, Step},
};

/// An element can count for any set of the tallies, so further ones are left out of the facts.
const MAX_TALLIES: usize = 6;

/// How many elements from an index on must meet a need.
struct Tally<'g> {
    from: usize,
    hit: Need<'g>,
    /// Where there is a maximum, what the other elements must meet.
    miss: Option<Need<'g>>,
    counts: Span,
}

impl<'g> Tally<'g> {
    fn contains(sub: Sub<'g>, counts: Span) -> Self {
        let miss = (counts.max < u64::MAX).then_some(Need::Fail(sub));
        Self { from: 0, hit: Need::Pass(sub), miss, counts }
    }

    fn some(from: usize, hit: Need<'g>) -> Self {
        Self { from, hit, miss: None, counts: Span::at_least(1) }
    }
}

/// A set of tallies, as bits.
type Hits = usize;

struct Builder<'s, 'g> {
    search: &'s mut Search<'g>,
    state: &'s State<'g>,
    reading: Case<'g>,
    sizes: Span,
    tallies: Vec<Tally<'g>>,
    /// What is needed of the elements at single indexes.
    pinned: Vec<(usize, Need<'g>)>,
    /// Each `unevaluatedItems`, with the index from which it is sure to apply.
    unevaluated: Vec<(usize, Sub<'g>)>,
    elements: HashMap<(usize, Hits), Found>,
}

impl<'g> Search<'g> {
    pub(super) fn array(&mut self, state: &State<'g>) -> Outcome {
        let (mut tallies, mut pinned, mut unevaluated) = (Vec::new(), Vec::new(), Vec::new());
        for fact in &state.facts {
            match fact {
                Need::Element(at, need) => pinned.push((*at, (**need).clone())),
                Need::Contains(sub, counts) => tallies.push(Tally::contains(*sub, *counts)),
                Need::SomeElement(Indexes::From(from), need) => {
                    tallies.push(Tally::some(*from, (**need).clone()))
                }
                Need::SomeElement(Indexes::Unevaluated(sub), need) => {
                    let Some((from, contained)) =
                        unevaluated_part(*sub, state.evaluators(*sub, false))
                    else {
                        return Ok(Found::Nothing);
                    };
                    let needs = contained.into_iter().map(Need::Fail).chain([(**need).clone()]);
                    tallies.push(Tally::some(from, Need::all(needs)));
                }
                _ => {}
            }
        }
        for &sub in &state.passed {
            if let Some(it) = sub.contains {
                let counts = Span { min: it.min, max: it.max.unwrap_or(u64::MAX) };
                tallies.push(Tally::contains(sub.to(it.schema), counts));
            }
            if let Some(id) = sub.unevaluated_items
                && let Some((from, contained)) = unevaluated_part(sub, state.evaluators(sub, true))
                && contained.is_empty()
            {
                unevaluated.push((from, sub.to(id)));
            }
        }
        tallies.truncate(MAX_TALLIES);

        let (reading, sizes, elements) = (state.reading(self)?, state.sizes(), HashMap::new());
        let mut builder =
            Builder { search: self, state, reading, sizes, tallies, pinned, unevaluated, elements };
        let is_unique = state.assertions().any(|it| it.keyword == Keyword::UniqueItems);
        match state.facts.contains(&Need::Repeats) {
            true if is_unique => Ok(Found::Nothing),
            true => builder.repeating(),
            false => builder.build(is_unique),
        }
    }
}

/// The index at which a subschema's unevaluated elements start, if they do, and the `contains`
/// that evaluate some of those after all.
fn unevaluated_part<'g>(
    owner: Sub<'g>,
    mut evaluators: Vec<Sub<'g>>,
) -> Option<(usize, Vec<Sub<'g>>)> {
    if owner.items.is_some()
        || evaluators.iter().any(|it| it.items.or(it.unevaluated_items).is_some())
    {
        return None;
    }
    evaluators.push(owner);
    let contained = evaluators.iter().filter_map(|sub| Some(sub.to(sub.contains?.schema)));
    Some((evaluators.iter().map(|sub| sub.prefix_items.len()).max()?, contained.collect()))
}

impl<'g> Builder<'_, 'g> {
    /// The index from which on all elements are alike.
    fn tail(&self) -> usize {
        let tuples = self.state.passed.iter().map(|sub| sub.prefix_items.len());
        let starts =
            self.tallies.iter().map(|it| it.from).chain(self.unevaluated.iter().map(|it| it.0));
        let pinned = self.pinned.iter().map(|(at, _)| at + 1);
        tuples.chain(starts).chain(pinned).fold(self.reading.tuple_len(), usize::max)
    }

    /// What is needed of an element, the tallies aside.
    fn given(&self, index: usize) -> impl Iterator<Item = Need<'g>> {
        let items = self.state.passed.iter().filter_map(move |sub| Some(sub.to(sub.item(index)?)));
        let unevaluated = self.unevaluated.iter().filter(move |it| it.0 <= index).map(|it| it.1);
        let pinned = self.pinned.iter().filter(move |it| it.0 == index).map(|it| it.1.clone());
        items.chain(unevaluated).map(Need::Pass).chain(pinned)
    }

    fn element(&mut self, index: usize, hits: Hits, also: Vec<Need<'g>>) -> Outcome {
        let counted =
            self.tallies.iter().enumerate().filter_map(|(bit, tally)| match hits >> bit & 1 {
                1 => Some(tally.hit.clone()),
                _ => tally.miss.clone(),
            });
        let needs = self.given(index).chain(counted).chain(also).collect();
        self.search.find_child(self.reading.child(Step::Index(index)), needs)
    }

    fn build(&mut self, is_unique: bool) -> Outcome {
        let Some(layout) = self.layout(|found| matches!(found, Found::Value(_)))? else {
            let doubtful = self.layout(|found| *found != Found::Nothing)?;
            return Ok(if doubtful.is_some() { Found::Unknown } else { Found::Nothing });
        };
        let (tail, mut texts, mut others) = (self.tail(), Vec::new(), Vec::new());
        for (index, hits) in layout.into_iter().enumerate() {
            match self.element(index.min(tail), hits, others.clone())? {
                Found::Value(text) => {
                    others.extend(is_unique.then(|| Need::IsNot(parsed(&text))));
                    texts.push(text);
                }
                // Where all elements are alike, the distinct values have run out.
                Found::Nothing if tail == 0 && self.tallies.is_empty() => {
                    return Ok(Found::Nothing);
                }
                _ => return Ok(Found::Unknown),
            }
        }
        Ok(Found::value(format!("[{}]", texts.join(","))))
    }

    /// For each element of a shortest array that will do, the tallies that it counts for.
    fn layout(&mut self, usable: fn(&Found) -> bool) -> Result<Option<Vec<Hits>>, Exhausted> {
        let tail = self.tail();
        let shortest =
            self.pinned.iter().map(|(at, _)| *at as u64 + 1).fold(self.sizes.min, u64::max);
        // By length, as far as it matters, and counts. Each has its real length and the way to it.
        let mut reached = IndexMap::from([((0, vec![0; self.tallies.len()]), (0, None))]);
        let (mut next, tally_sets) = (0, 1 << self.tallies.len());
        while let Some(((_, counts), &(length, _))) = reached.get_index(next) {
            let counts: Vec<u64> = counts.clone();
            let are_met =
                counts.iter().zip(&self.tallies).all(|(count, it)| *count >= it.counts.min);
            if are_met && (shortest..=self.sizes.max).contains(&length) {
                let steps = std::iter::successors(reached[next].1, |(from, _): &(usize, Hits)| {
                    reached[*from].1
                });
                let mut layout: Vec<_> = steps.map(|(_, hits)| hits).collect();
                layout.reverse();
                return Ok(Some(layout));
            }
            let index = (length as usize).min(tail);
            for hits in 0..if length < self.sizes.max { tally_sets } else { 0 } {
                self.search.budget.spend(1)?;
                let Some(counts) = self.counted(&counts, index, hits) else { continue };
                if !self.elements.contains_key(&(index, hits)) {
                    let found = self.element(index, hits, Vec::new())?;
                    self.elements.insert((index, hits), found);
                }
                if usable(&self.elements[&(index, hits)]) {
                    let key = ((length + 1).min(shortest.max(tail as u64)), counts);
                    reached.entry(key).or_insert((length + 1, Some((next, hits))));
                }
            }
            next += 1;
        }
        Ok(None)
    }

    /// The counts after one more element, unless that passes a maximum.
    fn counted(&self, counts: &[u64], index: usize, hits: Hits) -> Option<Vec<u64>> {
        let each =
            counts.iter().zip(&self.tallies).enumerate().map(|(bit, (&count, tally))| {
                match (hits >> bit & 1, &tally.miss) {
                    (0, _) => Some(count),
                    _ if index < tally.from || count == tally.counts.max => None,
                    (_, Some(_)) => Some(count + 1),
                    (_, None) => Some((count + 1).min(tally.counts.min)),
                }
            });
        each.collect()
    }

    /// Tries each pair of indexes that could hold the same element.
    fn repeating(&mut self) -> Outcome {
        let length = (self.tail() + 2).min(self.sizes.max.try_into().unwrap_or(usize::MAX));
        if self.build(false)? == Found::Nothing {
            return Ok(Found::Nothing);
        }
        let pairs = (0..length).flat_map(|second| (0..second).map(move |first| [first, second]));
        Found::any(pairs, |pair| {
            let needs = pair.iter().flat_map(|at| self.given(*at)).collect();
            let text = match self.search.find(Goal { needs, ..Goal::default() })? {
                Found::Value(text) => text,
                none => return Ok(none),
            };
            self.pinned.extend(pair.map(|at| (at, Need::Is(parsed(&text)))));
            self.elements.clear();
            let found = self.build(false)?;
            self.pinned.truncate(self.pinned.len() - 2);
            // Another value might have done.
            Ok(if found == Found::Nothing { Found::Unknown } else { found })
        })
    }
}

fn parsed(text: &str) -> Rc<Value> {
    Rc::new(serde_json::from_str(text).expect("the search writes JSON"))
}
