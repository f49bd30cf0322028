//! Building an object from a state's facts.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{Found, Goal, Need, Outcome, Search, Sub, need::Keys, state::State};
use crate::json::{
    budget::Exhausted,
    graph::Types,
    reading::{Case, Step},
};

/// The keys that must be there, each with what is needed of its value beyond its subschemas.
type Members<'g> = IndexMap<Rc<str>, Vec<Need<'g>>>;

struct Builder<'s, 'g> {
    search: &'s mut Search<'g>,
    state: &'s State<'g>,
    reading: Case<'g>,
    is_record: bool,
    /// Each `unevaluatedProperties` in force, with the subschemas that may spare a key from it.
    unevaluated: Vec<(Sub<'g>, Vec<Sub<'g>>)>,
}

impl<'g> Search<'g> {
    pub(super) fn object(&mut self, state: &State<'g>) -> Outcome {
        let reading = state.reading(self)?;
        let strict = state.passed.iter().filter(|sub| sub.unevaluated_properties.is_some());
        let unevaluated = strict.map(|sub| (*sub, state.evaluators(*sub, true))).collect();
        let is_record = reading.is_surely_record();
        let mut builder = Builder { search: self, state, reading, is_record, unevaluated };

        let (mut members, mut sought) = (Members::new(), Vec::new());
        for fact in &state.facts {
            match fact {
                Need::Member(key, need) => {
                    members.entry(key.clone()).or_default().push((**need).clone())
                }
                Need::SomeMember(keys, need) => sought.push((*keys, &**need)),
                Need::Lacks(key)
                    if state.passed.iter().any(|sub| sub.required.contains(&**key)) =>
                {
                    return Ok(Found::Nothing);
                }
                _ => {}
            }
        }
        // First, since most searches end here, however many other members there are.
        for (key, needs) in &members {
            if builder.member(key, needs)? == Found::Nothing {
                return Ok(Found::Nothing);
            }
        }

        // One key stands for all that match the same patterns, which holds once its name is right.
        let is_misnamed = |(keys, _): &(Keys, _)| matches!(keys, Keys::Misnamed(_));
        sought.sort_by_key(|it| !is_misnamed(it));
        match builder.place(&members, &sought)? {
            Found::Nothing if sought.get(1).is_some_and(is_misnamed) => Ok(Found::Unknown),
            found => Ok(found),
        }
    }
}

impl<'g> Builder<'_, 'g> {
    /// A value for a key, or nothing if the object cannot have that key.
    fn member(&mut self, key: &str, needs: &[Need<'g>]) -> Outcome {
        let Self { search, state, reading, .. } = self;
        search
            .budget
            .spend(1 + (reading.breadth() + state.passed.len() + state.facts.len()) / 8)?;
        let is_lacking = |fact: &Need| matches!(fact, Need::Lacks(lacking) if **lacking == *key);
        if self.is_record && !reading.declares(key) || state.facts.iter().any(is_lacking) {
            return Ok(Found::Nothing);
        }
        let mut given = IndexSet::new();
        for sub in &state.passed {
            if let Some(names) = sub.property_names
                && !search.name_passes(sub.to(names), key)?
            {
                return Ok(Found::Nothing);
            }
            let mut declared = sub.declared_for(key).peekable();
            let additional = sub.additional_properties.filter(|_| declared.peek().is_none());
            given.extend(declared.chain(additional).map(|id| sub.to(id)));
        }
        for (sub, evaluators) in &self.unevaluated {
            search.budget.spend(evaluators.len() / 8)?;
            let applies = !is_evaluated(*sub, evaluators, key);
            given.extend(sub.unevaluated_properties.filter(|_| applies).map(|id| sub.to(id)));
        }
        let needs = given.into_iter().map(Need::Pass).chain(needs.iter().cloned());
        search.find_child(reading.child(Step::Key(key)), needs.collect())
    }

    /// Gives each need for some member a key: a name that a subschema knows, or else a new one.
    fn place(&mut self, members: &Members<'g>, sought: &[(Keys<'g>, &Need<'g>)]) -> Outcome {
        let Some((&(keys, need), rest)) = sought.split_first() else { return self.fill(members) };
        let evaluators = match keys {
            Keys::Unevaluated(sub) => self.state.evaluators(sub, false),
            _ => Vec::new(),
        };
        let mut at_key = |this: &mut Self, key: Rc<str>| {
            let is_among = match keys {
                Keys::Matching(sub, at) => sub.pattern_properties[at].0.matches(&key),
                Keys::Additional(sub) => sub.declared_for(&key).next().is_none(),
                Keys::Unevaluated(sub) => !is_evaluated(sub, &evaluators, &key),
                Keys::Misnamed(names) => !this.search.name_passes(names, &key)?,
            };
            if !is_among {
                return Ok(Found::Nothing);
            }
            let mut members = members.clone();
            let needs = members.entry(key.clone()).or_default();
            needs.push(need.clone());
            match this.member(&key, needs)? {
                Found::Nothing => Ok(Found::Nothing),
                _ => this.place(&members, rest),
            }
        };
        let known = self.known_names(members)?;
        let name_needs = Vec::from_iter(match keys {
            Keys::Misnamed(names) => Some(Need::Fail(names)),
            Keys::Matching(sub, at) => Some(Need::Matches(sub, at, true)),
            _ => None,
        });
        self.any_key(&known, name_needs, &mut at_key)
    }

    /// Tries the known names, and then one new name for each set of patterns that a name can match.
    fn any_key(
        &mut self,
        known: &IndexSet<Rc<str>>,
        mut name_needs: Vec<Need<'g>>,
        at_key: &mut dyn FnMut(&mut Self, Rc<str>) -> Outcome,
    ) -> Outcome {
        let by_name = Found::any(known, |key| at_key(self, key.clone()))?;
        let mut patterns = IndexMap::new();
        for sub in self.speakers() {
            let own = sub.schema().pattern_properties.iter().enumerate();
            patterns.extend(own.map(|(at, (pattern, _))| (pattern.text(), (sub, at))));
        }
        if matches!(by_name, Found::Value(_)) || self.is_record && patterns.is_empty() {
            return Ok(by_name);
        }
        let names = self.state.passed.iter().filter_map(|sub| Some(sub.to(sub.property_names?)));
        name_needs.extend(names.map(Need::Pass).chain([Need::OfType(Types::STRING)]));
        match self.any_new_key(
            known,
            name_needs,
            &Vec::from_iter(patterns.into_values()),
            at_key,
        )? {
            Found::Nothing => Ok(by_name),
            found => Ok(found),
        }
    }

    fn any_new_key(
        &mut self,
        known: &IndexSet<Rc<str>>,
        mut needs: Vec<Need<'g>>,
        patterns: &[(Sub<'g>, usize)],
        at_key: &mut dyn FnMut(&mut Self, Rc<str>) -> Outcome,
    ) -> Outcome {
        let key = loop {
            let text = match self.search.find(Goal { needs: needs.clone(), ..Goal::default() })? {
                Found::Value(text) => text,
                none => return Ok(none),
            };
            let key: String = serde_json::from_str(&text).expect("a string was asked for");
            if !known.contains(&*key) {
                break key;
            }
            needs.push(Need::IsNot(Rc::new(key.into())));
        };
        let Some((&(sub, at), rest)) = patterns.split_first() else {
            return at_key(self, key.into());
        };
        Found::any([false, true], |matches| {
            let needs = [&needs[..], &[Need::Matches(sub, at, matches)]].concat();
            self.any_new_key(known, needs, rest, at_key)
        })
    }

    /// Adds the members that are required, then as many more as the size asks for.
    fn fill(&mut self, demanded: &Members<'g>) -> Outcome {
        let required = self.state.passed.iter().flat_map(|sub| &sub.required);
        let keys = required.map(|key| key.as_str().into()).chain(demanded.keys().cloned());
        let mut members = IndexMap::new();
        let sizes = self.state.sizes();
        if !self.add(&mut members, keys.collect(), demanded)?
            || sizes.max < sizes.min.max(members.len() as u64)
        {
            return Ok(Found::Nothing);
        }

        let mut known = IndexSet::new();
        if !sizes.contains(members.len()) {
            known = self.known_names(demanded)?;
        }
        let mut spare = known.clone().into_iter();
        while (members.len() as u64) < sizes.min {
            if let Some(key) = spare.next() {
                self.add(&mut members, vec![key], demanded)?;
                continue;
            }
            let mut at_key = |this: &mut Self, key: Rc<str>| match known.contains(&key) {
                false if this.add(&mut members, vec![key.clone()], demanded)? => {
                    Ok(Found::Value(key))
                }
                _ => Ok(Found::Nothing),
            };
            match self.any_key(&known, Vec::new(), &mut at_key)? {
                Found::Value(key) => drop(known.insert(key)),
                none => return Ok(none),
            }
        }

        let texts = members.iter().map(|(key, found)| match found {
            Found::Value(text) => Some(format!("{}:{text}", Value::from(&**key))),
            _ => None,
        });
        let texts = texts.collect::<Option<Vec<_>>>();
        Ok(texts.map_or(Found::Unknown, |texts| Found::value(format!("{{{}}}", texts.join(",")))))
    }

    /// Adds keys with those that depend on them, or none if one of them cannot be there.
    fn add(
        &mut self,
        members: &mut IndexMap<Rc<str>, Found>,
        mut keys: Vec<Rc<str>>,
        demanded: &Members<'g>,
    ) -> Result<bool, Exhausted> {
        let (before, mut next) = (members.len(), 0);
        while let Some(key) = keys.get(next).cloned() {
            next += 1;
            if members.contains_key(&key) {
                continue;
            }
            let found = self.member(&key, demanded.get(&key).map_or(&[], Vec::as_slice))?;
            if found == Found::Nothing {
                members.truncate(before);
                return Ok(false);
            }
            let dependents =
                self.state.passed.iter().filter_map(|sub| sub.dependent_required.get(&*key));
            keys.extend(dependents.flatten().map(|dependent| dependent.as_str().into()));
            members.insert(key, found);
        }
        Ok(true)
    }

    /// The keys that anything here treats differently from others.
    fn known_names(&self, members: &Members<'g>) -> Result<IndexSet<Rc<str>>, Exhausted> {
        let mut names: IndexSet<_> = members.keys().cloned().collect();
        names
            .extend(self.speakers().into_iter().flat_map(|sub| sub.schema().names()).map(Rc::from));
        names.extend(self.state.facts.iter().filter_map(|fact| match fact {
            Need::Lacks(key) => Some(key.clone()),
            _ => None,
        }));
        self.search.budget.spend(names.len() / 4).map(|()| names)
    }

    /// The subschemas whose names and patterns bear on the members.
    fn speakers(&self) -> IndexSet<Sub<'g>> {
        let read = self.reading.applied.iter().chain(&self.reading.mentioned);
        let mut speakers = self.state.passed.clone();
        speakers.extend(read.map(|id| Sub::of(self.reading.graph, *id)));
        speakers.extend(self.unevaluated.iter().flat_map(|(_, evaluators)| evaluators));
        for fact in &self.state.facts {
            if let Need::SomeMember(
                Keys::Matching(sub, _) | Keys::Additional(sub) | Keys::Unevaluated(sub),
                _,
            ) = fact
            {
                speakers.extend(self.state.evaluators(*sub, false).into_iter().chain([*sub]));
            }
        }
        speakers
    }
}

fn is_evaluated(owner: Sub<'_>, evaluators: &[Sub<'_>], key: &str) -> bool {
    let evaluates =
        |sub: &Sub| sub.additional_properties.is_some() || sub.declared_for(key).next().is_some();
    evaluates(&owner)
        || evaluators.iter().any(|sub| sub.unevaluated_properties.is_some() || evaluates(sub))
}
