use std::{collections::HashSet, slice, sync::OnceLock};

use serde_json::{Value, json};
use strum::{EnumString, IntoStaticStr};

use super::{Types, ValueIndex};
use crate::schema::json::{
    Node,
    number::{Decimal, Limit, Relation, Test, are_unique, equals, holds_number},
    options::{self, Validator},
};

/// Up to this size a double holds each integer.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A keyword that tests a value without any subschema.
pub struct Assertion {
    pub keyword: Keyword,
    /// A bound or a divisor may be rounded here. [`Self::limit`] has it exactly.
    pub value: Value,
    limit: Option<Box<Limit>>,
    /// The library's validator for this keyword alone, made when a payload first needs explaining.
    validator: OnceLock<Option<Box<Validator>>>,
    /// An `enum` by its values, since it may be asked about each of another's thousands of values.
    index: OnceLock<Box<ValueIndex>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum Keyword {
    Const,
    Enum,
    Minimum,
    ExclusiveMinimum,
    Maximum,
    ExclusiveMaximum,
    MultipleOf,
    MinLength,
    MaxLength,
    Pattern,
    Format,
    MinItems,
    MaxItems,
    UniqueItems,
    MinProperties,
    MaxProperties,
}

impl Keyword {
    pub fn name(self) -> &'static str {
        self.into()
    }

    fn relation(self) -> Option<Relation> {
        match self {
            Self::Minimum => Some(Relation::AtLeast),
            Self::ExclusiveMinimum => Some(Relation::Above),
            Self::Maximum => Some(Relation::AtMost),
            Self::ExclusiveMaximum => Some(Relation::Below),
            Self::MultipleOf => Some(Relation::MultipleOf),
            _ => None,
        }
    }

    /// The values that it can refuse.
    pub fn applies_to(self) -> Types {
        use Keyword::*;

        match self {
            Const | Enum => Types::ANY,
            Minimum | ExclusiveMinimum | Maximum | ExclusiveMaximum | MultipleOf => Types::NUMBER,
            MinLength | MaxLength | Pattern | Format => Types::STRING,
            MinItems | MaxItems | UniqueItems => Types::ARRAY,
            MinProperties | MaxProperties => Types::OBJECT,
        }
    }
}

impl Assertion {
    /// `literal` is the number as it was written, if the value is a rounded one.
    pub fn new(keyword: Keyword, value: Value, literal: Option<&str>) -> Self {
        let limit = keyword.relation().map(|relation| {
            Box::new(Limit::new(
                relation,
                &literal.map_or_else(|| value.to_string(), str::to_owned),
            ))
        });
        Self { keyword, value, limit, validator: OnceLock::new(), index: OnceLock::new() }
    }

    pub fn limit(&self) -> Option<&Limit> {
        self.limit.as_deref()
    }

    /// Its value as JSON, with every digit.
    pub fn value_text(&self) -> String {
        match self.limit() {
            Some(limit) if Decimal::of(&&self.value).as_ref() != Some(&limit.number) => {
                limit.number.to_string()
            }
            _ => self.value.to_string(),
        }
    }

    pub fn holds(&self, value: Node<'_>) -> bool {
        if let Some(limit) = self.limit() {
            return limit.admits(value);
        }
        if self.keyword == Keyword::UniqueItems {
            return are_unique(value);
        }
        if self.keyword == Keyword::Const {
            // A union may have thousands of tags, and none of them needs an index.
            return equals(&value, &self.value);
        }
        if let Some(listed) = self.listed_values() {
            let index = self.index.get_or_init(|| Box::new(listed.iter().zip(0..).collect()));
            return index.near(&value).iter().any(|at| equals(&value, &listed[*at]));
        }
        let compile = || options::compile(&self.to_json()).ok().map(Box::new);
        self.validator.get_or_init(compile).as_ref().is_some_and(|alone| alone.is_valid(value))
    }

    /// Whether it is a pattern with look-around or a back-reference, which can be slow to match.
    pub fn may_backtrack(&self) -> bool {
        let pattern = self.value.as_str().filter(|_| self.keyword == Keyword::Pattern);
        let marks = ["(?=", "(?!", "(?<=", "(?<!", r"\k", r"\1", r"\2", r"\3"];
        pattern.is_some_and(|pattern| marks.iter().any(|mark| pattern.contains(mark)))
    }

    /// Whether the other is the same, lists more values, or is a looser bound.
    pub fn plainly_implies(&self, other: &Self) -> bool {
        use Keyword::*;

        if self == other {
            return true;
        }
        if let (Some(ours), Some(theirs)) = (self.listed_values(), other.listed_values()) {
            let theirs: HashSet<_> = theirs.iter().collect();
            return ours.iter().all(|value| theirs.contains(value));
        }
        if let (Some(ours), Some(theirs)) = (self.limit(), other.limit()) {
            return ours.implies(theirs);
        }
        let Some((ours, theirs)) = self.value.as_u64().zip(other.value.as_u64()) else {
            return false;
        };
        match self.keyword {
            _ if self.keyword != other.keyword => false,
            MinLength | MinItems | MinProperties => ours >= theirs,
            MaxLength | MaxItems | MaxProperties => ours <= theirs,
            _ => false,
        }
    }

    pub fn listed_values(&self) -> Option<&[Value]> {
        match self.keyword {
            Keyword::Const => Some(slice::from_ref(&self.value)),
            Keyword::Enum => self.value.as_array().map(Vec::as_slice),
            _ => None,
        }
    }

    /// Adds it to a schema object that is meant for the library, which is trusted with no number.
    pub fn add_to(&self, schema: &mut Value) {
        if let Some(limit) = self.limit() {
            return Test::Limit(limit.clone()).add_to(schema);
        }
        if self.keyword == Keyword::UniqueItems {
            return Test::UniqueItems.add_to(schema);
        }
        if let Some(listed) = self.listed_values().filter(|_| holds_number(&self.value, |_| true)) {
            Test::Among(listed.to_vec()).add_to(schema);
        }
        // With small numbers the library accepts too much at worst, and finds a tag's branch by them.
        if self.listed_values().is_none()
            || !holds_number(&self.value, |number| number.abs() > MAX_SAFE_INTEGER)
        {
            schema[self.keyword.name()] = self.value.clone();
        }
    }

    pub fn to_json(&self) -> Value {
        json!({ self.keyword.name(): self.value })
    }
}

impl PartialEq for Assertion {
    fn eq(&self, other: &Self) -> bool {
        self.keyword == other.keyword && self.value == other.value && self.limit == other.limit
    }
}
