use super::{Format, InvalidSchema, Source, avro, json, protobuf};

/// The text that the registry stores for what was submitted. It is part of a schema's identity.
pub fn render(submitted: &Source, normalize: bool) -> Result<String, InvalidSchema> {
    submitted.check_depth()?;
    match submitted.format() {
        Format::Avro => avro::render(submitted, normalize),
        Format::Json => json::render(submitted.text(), normalize),
        Format::Protobuf => protobuf::render(submitted, normalize),
        Format::Unknown(name) => Err(Format::unknown(name)),
    }
}
