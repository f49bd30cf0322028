use std::collections::HashSet;

use prost_reflect::{FieldDescriptor, MessageDescriptor};

use crate::{Violation, pointer::pointer_to, protobuf::field_index::FieldIndex, wording::brief};

/// One step down into a payload. It is spelled out only if there is a violation.
pub enum PathSegment {
    Field(FieldDescriptor),
    Index(usize),
    Key(String),
}

/// The violations so far, and the place that is being checked.
pub struct ViolationReport<'a> {
    pub index: &'a FieldIndex,
    pub strict: bool,
    limit: usize,
    path: Vec<PathSegment>,
    pub violations: Vec<Violation>,
}

impl<'a> ViolationReport<'a> {
    pub fn new(index: &'a FieldIndex, strict: bool, limit: usize) -> Self {
        Self { index, strict, limit, path: Vec::new(), violations: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.violations.len() >= self.limit
    }

    pub fn within<T>(&mut self, step: PathSegment, check: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let outcome = check(self);
        self.path.pop();
        outcome
    }

    pub fn add(&mut self, keyword: &str, message: impl Into<String>) {
        if self.is_full() {
            return;
        }
        let steps = self.path.iter().map(|step| match step {
            PathSegment::Field(field) => pointer_to(field.name()),
            PathSegment::Index(index) => format!("/{index}"),
            PathSegment::Key(key) => pointer_to(&brief(key)),
        });
        let (path, keyword) = (steps.collect(), keyword.to_owned());
        self.violations.push(Violation { path, keyword, message: message.into() });
    }

    pub fn undeclared(&mut self, message: &MessageDescriptor, field: impl ToString) {
        if self.strict && !self.is_full() {
            let sentence = format!("`{}` does not declare this field", message.name());
            self.within(PathSegment::Key(field.to_string()), |report| {
                report.add(Violation::UNDECLARED, sentence)
            });
        }
    }

    pub fn check_required(&mut self, message: &MessageDescriptor, present: &HashSet<u32>) {
        let required = self.index.required.get(message.full_name()).into_iter().flatten();
        let room = self.limit.saturating_sub(self.violations.len());
        for field in required.filter(|field| !present.contains(&field.number())).take(room) {
            let sentence = format!("the required field `{}` is missing", brief(field.name()));
            self.within(PathSegment::Field(field.clone()), |report| {
                report.add("required", sentence)
            });
        }
    }
}
