use std::cmp::Ordering;

use jsonschema::json::Node as _;

use super::Decimal;
use crate::json::document::Node;

/// A bound or a divisor.
#[derive(Clone, PartialEq)]
pub struct NumericLimit {
    pub relation: Relation,
    pub number: Decimal,
    /// The number as a double and as an integer, which decide most comparisons without the digits.
    nearest: f64,
    whole: Option<i64>,
}

/// How a value must stand to the number of a [`NumericLimit`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    AtLeast,
    Above,
    AtMost,
    Below,
    MultipleOf,
}

impl NumericLimit {
    pub fn new(relation: Relation, literal: &str) -> Self {
        let number = Decimal::parse(literal);
        let nearest = literal.parse().expect("a JSON number is a float");
        Self { relation, whole: number.to_string().parse().ok(), number, nearest }
    }

    /// Whether the value is within the limit. A value that is no number passes.
    pub fn admits(&self, value: Node<'_>) -> bool {
        match self.relation {
            Relation::AtLeast => self.order(value).is_none_or(Ordering::is_ge),
            Relation::Above => self.order(value).is_none_or(Ordering::is_gt),
            Relation::AtMost => self.order(value).is_none_or(Ordering::is_le),
            Relation::Below => self.order(value).is_none_or(Ordering::is_lt),
            Relation::MultipleOf => {
                Decimal::of(&value).is_none_or(|exact| exact.is_multiple_of(&self.number))
            }
        }
    }

    /// Whether the other is of the same kind, and admits all that this admits.
    pub fn implies(&self, other: &Self) -> bool {
        self.relation == other.relation
            && match self.relation {
                Relation::AtLeast | Relation::Above => self.number >= other.number,
                Relation::AtMost | Relation::Below => self.number <= other.number,
                Relation::MultipleOf => self.number.is_multiple_of(&other.number),
            }
    }

    fn order(&self, value: Node<'_>) -> Option<Ordering> {
        let number = value.as_number()?;
        if let (Some(value), Some(limit)) = (number.as_i64(), self.whole) {
            return Some(value.cmp(&limit));
        }
        // Rounding can make two numbers equal, but cannot swap them.
        match number.as_f64()?.partial_cmp(&self.nearest)? {
            Ordering::Equal => Some(Decimal::of(&value)?.cmp(&self.number)),
            order => Some(order),
        }
    }
}
