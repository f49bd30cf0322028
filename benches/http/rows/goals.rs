//! The rows that have a peer.

use super::common::{MANY_SUBJECTS, check, latest, new_schema, register, validate};
use crate::call::{Call, NUMBER};
use crate::contender::Contender::{Floor, Registry, Validator};
use crate::fixtures::{event, titled};
use crate::row::Row;
use crate::support::schema_body;

const BATCH_SIZE: usize = 1000;

pub fn rows() -> [Row; 7] {
    let batch = Row::new("Validate in batches (events)", |_| {
        Call::post("/api/v1/validate/batch", vec![event(); BATCH_SIZE].into())
    });
    let by_id = Row::new("Schema by id", |sample| Call::get(format!("/schemas/ids/{}", sample.id)));
    let look_up = Row::new("Look up, over 500 subjects", |sample| {
        let path = format!("/subjects/{}", sample.each_subject());
        Call::post(path, schema_body(titled(NUMBER))).spread_over(MANY_SUBJECTS)
    });
    let look_up = Row { subjects: MANY_SUBJECTS, ..look_up };
    let check = Row::new("Check compatibility", |sample| check(&sample.subject, new_schema()));
    [
        validate().compared_with(&[Floor, Validator]).of_floor(0.85).times_peer(6.0),
        Row { items: BATCH_SIZE, ..batch }.compared_with(&[Floor, Validator]).times_peer(75.0),
        by_id.compared_with(&[Floor, Registry, Validator]).of_floor(0.85).times_peer(4.5),
        latest().compared_with(&[Floor, Registry]).of_floor(0.9).times_peer(10.0),
        look_up.compared_with(&[Registry]).times_peer(12.0),
        check.compared_with(&[Registry]).times_peer(8.0),
        register().compared_with(&[Floor, Registry]).times_peer(5.0),
    ]
}
