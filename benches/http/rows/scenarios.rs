//! Other inputs, other routes, other sizes and other deployments.

use serde_json::{Value, json};

use super::common::{check, latest, new_schema, register, register_in_new_subject, validate};
use crate::call::{Call, NUMBER, UNIQUE};
use crate::contender::Contender::Floor;
use crate::deployment::Deployment;
use crate::fixtures::{
    EVENT_TYPE, LONG_SUBJECT, LONG_TYPE, PayloadShape, SEED_TYPES, event, schema, titled,
};
use crate::row::Row;
use crate::sample::Sample;
use crate::support::{Edit, schema_body};

const MANY_VERSIONS: usize = 100_000;

pub fn rows() -> Vec<Row> {
    let usual_work = || [validate(), latest(), register()].map(|row| row.compared_with(&[Floor]));
    let deployments = [
        (Deployment::VariedSchemas, [events(), comparisons(), long_histories()].concat()),
        (Deployment::WithKey, vec![validate().compared_with(&[Floor]).of_floor(0.9)]),
        (Deployment::WithWebhooks, vec![register().compared_with(&[Floor]).of_floor(0.5)]),
        (Deployment::Types(SEED_TYPES), catalog_reads()),
        (Deployment::Types(5000), [vec![mixed_types()], catalog_reads()].concat()),
        (Deployment::Versions(MANY_VERSIONS), large_registry()),
        (Deployment::Sqlite, usual_work().into()),
        (Deployment::ThreeNodes, usual_work().into()),
        (Deployment::RemoteDatabase, usual_work().into()),
    ];
    let rows = deployments
        .map(|(deployment, rows)| rows.into_iter().map(move |row| Row { deployment, ..row }));
    rows.into_iter().flatten().collect()
}

fn validation(query: &str, event: Value) -> Call {
    Call::post(format!("/api/v1/validate{query}"), event)
}

fn events() -> Vec<Row> {
    let large = |_: &_| {
        let item = event()["data"]["items"][0].take();
        let count = (1 << 20) / item.to_string().len();
        validation("", event().with("/data/items", vec![item; count]))
    };
    let mostly_latest = |sample: &Sample| {
        (latest().call)(sample).with_one_in_twenty(register_in_new_subject(new_schema()))
    };
    vec![
        Row::new("Validate an invalid event", |_| {
            validation("", event().with("/data/items/0/quantity", 0)).expecting(422)
        }),
        Row::new("Validate an unknown type", |_| {
            validation("", event().with("/type", "com.acmeretail.order.plaecd")).expecting(422)
        }),
        Row::new("Validate with `strict`", |_| validation("?strict=true", event())),
        Row::new("Validate with `normalize`", |_| validation("?normalize=true", event())),
        Row::new("Validate 100 bytes", |_| validation("", PayloadShape::Tiny.event())),
        Row::new("Validate 1 MB", large).connections(4),
        Row::new("Validate 40 patterns", |_| validation("", PayloadShape::Patterns.event())),
        Row::new("Validate a `oneOf` of 200", |_| validation("", PayloadShape::Union.event())),
        Row::new("Validate 200 references", |_| validation("", PayloadShape::References.event())),
        Row { name: "Latest, while 5% register", call: mostly_latest, ..latest() },
    ]
}

fn comparisons() -> Vec<Row> {
    vec![
        Row::new("Check a change that takes a search", |_| {
            let wider = new_schema().with("/properties/currency/pattern", "^[A-Z]{3,4}$");
            let pair = json!({"old": schema(), "new": wider, "level": "EVENT"});
            Call::post("/api/v1/compatibility", pair)
        }),
        Row::new("Check a break, with its example", |sample| {
            let quantity = "/properties/items/items/properties/quantity/minimum";
            check(&sample.subject, new_schema().with(quantity, 2))
        }),
    ]
}

fn long_histories() -> Vec<Row> {
    let rows = [
        Row::new("1,000 versions: list", |_| {
            Call::get(format!("/subjects/{LONG_SUBJECT}/versions"))
        }),
        Row::new("1,000 versions: look up", |_| {
            Call::post(format!("/subjects/{LONG_SUBJECT}"), schema_body(titled(0)))
        }),
        Row::new("1,000 versions: check", |_| check(LONG_SUBJECT, new_schema())),
        Row::new("1,000 revisions: check", |_| check(LONG_TYPE, new_schema())),
        Row::new("1,000 revisions: history page", |_| {
            Call::get(format!("/ui/event-types/{LONG_TYPE}/history"))
        }),
        Row::new("1,000 versions: register", |_| {
            Call::post(format!("/subjects/{LONG_SUBJECT}/versions"), schema_body(titled(UNIQUE)))
        }),
    ];
    rows.map(|row| row.connections(4)).into()
}

fn mixed_types() -> Row {
    Row::new("Validate 1,000 types mixed", |_| {
        validation("", event().with("/type", format!("bench.t{NUMBER}"))).spread_over(1000)
    })
}

fn catalog_reads() -> Vec<Row> {
    let rows = [
        Row::new("Page, the index", |_| Call::get("/ui")),
        Row::new("Page, a search by field", |_| Call::get("/ui?q=postalCode")),
        Row::new("Page of a type", |_| Call::get(format!("/ui/event-types/{EVENT_TYPE}"))),
        Row::new("Page, the map", |_| Call::get("/ui/map")),
        Row::new("Search the types", |_| Call::get("/api/v1/event-types?q=order")),
        Row::new("AsyncAPI", |_| Call::get("/api/v1/asyncapi")),
        Row::new("RabbitMQ's definitions", |_| Call::get("/api/v1/rabbitmq-definitions")),
    ];
    rows.map(|row| row.connections(4)).into()
}

fn large_registry() -> Vec<Row> {
    let reads = [
        Row::new("List all subjects", |_| Call::get("/subjects")),
        Row::new("List subjects by prefix", |_| Call::get("/subjects?subjectPrefix=s999")),
        Row::new("List schemas", |_| Call::get("/schemas?offset=50000&limit=100")),
        Row::new("Read the audit trail", |_| Call::get("/api/v1/changes?after=50000")),
        Row::new("Page, a search of subjects", |_| Call::get("/ui/subjects?q=postalCode")),
        // These go through far more schemas than the caches hold.
        Row::new("Look up on a cold cache", |_| {
            let body = schema_body(titled(format!("s{NUMBER}")));
            Call::post(format!("/subjects/s{NUMBER}"), body).spread_over(MANY_VERSIONS)
        }),
        Row::new("Validate on a cold cache", |_| {
            let path = format!("/api/v1/subjects/s{NUMBER}/versions/1/validate");
            Call::post(path, event()["data"].take()).spread_over(MANY_VERSIONS)
        }),
    ];
    let [validate, register] =
        [validate(), register()].map(|row| row.compared_with(&[Floor]).of_floor(0.75));
    [&[validate][..], &reads.map(|row| row.connections(4)), &[register]].concat()
}
