//! Checks the JSON encoding. A document's own limit on nesting bounds the recursion.

mod shape;

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    mem,
};

use jsonschema::json::{Array as _, Node as _, NodeIdentity};

use self::shape::{byte_count, describe, has_shape, may_hold, members, wrapped_branch};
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
const MAX_CACHED_PROBES: usize = 100_000;
/// Keys are truncated to this length, since each violation below a key repeats it in its path.
const MAX_KEY_CHARS: usize = 256;

pub fn violations(model: &Model, value: Node<'_>, strict: bool, limit: usize) -> Vec<Violation> {
    let mut validator = JsonValidator {
        model,
        strict,
        limit,
        is_probing: false,
        budget: Budget::new(BASE_STEPS + text_of(value).len() * STEPS_PER_BYTE),
        probes: HashMap::new(),
        path: Vec::new(),
        violations: Vec::new(),
    };
    if let Err(Interruption::Exhausted) = validator.value(value, model.root) {
        let message = "the payload takes too much work to check: wrap its unions by branch name";
        let (path, keyword) = (String::new(), "limit".to_owned());
        validator.violations.push(Violation { path, keyword, message: message.to_owned() });
    }
    validator.violations
}

enum Interruption {
    /// No more violations are wanted.
    LimitReached,
    Exhausted,
}

type Checked = Result<(), Interruption>;

enum PathSegment<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

struct JsonValidator<'a> {
    model: &'a Model,
    strict: bool,
    limit: usize,
    /// Whether it is only probing if a value fits a branch, so that violations are not recorded.
    is_probing: bool,
    budget: Budget,
    /// The outcomes of probes, by value, type and strictness.
    probes: HashMap<(NodeIdentity, TypeId, bool), bool>,
    path: Vec<PathSegment<'a>>,
    violations: Vec<Violation>,
}

impl<'a> JsonValidator<'a> {
    fn value(&mut self, value: Node<'a>, id: TypeId) -> Checked {
        self.spend(1)?;
        let expected = &self.model[id];
        match &expected.kind {
            Kind::Union(branches) => self.union(value, id, branches),
            kind if !has_shape(value, kind) => {
                self.report("type", || format!("expected {expected}, found {}", describe(value)))
            }
            Kind::Record(record) => self.record(value, record),
            Kind::Array(items) => {
                let elements = value.as_array().into_iter().flat_map(|array| array.elements());
                elements.enumerate().try_for_each(|(index, element)| {
                    self.within(PathSegment::Index(index), |this| this.value(element, *items))
                })
            }
            Kind::Map(values) => members(value).try_for_each(|(key, member)| {
                self.within(PathSegment::Key(key), |this| this.value(member, *values))
            }),
            Kind::Enum(declared)
                if !value.as_string().is_some_and(|text| declared.symbols.contains(&*text)) =>
            {
                let symbols = declared.symbols.iter();
                self.report("enum", || {
                    format!("{} is not one of {}", describe(value), listed(symbols))
                })
            }
            Kind::Fixed(size) if byte_count(value) != Some(*size) => {
                self.report("size", || format!("{} is not {size} bytes long", describe(value)))
            }
            Kind::Primitive(_) | Kind::Enum(_) | Kind::Fixed(_) => Ok(()),
        }
    }

    fn record(&mut self, value: Node<'a>, record: &Record) -> Checked {
        let mut present = HashSet::new();
        for (key, member) in members(value) {
            self.spend(1)?;
            self.within(PathSegment::Key(key.clone()), |this| match record.fields.get(&*key) {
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
            self.within(PathSegment::Key(name.clone().into()), |this| {
                this.report("required", || format!("the field `{}` is required", brief(name)))
            })
        })
    }

    fn union(&mut self, value: Node<'a>, union: TypeId, branches: &Branches) -> Checked {
        let model = self.model;
        if let Some((label, inner, id)) = wrapped_branch(value, branches) {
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
            if self.is_probing {
                return Err(Interruption::LimitReached);
            }
            return self.within(PathSegment::Key(label), |this| this.value(inner, id));
        }
        self.spend(branches.len())?;
        let candidates = branches.values().copied().filter(|id| has_shape(value, &model[*id].kind));
        let candidates = Vec::from_iter(candidates);
        if let [only] = candidates[..] {
            return self.value(value, only);
        }
        for &id in &candidates {
            if self.fits(value, id, self.strict)? {
                return Ok(());
            }
        }
        for &id in &candidates {
            // Only undeclared fields keep the value from this branch, so they are what to report.
            if self.strict && self.fits(value, id, false)? {
                return self.value(value, id);
            }
        }
        self.report("union", || format!("{} fits no branch of {}", describe(value), model[union]))
    }

    fn fits(&mut self, value: Node<'a>, id: TypeId, strict: bool) -> Result<bool, Interruption> {
        // Each probe may read all of the text, however few values are in it.
        self.spend(text_of(value).len().div_ceil(BYTES_PER_STEP))?;
        let probe = value.container_identity().map(|identity| (identity, id, strict));
        if let Some(fits) = probe.and_then(|probe| self.probes.get(&probe)) {
            return Ok(*fits);
        }
        let before =
            (mem::replace(&mut self.is_probing, true), mem::replace(&mut self.strict, strict));
        let outcome = self.value(value, id);
        (self.is_probing, self.strict) = before;
        if let Err(Interruption::Exhausted) = outcome {
            return Err(Interruption::Exhausted);
        }
        if self.probes.len() < MAX_CACHED_PROBES {
            self.probes.extend(probe.map(|probe| (probe, outcome.is_ok())));
        }
        Ok(outcome.is_ok())
    }

    fn within(
        &mut self,
        step: PathSegment<'a>,
        check: impl FnOnce(&mut Self) -> Checked,
    ) -> Checked {
        self.path.push(step);
        let outcome = check(self);
        self.path.pop();
        outcome
    }

    fn spend(&self, steps: usize) -> Checked {
        self.budget.spend(steps).map_err(|_| Interruption::Exhausted)
    }

    fn report(&mut self, keyword: &str, message: impl FnOnce() -> String) -> Checked {
        if self.is_probing {
            return Err(Interruption::LimitReached);
        }
        let tokens = self.path.iter().map(|step| match step {
            PathSegment::Key(key) => pointer_to(&cut(key, MAX_KEY_CHARS)),
            PathSegment::Index(index) => format!("/{index}"),
        });
        let (path, keyword) = (tokens.collect(), keyword.to_owned());
        self.violations.push(Violation { path, keyword, message: message() });
        if self.violations.len() < self.limit { Ok(()) } else { Err(Interruption::LimitReached) }
    }
}
