//! What a new schema must meet, though a stored or imported one need not.

use super::{
    defaults::Defaults,
    json_writer::spelling,
    model::{Field, Kind, Model},
    name::{Name, check_identifier},
};
use crate::{InvalidSchema, budget::Exhausted, wording::brief};

pub fn faults(model: &Model) -> Vec<InvalidSchema> {
    let defaults = Defaults { model, budget: &Defaults::budget(model) };
    let mut faults = Vec::new();
    for defined in &model.types {
        let Some(named) = defined.named.as_ref().filter(|named| !named.imported) else { continue };
        faults.extend(namespace_fault(named.name.namespace()));
        if let Kind::Record(record) = &defined.kind {
            for (name, field) in &record.fields {
                faults.extend(default_fault(&defaults, &named.name, name, field));
            }
        }
    }
    faults
}

fn namespace_fault(namespace: &str) -> Option<InvalidSchema> {
    let mut parts = namespace.split('.').filter(|_| !namespace.is_empty());
    let fault = parts.find_map(|part| check_identifier("part", part).err())?;
    Some(InvalidSchema(format!("in the namespace `{}`, {fault}", brief(namespace))))
}

fn default_fault(
    defaults: &Defaults,
    record: &Name,
    name: &str,
    field: &Field,
) -> Option<InvalidSchema> {
    let default = field.default.as_ref()?;
    let fault = match defaults.fits(default, field.type_id) {
        Ok(true) => return None,
        Ok(false) => format!("does not fit its type, {}", defaults.model[field.type_id]),
        Err(Exhausted) => "takes too much work to check".to_owned(),
    };
    let [default, name, record] = [brief(spelling(default)), brief(name), brief(record)];
    Some(InvalidSchema(format!(
        "the default {default} of the field `{name}` in `{record}` {fault}"
    )))
}
