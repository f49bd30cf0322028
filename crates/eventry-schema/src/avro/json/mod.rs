//! Checks the JSON encoding. A document's own limit on nesting bounds the recursion.

mod shape;

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    mem,
};

use jsonschema::json::{Array as _, Node as _, NodeIdentity};

use self::shape::{byte_count, has_shape, may_hold, members, shown, unwrap};
use super::model::{Branches, Kind, Model, Record, TypeId};
use crate::{
    Violation,
    budget::Budget,
    json::{Node, text_of},
    pointer::pointer_to,
    wording::{brief, cut, listed},
};

/// An unwrapped value is tried against each branch, which a wide union makes costly.
const BASE_STEPS: usize = 250_000;
const STEPS_PER_BYTE: usize = 16;
const BYTES_PER_STEP: usize = 16;
const MAX_REMEMBERED: usize = 100_000;
/// Each violation below a key repeats it in its path.
const MAX_KEY_CHARS: usize = 256;

pub fn violations(model: &Model, value: Node<'_>, strict: bool, limit: usize) -> Vec<Violation> {
    let mut checker = Checker {
        model,
        strict,
        limit,
        on_trial: false,
        budget: Budget::new(BASE_STEPS + text_of(value).len() * STEPS_PER_BYTE),
        trials: HashMap::new(),
        path: Vec::new(),
        found: Vec::new(),
    };
    if let Err(Stop::Exhausted) = checker.value(value, model.root) {
        let message = "the payload takes too much work to check: wrap its unions by branch name";
        let (path, keyword) = (String::new(), "limit".to_owned());
        checker.found.push(Violation { path, keyword, message: message.to_owned() });
    }
    checker.found
}

enum Stop {
    /// No more violations are wanted.
    Enough,
    Exhausted,
}

type Checked = Result<(), Stop>;

enum Step<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

struct Checker<'a> {
    model: &'a Model,
    strict: bool,
    limit: usize,
    /// Whether the only question is if a value fits, so that violations are not recorded.
    on_trial: bool,
    budget: Budget,
    /// The outcomes of trials, by value, type and strictness.
    trials: HashMap<(NodeIdentity, TypeId, bool), bool>,
    path: Vec<Step<'a>>,
    found: Vec<Violation>,
}

impl<'a> Checker<'a> {
    fn value(&mut self, value: Node<'a>, id: TypeId) -> Checked {
        self.spend(1)?;
        let expected = &self.model[id];
        match &expected.kind {
            Kind::Union(branches) => self.union(value, id, branches),
            kind if !has_shape(value, kind) => {
                self.report("type", || format!("expected {expected}, found {}", shown(value)))
            }
            Kind::Record(record) => self.record(value, record),
            Kind::Array(items) => {
                let elements = value.as_array().into_iter().flat_map(|array| array.elements());
                elements.enumerate().try_for_each(|(index, element)| {
                    self.below(Step::Index(index), |this| this.value(element, *items))
                })
            }
            Kind::Map(values) => members(value).try_for_each(|(key, member)| {
                self.below(Step::Key(key), |this| this.value(member, *values))
            }),
            Kind::Enum(it)
                if !value.as_string().is_some_and(|text| it.symbols.contains(&*text)) =>
            {
                let symbols = it.symbols.iter();
                self.report("enum", || {
                    format!("{} is not one of {}", shown(value), listed(symbols))
                })
            }
            Kind::Fixed(size) if byte_count(value) != Some(*size) => {
                self.report("size", || format!("{} is not {size} bytes long", shown(value)))
            }
            Kind::Primitive(_) | Kind::Enum(_) | Kind::Fixed(_) => Ok(()),
        }
    }

    fn record(&mut self, value: Node<'a>, record: &Record) -> Checked {
        let mut present = HashSet::new();
        for (key, member) in members(value) {
            self.spend(1)?;
            self.below(Step::Key(key.clone()), |this| match record.fields.get(&*key) {
                Some(field) => this.value(member, field.type_id),
                None if this.strict => this.report(Violation::UNDECLARED, || {
                    format!("the field `{}` is not declared", brief(&key))
                }),
                None => Ok(()),
            })?;
            present.insert(key);
        }
        let mut missing = record.required.iter().filter(|name| !present.contains(name.as_str()));
        missing.try_for_each(|name| {
            self.below(Step::Key(name.clone().into()), |this| {
                this.report("required", || format!("the field `{}` is required", brief(name)))
            })
        })
    }

    fn union(&mut self, value: Node<'a>, union: TypeId, branches: &Branches) -> Checked {
        let model = self.model;
        if let Some((label, inner, id)) = unwrap(value, branches) {
            if self.fits(inner, id, self.strict)? {
                return Ok(());
            }
            // The one key may instead be an entry of a map, or a field of a record.
            self.spend(branches.len() * label.len().div_ceil(BYTES_PER_STEP))?;
            for &branch in branches.values() {
                if may_hold(&model[branch].kind, &label) && self.fits(value, branch, self.strict)? {
                    return Ok(());
                }
            }
            if self.on_trial {
                return Err(Stop::Enough);
            }
            return self.below(Step::Key(label), |this| this.value(inner, id));
        }
        self.spend(branches.len())?;
        let shaped = branches.values().copied().filter(|id| has_shape(value, &model[*id].kind));
        let shaped = Vec::from_iter(shaped);
        if let [only] = shaped[..] {
            return self.value(value, only);
        }
        for &id in &shaped {
            if self.fits(value, id, self.strict)? {
                return Ok(());
            }
        }
        for &id in &shaped {
            // Only undeclared fields keep it from this branch, so they are what to report.
            if self.strict && self.fits(value, id, false)? {
                return self.value(value, id);
            }
        }
        self.report("union", || format!("{} fits no branch of {}", shown(value), model[union]))
    }

    fn fits(&mut self, value: Node<'a>, id: TypeId, strict: bool) -> Result<bool, Stop> {
        // Each trial may read all of the text, however few values are in it.
        self.spend(text_of(value).len().div_ceil(BYTES_PER_STEP))?;
        let trial = value.container_identity().map(|identity| (identity, id, strict));
        if let Some(fits) = trial.and_then(|trial| self.trials.get(&trial)) {
            return Ok(*fits);
        }
        let before =
            (mem::replace(&mut self.on_trial, true), mem::replace(&mut self.strict, strict));
        let outcome = self.value(value, id);
        (self.on_trial, self.strict) = before;
        if let Err(Stop::Exhausted) = outcome {
            return Err(Stop::Exhausted);
        }
        if self.trials.len() < MAX_REMEMBERED {
            self.trials.extend(trial.map(|trial| (trial, outcome.is_ok())));
        }
        Ok(outcome.is_ok())
    }

    fn below(&mut self, step: Step<'a>, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        self.path.push(step);
        let outcome = check(self);
        self.path.pop();
        outcome
    }

    fn spend(&self, steps: usize) -> Checked {
        self.budget.spend(steps).map_err(|_| Stop::Exhausted)
    }

    fn report(&mut self, keyword: &str, message: impl FnOnce() -> String) -> Checked {
        if self.on_trial {
            return Err(Stop::Enough);
        }
        let tokens = self.path.iter().map(|step| match step {
            Step::Key(key) => pointer_to(&cut(key, MAX_KEY_CHARS)),
            Step::Index(index) => format!("/{index}"),
        });
        let (path, keyword) = (tokens.collect(), keyword.to_owned());
        self.found.push(Violation { path, keyword, message: message() });
        if self.found.len() < self.limit { Ok(()) } else { Err(Stop::Enough) }
    }
}
