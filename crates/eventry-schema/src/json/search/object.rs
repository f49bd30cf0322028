//! Builds an object that meets a state's facts.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{
    Constraint, Found, Goal, SchemaRef, Search, SearchResult, constraint::Keys, state::SearchState,
};
use crate::json::{
    budget::Exhausted,
    declared::{Case, Step},
    graph::Types,
};

/// The keys that must be there, each with the constraints on its value beyond its subschemas.
type MemberConstraints<'g> = IndexMap<Rc<str>, Vec<Constraint<'g>>>;

struct ObjectBuilder<'s, 'g> {
    search: &'s mut Search<'g>,
    state: &'s SearchState<'g>,
    case: Case<'g>,
    is_record: bool,
    /// Each `unevaluatedProperties` in force, with the subschemas that may spare a key from it.
    unevaluated: Vec<(SchemaRef<'g>, Vec<SchemaRef<'g>>)>,
}

impl<'g> Search<'g> {
    pub(super) fn object(&mut self, state: &SearchState<'g>) -> SearchResult {
        let case = state.writer_case(self)?;
        let strict = state.passed.iter().filter(|schema| schema.unevaluated_properties.is_some());
        let unevaluated = strict.map(|schema| (*schema, state.evaluators(*schema, true))).collect();
        let is_record = case.is_surely_record();
        let mut builder = ObjectBuilder { search: self, state, case, is_record, unevaluated };

        let (mut members, mut sought) = (MemberConstraints::new(), Vec::new());
        for fact in &state.facts {
            match fact {
                Constraint::Member(key, constraint) => {
                    members.entry(key.clone()).or_default().push((**constraint).clone())
                }
                Constraint::SomeMember(keys, constraint) => sought.push((*keys, &**constraint)),
                Constraint::Lacks(key)
                    if state.passed.iter().any(|schema| schema.required.contains(&**key)) =>
                {
                    return Ok(Found::Nothing);
                }
                _ => {}
            }
        }
        // The constrained members are tried first, since most searches end there, however many
        // other members the object has.
        for (key, constraints) in &members {
            if builder.member(key, constraints)? == Found::Nothing {
                return Ok(Found::Nothing);
            }
        }

        // One key stands for all that match the same patterns. That holds only once its name is
        // chosen, so the constraints on names go first.
        let is_misnamed = |(keys, _): &(Keys, _)| matches!(keys, Keys::Misnamed(_));
        sought.sort_by_key(|wanted| !is_misnamed(wanted));
        match builder.assign_keys(&members, &sought)? {
            Found::Nothing if sought.get(1).is_some_and(is_misnamed) => Ok(Found::Unknown),
            found => Ok(found),
        }
    }
}

impl<'g> ObjectBuilder<'_, 'g> {
    /// A value for a key, or nothing if the object cannot have that key.
    fn member(&mut self, key: &str, constraints: &[Constraint<'g>]) -> SearchResult {
        let Self { search, state, case, .. } = self;
        search.budget.spend(1 + (case.breadth() + state.passed.len() + state.facts.len()) / 8)?;
        let is_lacking =
            |fact: &Constraint| matches!(fact, Constraint::Lacks(lacking) if **lacking == *key);
        if self.is_record && !case.declares(key) || state.facts.iter().any(is_lacking) {
            return Ok(Found::Nothing);
        }
        let mut given = IndexSet::new();
        for schema in &state.passed {
            if let Some(names) = schema.property_names
                && !search.name_passes(schema.resolve(names), key)?
            {
                return Ok(Found::Nothing);
            }
            let mut declared = schema.declared_for(key).peekable();
            let additional = schema.additional_properties.filter(|_| declared.peek().is_none());
            given.extend(declared.chain(additional).map(|id| schema.resolve(id)));
        }
        for (schema, evaluators) in &self.unevaluated {
            search.budget.spend(evaluators.len() / 8)?;
            let applies = !is_evaluated(*schema, evaluators, key);
            given.extend(
                schema.unevaluated_properties.filter(|_| applies).map(|id| schema.resolve(id)),
            );
        }
        let constraints =
            given.into_iter().map(Constraint::Pass).chain(constraints.iter().cloned());
        search.find_child(case.child(Step::Key(key)), constraints.collect())
    }

    /// Gives each [`Constraint::SomeMember`] a key: a name that a subschema knows, or else a new
    /// one.
    fn assign_keys(
        &mut self,
        members: &MemberConstraints<'g>,
        sought: &[(Keys<'g>, &Constraint<'g>)],
    ) -> SearchResult {
        let Some((&(keys, constraint), rest)) = sought.split_first() else {
            return self.fill(members);
        };
        let evaluators = match keys {
            Keys::Unevaluated(schema) => self.state.evaluators(schema, false),
            _ => Vec::new(),
        };
        let mut try_key = |this: &mut Self, key: Rc<str>| {
            let is_among = match keys {
                Keys::Matching(schema, index) => schema.pattern_properties[index].0.matches(&key),
                Keys::Additional(schema) => schema.declared_for(&key).next().is_none(),
                Keys::Unevaluated(schema) => !is_evaluated(schema, &evaluators, &key),
                Keys::Misnamed(names) => !this.search.name_passes(names, &key)?,
            };
            if !is_among {
                return Ok(Found::Nothing);
            }
            let mut members = members.clone();
            let constraints = members.entry(key.clone()).or_default();
            constraints.push(constraint.clone());
            match this.member(&key, constraints)? {
                Found::Nothing => Ok(Found::Nothing),
                _ => this.assign_keys(&members, rest),
            }
        };
        let known = self.known_names(members)?;
        let name_constraints = Vec::from_iter(match keys {
            Keys::Misnamed(names) => Some(Constraint::Fail(names)),
            Keys::Matching(schema, index) => Some(Constraint::Matches(schema, index, true)),
            _ => None,
        });
        self.any_key(&known, name_constraints, &mut try_key)
    }

    /// Tries the known names, and then one new name for each set of patterns that a name can match.
    fn any_key(
        &mut self,
        known: &IndexSet<Rc<str>>,
        mut name_constraints: Vec<Constraint<'g>>,
        try_key: &mut dyn FnMut(&mut Self, Rc<str>) -> SearchResult,
    ) -> SearchResult {
        let by_name = Found::any(known, |key| try_key(self, key.clone()))?;
        let mut patterns = IndexMap::new();
        for schema in self.relevant_schemas() {
            let own = schema.get().pattern_properties.iter().enumerate();
            patterns.extend(own.map(|(index, (pattern, _))| (pattern.text(), (schema, index))));
        }
        if matches!(by_name, Found::Value(_)) || self.is_record && patterns.is_empty() {
            return Ok(by_name);
        }
        let names = self
            .state
            .passed
            .iter()
            .filter_map(|schema| Some(schema.resolve(schema.property_names?)));
        name_constraints
            .extend(names.map(Constraint::Pass).chain([Constraint::OfType(Types::STRING)]));
        match self.any_new_key(
            known,
            name_constraints,
            &Vec::from_iter(patterns.into_values()),
            try_key,
        )? {
            Found::Nothing => Ok(by_name),
            found => Ok(found),
        }
    }

    fn any_new_key(
        &mut self,
        known: &IndexSet<Rc<str>>,
        mut constraints: Vec<Constraint<'g>>,
        patterns: &[(SchemaRef<'g>, usize)],
        try_key: &mut dyn FnMut(&mut Self, Rc<str>) -> SearchResult,
    ) -> SearchResult {
        let key = loop {
            let text = match self
                .search
                .find(Goal { constraints: constraints.clone(), ..Goal::default() })?
            {
                Found::Value(text) => text,
                none => return Ok(none),
            };
            let key: String = serde_json::from_str(&text).expect("a string was asked for");
            if !known.contains(&*key) {
                break key;
            }
            constraints.push(Constraint::IsNot(Rc::new(key.into())));
        };
        let Some((&(schema, index), rest)) = patterns.split_first() else {
            return try_key(self, key.into());
        };
        Found::any([false, true], |matches| {
            let constraints =
                [&constraints[..], &[Constraint::Matches(schema, index, matches)]].concat();
            self.any_new_key(known, constraints, rest, try_key)
        })
    }

    /// Adds the members that are required, then as many more as the size asks for.
    fn fill(&mut self, constrained: &MemberConstraints<'g>) -> SearchResult {
        let required = self.state.passed.iter().flat_map(|schema| &schema.required);
        let keys = required.map(|key| key.as_str().into()).chain(constrained.keys().cloned());
        let mut members = IndexMap::new();
        let sizes = self.state.sizes();
        if !self.add(&mut members, keys.collect(), constrained)?
            || sizes.max < sizes.min.max(members.len() as u64)
        {
            return Ok(Found::Nothing);
        }

        let mut known = IndexSet::new();
        if !sizes.contains(members.len()) {
            known = self.known_names(constrained)?;
        }
        let mut spare = known.clone().into_iter();
        while (members.len() as u64) < sizes.min {
            if let Some(key) = spare.next() {
                self.add(&mut members, vec![key], constrained)?;
                continue;
            }
            let mut try_key = |this: &mut Self, key: Rc<str>| match known.contains(&key) {
                false if this.add(&mut members, vec![key.clone()], constrained)? => {
                    Ok(Found::Value(key))
                }
                _ => Ok(Found::Nothing),
            };
            match self.any_key(&known, Vec::new(), &mut try_key)? {
                Found::Value(key) => {
                    known.insert(key);
                }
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
        constrained: &MemberConstraints<'g>,
    ) -> Result<bool, Exhausted> {
        let (before, mut next) = (members.len(), 0);
        while let Some(key) = keys.get(next).cloned() {
            next += 1;
            if members.contains_key(&key) {
                continue;
            }
            let found = self.member(&key, constrained.get(&key).map_or(&[], Vec::as_slice))?;
            if found == Found::Nothing {
                members.truncate(before);
                return Ok(false);
            }
            let dependents =
                self.state.passed.iter().filter_map(|schema| schema.dependent_required.get(&*key));
            keys.extend(dependents.flatten().map(|dependent| dependent.as_str().into()));
            members.insert(key, found);
        }
        Ok(true)
    }

    /// The keys that anything here treats differently from others.
    fn known_names(&self, members: &MemberConstraints<'g>) -> Result<IndexSet<Rc<str>>, Exhausted> {
        let mut names: IndexSet<_> = members.keys().cloned().collect();
        names.extend(
            self.relevant_schemas()
                .into_iter()
                .flat_map(|schema| schema.get().names())
                .map(Rc::from),
        );
        names.extend(self.state.facts.iter().filter_map(|fact| match fact {
            Constraint::Lacks(key) => Some(key.clone()),
            _ => None,
        }));
        self.search.budget.spend(names.len() / 4)?;
        Ok(names)
    }

    /// The subschemas whose names and patterns bear on the members.
    fn relevant_schemas(&self) -> IndexSet<SchemaRef<'g>> {
        let read = self.case.applied.iter().chain(&self.case.mentioned);
        let mut relevant_schemas = self.state.passed.clone();
        relevant_schemas.extend(read.map(|id| SchemaRef::of(self.case.graph, *id)));
        relevant_schemas.extend(self.unevaluated.iter().flat_map(|(_, evaluators)| evaluators));
        for fact in &self.state.facts {
            if let Constraint::SomeMember(
                Keys::Matching(schema, _) | Keys::Additional(schema) | Keys::Unevaluated(schema),
                _,
            ) = fact
            {
                relevant_schemas
                    .extend(self.state.evaluators(*schema, false).into_iter().chain([*schema]));
            }
        }
        relevant_schemas
    }
}

fn is_evaluated(owner: SchemaRef<'_>, evaluators: &[SchemaRef<'_>], key: &str) -> bool {
    let evaluates = |schema: &SchemaRef| {
        schema.additional_properties.is_some() || schema.declared_for(key).next().is_some()
    };
    evaluates(&owner)
        || evaluators
            .iter()
            .any(|schema| schema.unevaluated_properties.is_some() || evaluates(schema))
}
