//! Each format, at two sizes.

use super::Row;
use crate::call::{Call, UNIQUE};
use crate::specimen::Specimen;

pub fn rows() -> impl Iterator<Item = Row> {
    let rows = [
        Row::new("Look up", |it| {
            Call::post(format!("/subjects/{}", it.subject), it.specimen().body())
        }),
        Row::new("Check", |it| {
            let path = format!("/compatibility/subjects/{}/versions/latest", it.subject);
            Call::post(path, it.specimen().body_with_a_new_field())
        }),
        Row::new("Register", |it| {
            let path = format!("/subjects/bench-{UNIQUE}/versions");
            Call::post(path, it.specimen().body_with_a_new_field())
        }),
        Row::new("Validate", |it| {
            Call::post(format!("/api/v1/schemas/{}/validate", it.id), it.specimen().payload())
        }),
    ];
    Specimen::all().flat_map(move |specimen| {
        let connections = if specimen.is_large() { 4 } else { 16 };
        rows.map(|row| Row { specimen: Some(specimen), connections, ..row })
    })
}
