//! What a new schema must meet, though a stored or imported one need not.

use serde_json::Value;

use super::{
    literal::is_non_finite,
    model::{Field, Kind, Model, Primitive, TypeId},
    name::{Name, check_identifier},
};
use crate::schema::{
    InvalidSchema,
    budget::{Budget, Exhausted},
    wording::brief,
};

/// Defaults of nested unions can take exponential work.
const BASE_STEPS: usize = 1_000_000;

pub fn check(model: &Model) -> Result<(), InvalidSchema> {
    let defaults = Defaults { model, budget: Budget::new(BASE_STEPS + model.text_bytes) };
    for defined in &model.types {
        let Some(named) = defined.named.as_ref().filter(|named| !named.imported) else { continue };
        let namespace = named.name.namespace();
        if !namespace.is_empty() {
            namespace.split('.').try_for_each(|part| check_identifier("namespace part", part))?;
        }
        if let Kind::Record(record) = &defined.kind {
            for (name, field) in &record.fields {
                defaults.check(&named.name, name, field)?;
            }
        }
    }
    Ok(())
}

struct Defaults<'a> {
    model: &'a Model,
    budget: Budget,
}

impl Defaults<'_> {
    fn check(&self, record: &Name, name: &str, field: &Field) -> Result<(), InvalidSchema> {
        let Some(default) = &field.default else { return Ok(()) };
        let fault = match self.fits(default, field.type_id) {
            Ok(true) => return Ok(()),
            Ok(false) => format!("does not fit its type, {}", self.model[field.type_id]),
            Err(Exhausted) => "takes too much work to check".to_owned(),
        };
        let [default, name, record] = [brief(default), brief(name), brief(record)];
        Err(InvalidSchema(format!(
            "the default {default} of the field `{name}` in `{record}` {fault}"
        )))
    }

    /// As loose as Java: any string does for an enum or a fixed, and any branch for a union.
    fn fits(&self, value: &Value, id: TypeId) -> Result<bool, Exhausted> {
        self.budget.spend(1)?;
        match (&self.model[id].kind, value) {
            (Kind::Primitive(primitive), _) => Ok(fits_primitive(value, *primitive)),
            (Kind::Enum(_) | Kind::Fixed(_), _) => Ok(value.is_string()),
            (Kind::Array(id), Value::Array(items)) => self.all(items.iter().map(|it| (it, *id))),
            (Kind::Map(id), Value::Object(map)) => self.all(map.values().map(|it| (it, *id))),
            (Kind::Record(record), Value::Object(members)) => {
                self.budget.spend(members.len())?;
                let declared = members
                    .iter()
                    .filter_map(|(name, value)| Some((value, record.fields.get(name)?.type_id)));
                Ok(record.required.iter().all(|name| members.contains_key(name))
                    && self.all(declared)?)
            }
            (Kind::Union(branches), _) => {
                let mut verdicts = branches.values().map(|branch| self.fits(value, *branch));
                verdicts.find(|verdict| *verdict != Ok(false)).unwrap_or(Ok(false))
            }
            _ => Ok(false),
        }
    }

    fn all<'v>(&self, pairs: impl Iterator<Item = (&'v Value, TypeId)>) -> Result<bool, Exhausted> {
        let mut verdicts = pairs.map(|(value, id)| self.fits(value, id));
        verdicts.find(|verdict| *verdict != Ok(true)).unwrap_or(Ok(true))
    }
}

fn fits_primitive(value: &Value, primitive: Primitive) -> bool {
    match primitive {
        Primitive::Null => value.is_null(),
        Primitive::Boolean => value.is_boolean(),
        Primitive::Int => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
        Primitive::Long => value.is_i64(),
        Primitive::Float | Primitive::Double => {
            value.is_number() || value.as_str().is_some_and(is_non_finite)
        }
        Primitive::Bytes | Primitive::String => value.is_string(),
    }
}
