//! What a new schema must meet, though a stored or imported one need not.

use super::{
    defaults::Defaults,
    model::{Field, Kind, Model},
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
    let defaults = Defaults { model, budget: &Budget::new(BASE_STEPS + model.text_bytes) };
    for defined in &model.types {
        let Some(named) = defined.named.as_ref().filter(|named| !named.imported) else { continue };
        let namespace = named.name.namespace();
        if !namespace.is_empty() {
            namespace.split('.').try_for_each(|part| check_identifier("namespace part", part))?;
        }
        if let Kind::Record(record) = &defined.kind {
            for (name, field) in &record.fields {
                check_default(&defaults, &named.name, name, field)?;
            }
        }
    }
    Ok(())
}

fn check_default(
    defaults: &Defaults,
    record: &Name,
    name: &str,
    field: &Field,
) -> Result<(), InvalidSchema> {
    let Some(default) = &field.default else { return Ok(()) };
    let fault = match defaults.fits(default, field.type_id) {
        Ok(true) => return Ok(()),
        Ok(false) => format!("does not fit its type, {}", defaults.model[field.type_id]),
        Err(Exhausted) => "takes too much work to check".to_owned(),
    };
    let [default, name, record] = [brief(default), brief(name), brief(record)];
    Err(InvalidSchema(format!("the default {default} of the field `{name}` in `{record}` {fault}")))
}
