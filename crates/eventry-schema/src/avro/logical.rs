//! Logical types: which of them Avro heeds, and what their numbers count.

use serde_json::Value;

use super::model::{Kind, Model, Primitive, Type};

/// The attributes of a logical type, which a normalized text has before the others. There are none
/// if the logical type is unknown or misplaced.
pub fn leading_keys(annotated: &Type) -> &'static [&'static str] {
    use Primitive::{Bytes, Int, Long, String};

    let Some(name) = annotated.attributes.get("logicalType").and_then(Value::as_str) else {
        return &[];
    };
    match (name, &annotated.kind) {
        ("decimal", Kind::Primitive(Bytes)) => decimal_keys(annotated, i32::MAX as u64),
        ("decimal", Kind::Fixed(size)) => decimal_keys(annotated, digits_in(*size)),
        ("big-decimal", Kind::Primitive(Bytes))
        | ("uuid", Kind::Primitive(String) | Kind::Fixed(16))
        | ("duration", Kind::Fixed(12))
        | ("date" | "time-millis", Kind::Primitive(Int))
        | ("time-micros", Kind::Primitive(Long)) => &["logicalType"],
        (name, Kind::Primitive(Long)) if is_timestamp(name) => &["logicalType"],
        _ => &[],
    }
}

/// Whether the type has one of the two logical types that Confluent adds. Those are printed first
/// even without normalizing.
pub fn has_confluent_logical_type(model: &Model, annotated: &Type) -> bool {
    match (annotated.attributes.get("logicalType").and_then(Value::as_str), &annotated.kind) {
        (Some("map"), Kind::Array(entry)) => {
            matches!(&model[*entry].kind, Kind::Record(entry) if entry.fields.keys().eq(["key", "value"]))
        }
        (Some("variant"), Kind::Record(record)) => {
            let is_bytes = |name: &str| {
                let kind = record.fields.get(name).map(|field| &model[field.type_id].kind);
                matches!(kind, Some(Kind::Primitive(Primitive::Bytes)))
            };
            record.fields.len() == 2 && is_bytes("metadata") && is_bytes("value")
        }
        _ => false,
    }
}

/// The unit of a logical type's number, in words. Resolution does not convert between units.
pub fn unit(annotated: &Type) -> Option<String> {
    let name = annotated.attributes[*leading_keys(annotated).first()?].as_str()?;
    let scale = annotated.attributes.get("scale").and_then(Value::as_u64).unwrap_or(0);
    Some(match name.rsplit('-').next()? {
        _ if name == "decimal" => format!("a decimal of scale {scale}"),
        "date" => "days".to_owned(),
        unit @ ("millis" | "micros" | "nanos") => format!("{unit}econds"),
        _ => return None,
    })
}

fn is_timestamp(name: &str) -> bool {
    let name = name.strip_prefix("local-").unwrap_or(name);
    matches!(name, "timestamp-millis" | "timestamp-micros" | "timestamp-nanos")
}

fn decimal_keys(decimal: &Type, max_precision: u64) -> &'static [&'static str] {
    let precision = decimal.attributes.get("precision").and_then(Value::as_u64);
    let precision = precision.filter(|precision| (1..=max_precision).contains(precision));
    match (precision, decimal.attributes.get("scale").map_or(Some(0), Value::as_u64)) {
        (Some(_), Some(0)) => &["logicalType", "precision"],
        (Some(precision), Some(scale)) if scale <= precision => {
            &["logicalType", "precision", "scale"]
        }
        _ => &[],
    }
}

/// How many decimal digits always fit in a signed integer of this size.
fn digits_in(bytes: usize) -> u64 {
    ((8.0 * bytes as f64 - 1.0) * std::f64::consts::LOG10_2) as u64
}
