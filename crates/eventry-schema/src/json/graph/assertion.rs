use std::{
    collections::HashSet,
    slice,
    sync::{Arc, OnceLock},
};

use jsonschema::JsonType;
use serde_json::{Value, json};
use strum::{EnumString, IntoStaticStr};

use super::{Types, predicate::Predicate};
use crate::json::{
    Node,
    budget::{Budget, Exhausted},
    format::StringFormat,
    number::{Decimal, NumericLimit, Relation},
    pattern::Pattern,
};

/// A keyword that tests a value without any subschema.
pub struct Assertion {
    pub keyword: Keyword,
    /// A bound or a divisor may be rounded here. [`Self::limit`] has it exactly.
    pub value: Value,
    predicate: Predicate,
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

    /// The types of the values that the keyword can refuse.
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
        let limit = |relation| {
            let literal = literal.map_or_else(|| value.to_string(), str::to_owned);
            Predicate::Limit(Box::new(NumericLimit::new(relation, &literal)))
        };
        let count = value.as_u64().unwrap_or_default();
        let at_least = |of| Predicate::Size { of, min: count, max: u64::MAX };
        let at_most = |of| Predicate::Size { of, min: 0, max: count };
        let predicate = match keyword {
            Keyword::Const | Keyword::Enum => Predicate::Listed(OnceLock::new()),
            Keyword::Minimum => limit(Relation::AtLeast),
            Keyword::ExclusiveMinimum => limit(Relation::Above),
            Keyword::Maximum => limit(Relation::AtMost),
            Keyword::ExclusiveMaximum => limit(Relation::Below),
            Keyword::MultipleOf => limit(Relation::MultipleOf),
            Keyword::MinLength => at_least(JsonType::String),
            Keyword::MaxLength => at_most(JsonType::String),
            Keyword::MinItems => at_least(JsonType::Array),
            Keyword::MaxItems => at_most(JsonType::Array),
            Keyword::MinProperties => at_least(JsonType::Object),
            Keyword::MaxProperties => at_most(JsonType::Object),
            Keyword::UniqueItems => Predicate::UniqueItems,
            Keyword::Format if value == "regex" => Predicate::Regex,
            Keyword::Format => Predicate::Format(
                value.as_str().and_then(StringFormat::named).expect("a known format"),
            ),
            Keyword::Pattern => unreachable!("a pattern is compiled first, for `of_pattern`"),
        };
        Self { keyword, value, predicate }
    }

    pub fn of_pattern(pattern: Arc<Pattern>) -> Self {
        Self {
            keyword: Keyword::Pattern,
            value: pattern.text().into(),
            predicate: Predicate::Pattern(pattern),
        }
    }

    pub fn limit(&self) -> Option<&NumericLimit> {
        if let Predicate::Limit(limit) = &self.predicate { Some(limit) } else { None }
    }

    pub fn pattern(&self) -> Option<&Arc<Pattern>> {
        if let Predicate::Pattern(pattern) = &self.predicate { Some(pattern) } else { None }
    }

    /// The keyword's value as JSON, with every digit.
    pub fn value_text(&self) -> String {
        match self.limit() {
            Some(limit) if Decimal::of(&&self.value).as_ref() != Some(&limit.number) => {
                limit.number.to_string()
            }
            _ => self.value.to_string(),
        }
    }

    /// Builds the index of a long `enum` now, so that the first payload does not wait for it.
    pub fn prepare(&self) {
        self.predicate.prepare(self.listed_values().unwrap_or_default());
    }

    #[inline]
    pub fn holds(&self, value: Node<'_>, budget: &Budget) -> Result<bool, Exhausted> {
        self.predicate.holds(|| self.listed_values().unwrap_or_default(), value, budget)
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

    pub fn to_json(&self) -> Value {
        json!({ self.keyword.name(): self.value })
    }
}

impl PartialEq for Assertion {
    fn eq(&self, other: &Self) -> bool {
        self.keyword == other.keyword && self.value == other.value && self.limit() == other.limit()
    }
}
