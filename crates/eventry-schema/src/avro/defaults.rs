//! The defaults of fields. Java tests one loosely when it parses a schema, and finds out whether it
//! is of any use only when a record lacks the field.

use serde_json::Value;

use super::{
    lenient_json::{big_integer, is_non_finite},
    model::{Kind, Model, Primitive, TypeId},
};
use crate::budget::{Budget, Exhausted};

/// A record's default can leave out a field whose own default leads back to that record.
const MAX_DEPTH: usize = 256;
/// Defaults of nested unions can take exponential work.
const BASE_STEPS: usize = 1_000_000;

pub struct Defaults<'a> {
    pub model: &'a Model,
    pub budget: &'a Budget,
}

impl Defaults<'_> {
    /// Enough steps to go through all the defaults of a schema.
    pub fn budget(model: &Model) -> Budget {
        Budget::new(BASE_STEPS + model.text_bytes)
    }

    /// Whether Java's parser accepts the default. Any string does for an enum or a fixed, and any
    /// branch for a union.
    pub fn fits(&self, value: &Value, id: TypeId) -> Result<bool, Exhausted> {
        self.budget.spend(1)?;
        match (&self.model[id].kind, value) {
            (Kind::Primitive(primitive), _) => Ok(fits_primitive(value, *primitive)),
            (Kind::Enum(_) | Kind::Fixed(_), _) => Ok(value.is_string()),
            (Kind::Array(id), Value::Array(items)) => {
                all(items.iter().map(|item| self.fits(item, *id)))
            }
            (Kind::Map(_) | Kind::Record(_), _) if big_integer(value).is_some() => Ok(false),
            (Kind::Map(id), Value::Object(map)) => {
                all(map.values().map(|entry| self.fits(entry, *id)))
            }
            (Kind::Record(record), Value::Object(members)) => {
                self.budget.spend(members.len())?;
                let declared = members.iter().filter_map(|(name, member)| {
                    Some(self.fits(member, record.fields.get(name)?.type_id))
                });
                Ok(record.required.iter().all(|name| members.contains_key(name)) && all(declared)?)
            }
            (Kind::Union(branches), _) => {
                let mut results = branches.values().map(|branch| self.fits(value, *branch));
                results.find(|result| *result != Ok(false)).unwrap_or(Ok(false))
            }
            _ => Ok(false),
        }
    }

    /// Writes each number of a default as the float or double that it stands for, as Confluent's
    /// normaliser does. Like Confluent, it reads a union's default by the first branch. Confluent
    /// drops a default that does not fit, but here it stays as it is.
    pub fn normalize(&self, value: &mut Value, id: TypeId) {
        match (&self.model[id].kind, value) {
            (Kind::Primitive(real @ (Primitive::Float | Primitive::Double)), value) => {
                let number = value.as_f64().or_else(|| big_integer(value)?.parse().ok());
                let number =
                    if *real == Primitive::Float { number.and_then(as_float) } else { number };
                if let Some(number) = number.filter(|number| number.is_finite()) {
                    *value = number.into();
                }
            }
            (Kind::Array(id), Value::Array(items)) => {
                items.iter_mut().for_each(|item| self.normalize(item, *id));
            }
            (Kind::Map(id), Value::Object(map)) => {
                map.values_mut().for_each(|entry| self.normalize(entry, *id));
            }
            (Kind::Record(record), Value::Object(members)) => {
                for (name, member) in members {
                    if let Some(field) = record.fields.get(name) {
                        self.normalize(member, field.type_id);
                    }
                }
            }
            (Kind::Union(branches), value) => {
                if let Some((_, &first)) = branches.first()
                    && self.fits(value, first) == Ok(true)
                {
                    self.normalize(value, first);
                }
            }
            _ => {}
        }
    }

    /// Whether a reader can make a value of the type from the default.
    pub fn is_usable(&self, value: &Value, id: TypeId) -> Result<bool, Exhausted> {
        self.is_usable_at(value, id, 0)
    }

    fn is_usable_at(&self, value: &Value, id: TypeId, depth: usize) -> Result<bool, Exhausted> {
        self.budget.spend(1)?;
        let inner = |value: &Value, id: TypeId| self.is_usable_at(value, id, depth + 1);
        match &self.model[id].kind {
            _ if depth == MAX_DEPTH => Ok(false),
            Kind::Primitive(Primitive::Int | Primitive::Long) => Ok(value.is_number()),
            Kind::Primitive(_) | Kind::Fixed(_) => self.fits(value, id),
            Kind::Enum(declared) => {
                Ok(value.as_str().is_some_and(|symbol| declared.symbols.contains(symbol)))
            }
            // Java takes a default of another shape for an empty collection.
            Kind::Array(id) => {
                all(value.as_array().into_iter().flatten().map(|item| inner(item, *id)))
            }
            Kind::Map(id) => {
                all(value.as_object().into_iter().flatten().map(|(_, entry)| inner(entry, *id)))
            }
            Kind::Record(record) => all(record.fields.iter().map(|(name, field)| {
                let member = value.get(name).or(field.default.as_ref());
                member.map_or(Ok(false), |member| inner(member, field.type_id))
            })),
            Kind::Union(branches) => {
                for &branch in branches.values() {
                    // Java passes over only the primitives and fixed types that do not fit.
                    let is_plain =
                        matches!(self.model[branch].kind, Kind::Primitive(_) | Kind::Fixed(_));
                    let is_usable = inner(value, branch)?;
                    if is_usable || !is_plain {
                        return Ok(is_usable);
                    }
                }
                Ok(false)
            }
        }
    }
}

/// The nearest float, with only the digits that tell it from the next.
fn as_float(number: f64) -> Option<f64> {
    let float = number as f32;
    let shortest = format!("{float:e}");
    // Java gives at least two digits.
    if shortest.contains('.') { shortest } else { format!("{float:.1e}") }.parse().ok()
}

fn all(mut results: impl Iterator<Item = Result<bool, Exhausted>>) -> Result<bool, Exhausted> {
    results.find(|result| *result != Ok(true)).unwrap_or(Ok(true))
}

fn fits_primitive(value: &Value, primitive: Primitive) -> bool {
    match primitive {
        Primitive::Null => value.is_null(),
        Primitive::Boolean => value.is_boolean(),
        Primitive::Int => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
        Primitive::Long => value.is_i64(),
        Primitive::Float | Primitive::Double => {
            value.is_number()
                || big_integer(value).is_some()
                || value.as_str().is_some_and(is_non_finite)
        }
        Primitive::Bytes | Primitive::String => value.is_string(),
    }
}
