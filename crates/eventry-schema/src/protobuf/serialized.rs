//! Writes a linked file as a base64 descriptor.

use base64::{Engine, engine::general_purpose::STANDARD};
use prost::Message;
use prost_reflect::{DynamicMessage, Value};
use prost_types::FileDescriptorProto;

use super::{builtin, descriptor::decode, link::Linked};
use crate::InvalidSchema;

/// The descriptor fields that linking fills in or repairs. They are restored to what was written.
const AS_WRITTEN: [&str; 4] = ["syntax", "name", "json_name", "reserved_range"];

pub fn to_base64(linked: &Linked, written: &FileDescriptorProto) -> Result<String, InvalidSchema> {
    // Unlike the generated type, a dynamic message keeps the bytes of Confluent's options.
    let mut file = decode(&linked.file.encode_to_vec(), builtin::pool())?;
    restore(&mut file, &decode(&written.encode_to_vec(), builtin::pool())?);
    let paths = linked.imports.iter().map(|import| Value::String(import.path.clone()));
    let public = (0..).zip(&linked.imports).filter(|(_, import)| import.public);
    let public = public.map(|(at, _)| Value::I32(at));
    file.clear_field_by_name("source_code_info");
    file.set_field_by_name("name", Value::String("default".to_owned()));
    file.set_field_by_name("dependency", Value::List(paths.collect()));
    file.set_field_by_name("public_dependency", Value::List(public.collect()));
    Ok(STANDARD.encode(file.encode_to_vec()))
}

fn restore(linked: &mut DynamicMessage, written: &DynamicMessage) {
    AS_WRITTEN.iter().for_each(|name| linked.clear_field_by_name(name));
    for (field, value) in written.fields() {
        if AS_WRITTEN.contains(&field.name()) {
            linked.set_field(&field, value.clone());
        } else if let Value::List(written) = value
            && let Value::List(linked) = linked.get_field_mut(&field)
        {
            let written = written.iter().filter_map(Value::as_message);
            for (linked, written) in
                linked.iter_mut().filter_map(Value::as_message_mut).zip(written)
            {
                restore(linked, written);
            }
        }
    }
}
