//! Each format, at two sizes.

use crate::call::{Call, UNIQUE};
use crate::generated::GeneratedSchema;
use crate::row::Row;

pub fn rows() -> impl Iterator<Item = Row> {
    let rows = [
        Row::new("Look up", |sample| {
            Call::post(format!("/subjects/{}", sample.subject), sample.generated().body())
        }),
        Row::new("Check", |sample| {
            let path = format!("/compatibility/subjects/{}/versions/latest", sample.subject);
            Call::post(path, sample.generated().body_with_a_new_field())
        }),
        Row::new("Register", |sample| {
            let path = format!("/subjects/bench-{UNIQUE}/versions");
            Call::post(path, sample.generated().body_with_a_new_field())
        }),
        Row::new("Validate", |sample| {
            Call::post(
                format!("/api/v1/schemas/{}/validate", sample.id),
                sample.generated().payload(),
            )
        }),
    ];
    GeneratedSchema::all().flat_map(move |generated| {
        let connections = if generated.is_large() { 4 } else { 16 };
        rows.map(|row| Row { generated: Some(generated), connections, ..row })
    })
}
