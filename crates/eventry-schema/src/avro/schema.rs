use super::{
    binary, json,
    model::{Kind, Model},
    parse, print, resolution, strict,
};
use crate::{
    Direction, Encoding, FieldTable, Finding, InvalidSchema, Payload, Source, Violation,
    fields::build_table,
};

/// An Avro schema with its references resolved.
pub struct AvroSchema {
    pub(super) model: Model,
}

/// The text to store, as Avro's Java library prints it.
pub fn render(submitted: &Source, normalize: bool) -> Result<String, InvalidSchema> {
    print::stored(&parse::model(submitted)?, normalize)
}

/// Why the reader that `direction` picks cannot read what the other schema writes.
pub fn breaking_changes(new: &AvroSchema, old: &AvroSchema, direction: Direction) -> Vec<Finding> {
    resolution::breaking_changes(&new.model, &old.model, direction)
}

impl AvroSchema {
    /// Parses leniently. Namespaces and field defaults are left to [`Self::strict_faults`].
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        Ok(Self { model: parse::model(source)? })
    }

    pub fn weight(&self) -> usize {
        self.model.weight()
    }

    pub fn fields(&self) -> FieldTable {
        build_table(&&self.model, &(self.model.root, None))
    }

    pub fn field_names(&self) -> Vec<String> {
        match &self.model[self.model.root].kind {
            Kind::Record(record) => record.fields.keys().cloned().collect(),
            _ => Vec::new(),
        }
    }

    pub fn violations(&self, payload: Payload<'_>, limit: usize) -> Vec<Violation> {
        match payload.encoding {
            _ if limit == 0 => Vec::new(),
            Encoding::Json(value) => json::violations(&self.model, value, payload.strict, limit),
            Encoding::Binary(bytes) | Encoding::Framed(bytes) => {
                Vec::from_iter(binary::violation(&self.model, bytes))
            }
        }
    }

    pub fn strict_faults(&self) -> Vec<InvalidSchema> {
        strict::faults(&self.model)
    }

    /// The text with each referenced type defined where it is first used.
    pub fn resolved(&self) -> Result<String, InvalidSchema> {
        print::resolved(&self.model)
    }

    /// Whether two schemas differ at most in where types are defined and in the order of
    /// attributes.
    #[cfg(test)]
    pub(super) fn is_equivalent(&self, other: &Self) -> bool {
        print::digest(&self.model) == print::digest(&other.model)
    }
}
