use std::{collections::HashSet, slice, sync::OnceLock};

use jsonschema::json::Node as _;
use serde_json::{Value, json};
use strum::{EnumString, IntoStaticStr};

use super::{Types, ValueIndex};
use crate::schema::json::{
    Node,
    options::{self, Validator},
};

/// A keyword that tests a value without any subschema.
pub struct Assertion {
    pub keyword: Keyword,
    pub value: Value,
    /// The library's validator for this keyword alone, made when a payload first needs explaining.
    validator: OnceLock<Option<Box<Validator>>>,
    /// The same for an `enum`, which may be asked about each of another's thousands of values.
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
    pub fn new(keyword: Keyword, value: Value) -> Self {
        Self { keyword, value, validator: OnceLock::new(), index: OnceLock::new() }
    }

    pub fn holds(&self, value: Node<'_>) -> bool {
        if self.keyword == Keyword::Const {
            // A union may have thousands of tags, and none of them needs a validator.
            return value.equals_value(&self.value);
        }
        if let Some(listed) = self.listed_values() {
            let index = self.index.get_or_init(|| Box::new(listed.iter().zip(0..).collect()));
            return index.near(&value).iter().any(|at| value.equals_value(&listed[*at]));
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

    /// Whether the other is the same, lists more values, or is a looser whole bound.
    pub fn plainly_implies(&self, other: &Self) -> bool {
        use Keyword::*;

        if self == other {
            return true;
        }
        if let (Some(ours), Some(theirs)) = (self.listed_values(), other.listed_values()) {
            let theirs: HashSet<_> = theirs.iter().collect();
            return ours.iter().all(|value| theirs.contains(value));
        }
        let whole = |assertion: &Self| assertion.value.as_number()?.as_i128();
        let Some((ours, theirs)) = whole(self).zip(whole(other)) else { return false };
        match self.keyword {
            _ if self.keyword != other.keyword => false,
            Minimum | ExclusiveMinimum | MinLength | MinItems | MinProperties => ours >= theirs,
            Maximum | ExclusiveMaximum | MaxLength | MaxItems | MaxProperties => ours <= theirs,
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

    pub fn to_json(&self) -> Value {
        json!({ self.keyword.name(): self.value })
    }
}

impl PartialEq for Assertion {
    fn eq(&self, other: &Self) -> bool {
        self.keyword == other.keyword && self.value == other.value
    }
}
