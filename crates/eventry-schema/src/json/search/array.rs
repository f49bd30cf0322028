//! Builds an array that meets a state's facts.

use std::{collections::HashMap, rc::Rc};

use indexmap::IndexMap;
use serde_json::Value;

use super::{
    Constraint, Found, Goal, SchemaRef, Search, SearchResult,
    constraint::{CountRange, Indexes},
    state::SearchState,
};
use crate::json::{
    budget::Exhausted,
    declared::{Case, Step},
    graph::Keyword,
};

/// Every subset of the quotas is tried for each element, so any beyond this many are left out.
const MAX_QUOTAS: usize = 6;

/// How many elements, from an index on, must meet a constraint.
struct Quota<'g> {
    from: usize,
    hit: Constraint<'g>,
    /// The constraint on all other elements, if the count has a maximum.
    miss: Option<Constraint<'g>>,
    counts: CountRange,
}

impl<'g> Quota<'g> {
    fn contains(schema: SchemaRef<'g>, counts: CountRange) -> Self {
        let miss = (counts.max < u64::MAX).then_some(Constraint::Fail(schema));
        Self { from: 0, hit: Constraint::Pass(schema), miss, counts }
    }

    fn some(from: usize, hit: Constraint<'g>) -> Self {
        Self { from, hit, miss: None, counts: CountRange::at_least(1) }
    }
}

/// The quotas that an element counts towards, one bit for each.
type Hits = usize;

struct ArrayBuilder<'s, 'g> {
    search: &'s mut Search<'g>,
    state: &'s SearchState<'g>,
    case: Case<'g>,
    sizes: CountRange,
    quotas: Vec<Quota<'g>>,
    /// The constraints on the elements at single indexes.
    pinned: Vec<(usize, Constraint<'g>)>,
    /// Each `unevaluatedItems`, with the index from which it is sure to apply.
    unevaluated: Vec<(usize, SchemaRef<'g>)>,
    elements: HashMap<(usize, Hits), Found>,
}

impl<'g> Search<'g> {
    pub(super) fn array(&mut self, state: &SearchState<'g>) -> SearchResult {
        let (mut quotas, mut pinned, mut unevaluated) = (Vec::new(), Vec::new(), Vec::new());
        for fact in &state.facts {
            match fact {
                Constraint::Element(index, constraint) => {
                    pinned.push((*index, (**constraint).clone()))
                }
                Constraint::Contains(schema, counts) => {
                    quotas.push(Quota::contains(*schema, *counts))
                }
                Constraint::SomeElement(Indexes::From(from), constraint) => {
                    quotas.push(Quota::some(*from, (**constraint).clone()))
                }
                Constraint::SomeElement(Indexes::Unevaluated(schema), constraint) => {
                    let Some((from, contained)) =
                        unevaluated_part(*schema, state.evaluators(*schema, false))
                    else {
                        return Ok(Found::Nothing);
                    };
                    let constraints =
                        contained.into_iter().map(Constraint::Fail).chain([(**constraint).clone()]);
                    quotas.push(Quota::some(from, Constraint::all(constraints)));
                }
                _ => {}
            }
        }
        for &schema in &state.passed {
            if let Some(contains) = schema.contains {
                let counts =
                    CountRange { min: contains.min, max: contains.max.unwrap_or(u64::MAX) };
                quotas.push(Quota::contains(schema.resolve(contains.schema), counts));
            }
            if let Some(id) = schema.unevaluated_items
                && let Some((from, contained)) =
                    unevaluated_part(schema, state.evaluators(schema, true))
                && contained.is_empty()
            {
                unevaluated.push((from, schema.resolve(id)));
            }
        }
        quotas.truncate(MAX_QUOTAS);

        let case = state.writer_case(self)?;
        let (sizes, elements) = (state.sizes(), HashMap::new());
        let mut builder = ArrayBuilder {
            search: self,
            state,
            case,
            sizes,
            quotas,
            pinned,
            unevaluated,
            elements,
        };
        let is_unique =
            state.assertions().any(|assertion| assertion.keyword == Keyword::UniqueItems);
        match state.facts.contains(&Constraint::Repeats) {
            true if is_unique => Ok(Found::Nothing),
            true => builder.repeating(),
            false => builder.build(is_unique),
        }
    }
}

/// The index at which a subschema's unevaluated elements start, if they do, and the `contains`
/// that evaluate some of those after all.
fn unevaluated_part<'g>(
    owner: SchemaRef<'g>,
    mut evaluators: Vec<SchemaRef<'g>>,
) -> Option<(usize, Vec<SchemaRef<'g>>)> {
    if owner.items.is_some()
        || evaluators
            .iter()
            .any(|evaluator| evaluator.items.or(evaluator.unevaluated_items).is_some())
    {
        return None;
    }
    evaluators.push(owner);
    let contained =
        evaluators.iter().filter_map(|schema| Some(schema.resolve(schema.contains?.schema)));
    Some((evaluators.iter().map(|schema| schema.prefix_items.len()).max()?, contained.collect()))
}

impl<'g> ArrayBuilder<'_, 'g> {
    /// The index from which on all elements are alike.
    fn tail_start(&self) -> usize {
        let tuples = self.state.passed.iter().map(|schema| schema.prefix_items.len());
        let starts = self
            .quotas
            .iter()
            .map(|quota| quota.from)
            .chain(self.unevaluated.iter().map(|(from, _)| *from));
        let pinned = self.pinned.iter().map(|(index, _)| index + 1);
        tuples.chain(starts).chain(pinned).fold(self.case.tuple_len(), usize::max)
    }

    /// The constraints on the element at an index, apart from those of the quotas.
    fn constraints_at(&self, index: usize) -> impl Iterator<Item = Constraint<'g>> {
        let items = self
            .state
            .passed
            .iter()
            .filter_map(move |schema| Some(schema.resolve(schema.item(index)?)));
        let unevaluated = self.unevaluated.iter().filter(move |(from, _)| *from <= index);
        let unevaluated = unevaluated.map(|(_, schema)| *schema);
        let pinned = self.pinned.iter().filter(move |(pinned, _)| *pinned == index);
        let pinned = pinned.map(|(_, constraint)| constraint.clone());
        items.chain(unevaluated).map(Constraint::Pass).chain(pinned)
    }

    fn element(&mut self, index: usize, hits: Hits, also: Vec<Constraint<'g>>) -> SearchResult {
        let counted =
            self.quotas.iter().enumerate().filter_map(|(bit, quota)| match hits >> bit & 1 {
                1 => Some(quota.hit.clone()),
                _ => quota.miss.clone(),
            });
        let constraints = self.constraints_at(index).chain(counted).chain(also).collect();
        self.search.find_child(self.case.child(Step::Index(index)), constraints)
    }

    fn build(&mut self, is_unique: bool) -> SearchResult {
        let Some(layout) = self.layout(|found| matches!(found, Found::Value(_)))? else {
            let doubtful = self.layout(|found| *found != Found::Nothing)?;
            return Ok(if doubtful.is_some() { Found::Unknown } else { Found::Nothing });
        };
        let (tail_start, mut texts, mut others) = (self.tail_start(), Vec::new(), Vec::new());
        for (index, hits) in layout.into_iter().enumerate() {
            match self.element(index.min(tail_start), hits, others.clone())? {
                Found::Value(text) => {
                    others.extend(is_unique.then(|| Constraint::IsNot(parsed(&text))));
                    texts.push(text);
                }
                // Where all elements are alike, the distinct values have run out.
                Found::Nothing if tail_start == 0 && self.quotas.is_empty() => {
                    return Ok(Found::Nothing);
                }
                _ => return Ok(Found::Unknown),
            }
        }
        Ok(Found::value(format!("[{}]", texts.join(","))))
    }

    /// Finds a shortest array that meets the quotas, breadth first. Returns the quotas that each of
    /// its elements counts towards.
    fn layout(&mut self, usable: fn(&Found) -> bool) -> Result<Option<Vec<Hits>>, Exhausted> {
        let tail_start = self.tail_start();
        let shortest =
            self.pinned.iter().map(|(index, _)| *index as u64 + 1).fold(self.sizes.min, u64::max);
        // The key is the length, capped where it stops mattering, and the count for each quota. The
        // value is the real length and the step that led there.
        let mut reached = IndexMap::from([((0, vec![0; self.quotas.len()]), (0, None))]);
        let (mut next, quota_sets) = (0, 1 << self.quotas.len());
        while let Some(((_, counts), &(length, _))) = reached.get_index(next) {
            let counts: Vec<u64> = counts.clone();
            let are_met =
                counts.iter().zip(&self.quotas).all(|(count, quota)| *count >= quota.counts.min);
            if are_met && (shortest..=self.sizes.max).contains(&length) {
                let steps = std::iter::successors(reached[next].1, |(from, _): &(usize, Hits)| {
                    reached[*from].1
                });
                let mut layout: Vec<_> = steps.map(|(_, hits)| hits).collect();
                layout.reverse();
                return Ok(Some(layout));
            }
            let index = (length as usize).min(tail_start);
            let possible_hits = if length < self.sizes.max { 0..quota_sets } else { 0..0 };
            for hits in possible_hits {
                self.search.budget.spend(1)?;
                let Some(counts) = self.counted(&counts, index, hits) else { continue };
                if !self.elements.contains_key(&(index, hits)) {
                    let found = self.element(index, hits, Vec::new())?;
                    self.elements.insert((index, hits), found);
                }
                if usable(&self.elements[&(index, hits)]) {
                    let key = ((length + 1).min(shortest.max(tail_start as u64)), counts);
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
            counts.iter().zip(&self.quotas).enumerate().map(|(bit, (&count, quota))| {
                match (hits >> bit & 1, &quota.miss) {
                    (0, _) => Some(count),
                    _ if index < quota.from || count == quota.counts.max => None,
                    (_, Some(_)) => Some(count + 1),
                    (_, None) => Some((count + 1).min(quota.counts.min)),
                }
            });
        each.collect()
    }

    /// Builds an array with a repeated element, by trying each pair of indexes that could hold it.
    fn repeating(&mut self) -> SearchResult {
        let length = (self.tail_start() + 2).min(self.sizes.max.try_into().unwrap_or(usize::MAX));
        if self.build(false)? == Found::Nothing {
            return Ok(Found::Nothing);
        }
        let pairs = (0..length).flat_map(|second| (0..second).map(move |first| [first, second]));
        Found::any(pairs, |pair| {
            let constraints = pair.iter().flat_map(|index| self.constraints_at(*index)).collect();
            let text = match self.search.find(Goal { constraints, ..Goal::default() })? {
                Found::Value(text) => text,
                none => return Ok(none),
            };
            self.pinned.extend(pair.map(|index| (index, Constraint::Is(parsed(&text)))));
            self.elements.clear();
            let found = self.build(false)?;
            self.pinned.truncate(self.pinned.len() - 2);
            // Only one value was tried for the pair, so a failure proves nothing.
            Ok(if found == Found::Nothing { Found::Unknown } else { found })
        })
    }
}

fn parsed(text: &str) -> Rc<Value> {
    Rc::new(serde_json::from_str(text).expect("the search writes JSON"))
}
