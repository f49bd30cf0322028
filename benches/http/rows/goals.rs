//! The rows that have a peer.

use super::{Row, check, latest, new_schema, register, validate};
use crate::call::Call;
use crate::stock::{event, schema};
use crate::support::schema_body;
use crate::target::Role::{Floor, Registry, Validator};

const BATCH_SIZE: usize = 1000;

pub fn rows() -> [Row; 7] {
    let batch = Row::new("Validate in batches (events)", |_| {
        Call::post("/api/v1/validate/batch", vec![event(); BATCH_SIZE].into())
    });
    let by_id = Row::new("Schema by id", |it| Call::get(format!("/schemas/ids/{}", it.id)));
    let look_up = Row::new("Look a schema up", |it| {
        Call::post(format!("/subjects/{}", it.subject), schema_body(schema()))
    });
    let check = Row::new("Check compatibility", |it| check(&it.subject, new_schema()));
    [
        validate().beside(&[Floor, Validator]).of_floor(0.85).times_peer(6.0),
        Row { items: BATCH_SIZE, ..batch }.beside(&[Floor, Validator]).times_peer(50.0),
        by_id.beside(&[Floor, Registry, Validator]).of_floor(0.8).times_peer(5.0),
        latest().beside(&[Floor, Registry]).times_peer(15.0),
        look_up.beside(&[Registry]).times_peer(20.0),
        check.beside(&[Registry]).times_peer(3.0),
        register().beside(&[Floor, Registry]).times_peer(4.0),
    ]
}
