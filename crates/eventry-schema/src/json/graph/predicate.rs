//! How an assertion is decided for a value, and what that costs.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use jsonschema::{
    JsonType,
    json::{Array as _, Node as _, Object as _},
};
use serde_json::Value;

use super::ValueIndex;
use crate::json::{
    Node,
    budget::{Budget, Exhausted},
    document::bytes_of,
    format::StringFormat,
    number::{NumericLimit, Relation, are_unique, equals},
    pattern::{self, Pattern},
};

/// Up to this many listed values, comparing a value with each is quicker than an index.
const MAX_COMPARED: usize = 8;

pub enum Predicate {
    /// `const` or `enum`, with an index of its values if they are many.
    Listed(OnceLock<Box<ValueIndex>>),
    Limit(Box<NumericLimit>),
    /// The characters of a string, the elements of an array or the members of an object.
    Size {
        of: JsonType,
        min: u64,
        max: u64,
    },
    Pattern(Arc<Pattern>),
    Format(&'static StringFormat),
    /// The format `regex`, whose cost does not follow from the string's length.
    Regex,
    UniqueItems,
}

impl Predicate {
    pub fn prepare(&self, listed: &[Value]) {
        if let Self::Listed(index) = self
            && listed.len() > MAX_COMPARED
        {
            index_of(index, listed);
        }
    }

    /// `listed` gives the values of a [`Self::Listed`].
    #[inline]
    pub fn holds<'v>(
        &self,
        listed: impl FnOnce() -> &'v [Value],
        value: Node<'_>,
        budget: &Budget,
    ) -> Result<bool, Exhausted> {
        let of_string = |test: &dyn Fn(&str) -> Result<bool, Exhausted>| {
            string(value, budget)?.map_or(Ok(true), |string| test(&string))
        };
        match self {
            Self::Listed(index) => is_listed(listed(), index, value, budget),
            Self::Limit(_) if !value.is_number() => Ok(true),
            Self::Limit(limit) => {
                let per_digit = if limit.relation == Relation::MultipleOf { 8 } else { 1 };
                budget.spend(bytes_of(value).len() * per_digit)?;
                Ok(limit.admits(value))
            }
            Self::Size { of, .. } if value.json_type() != *of => Ok(true),
            Self::Size { min, max, .. } => {
                if let Some(string) = string(value, budget)? {
                    // A character has one to four bytes, which mostly settles it without a count.
                    let bytes = string.len() as u64;
                    if bytes.div_ceil(4) >= *min && bytes <= *max {
                        return Ok(true);
                    }
                    budget.spend(string.len() / 32)?;
                    return Ok((*min..=*max).contains(&(string.chars().count() as u64)));
                }
                let size = value.as_array().map(|array| array.len());
                let size = size.or_else(|| value.as_object().map(|object| object.len()));
                Ok(size.is_none_or(|size| (*min..=*max).contains(&(size as u64))))
            }
            Self::Pattern(pattern) => of_string(&|string| pattern.test(string, budget)),
            Self::Format(format) => of_string(&|string| {
                budget.spend(string.len() * if string.is_ascii() { 1 } else { 4 })?;
                Ok((format.accepts)(string))
            }),
            Self::Regex => of_string(&|string| pattern::is_regex(string, budget)),
            Self::UniqueItems => {
                if value.as_array().is_some_and(|array| array.len() > 1) {
                    budget.spend(bytes_of(value).len() * 5)?;
                }
                Ok(are_unique(value))
            }
        }
    }
}

/// The value if it is a string. One with escapes is copied, which takes steps.
#[inline]
fn string<'a>(value: Node<'a>, budget: &Budget) -> Result<Option<Cow<'a, str>>, Exhausted> {
    let string = value.as_string();
    if let Some(Cow::Owned(copy)) = &string {
        budget.spend(4 + copy.len() / 2)?;
    }
    Ok(string)
}

fn is_listed(
    listed: &[Value],
    index: &OnceLock<Box<ValueIndex>>,
    value: Node<'_>,
    budget: &Budget,
) -> Result<bool, Exhausted> {
    let is_few = listed.len() <= MAX_COMPARED;
    if is_few && let Some(string) = string(value, budget)? {
        budget.spend(listed.len() * (1 + string.len() / 256))?;
        return Ok(listed.iter().any(|listed| listed.as_str() == Some(&string)));
    }
    let size = bytes_of(value).len();
    let mut found = false;
    let mut compare = |listed: &Value| {
        if listed.json_type() == value.json_type() && !found {
            budget.spend(size)?;
            found = equals(&value, listed);
        }
        Ok(())
    };
    if is_few {
        listed.iter().try_for_each(compare)?;
    } else {
        budget.spend(size)?;
        let near = index_of(index, listed).near(&value);
        budget.spend(near.len())?;
        near.iter().try_for_each(|at| compare(&listed[*at]))?;
    }
    Ok(found)
}

fn index_of<'i>(index: &'i OnceLock<Box<ValueIndex>>, listed: &[Value]) -> &'i ValueIndex {
    index.get_or_init(|| Box::new(listed.iter().zip(0..).collect()))
}
