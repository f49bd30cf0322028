//! Several nodes on one PostgreSQL behave as one registry.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{
    Edit, ORDER, Server, Store, concurrently, eventually, numbered, order, order_schema,
    schema_body, serve,
};

const ROUNDS: usize = 10;

fn two_nodes() -> Option<[Server; 2]> {
    Store::postgres().map(|store| [serve().on(&store), serve().on(&store)])
}

fn sorted(mut statuses: Vec<u16>) -> Vec<u16> {
    statuses.sort_unstable();
    statuses
}

#[test]
fn four_nodes_started_at_once_migrate_and_seed_once() {
    let Some(store) = Store::postgres() else { return };
    for node in concurrently(4, |_| serve().seeded().on(&store)) {
        node.get("/health/ready").gives(200);
        node.get("/api/v1/event-types").gives(200).has(json!({"total": 42}));
        node.get("/schemas").gives(200).has(json!(vec![json!({"version": 1}); 4]));
    }
}

#[test]
fn an_acknowledged_write_shows_on_the_next_read_from_another_node() {
    let Some([writer, reader]) = two_nodes() else { return };
    for number in 1..=ROUNDS {
        reader.get(&format!("/schemas/ids/{number}")).fails(40403);
        writer.register("by-id", numbered(number)).gives(200);
        reader.get(&format!("/schemas/ids/{number}")).gives(200);

        writer.register("latest", numbered(number)).gives(200);
        reader.get("/subjects/latest/versions/latest").gives(200).has(json!({"version": number}));

        let event_type = format!("type-{number}");
        let event = order().with("/type", event_type.as_str());
        reader.validate(&event).invalid("unknown_type", "/type");
        writer.declare(&event_type, "{}").gives(201);
        reader.validate(&event).valid();
    }
}

#[test]
fn a_node_that_only_says_valid_still_catches_up() {
    let Some([writer, reader]) = two_nodes() else { return };
    writer.declare(ORDER, "{}").gives(201);
    let event = order().without("/data/id");
    reader.validate(&event).valid();
    writer.revise(ORDER, 1, order_schema()).gives(201);
    eventually("the new schema applies", || reader.validate(&event).send().status == 422);
}

#[test]
fn racing_writers_never_share_or_skip_a_number() {
    let Some(nodes) = two_nodes() else { return };
    nodes[0].set_level("s", "NONE");
    let answers = concurrently(40, |i| nodes[i % 2].register("s", json!({"const": i})).gives(200));
    for number in ["id", "version"] {
        let given: BTreeSet<_> = answers.iter().filter_map(|a| a[number].as_u64()).collect();
        assert_eq!(given, (1..=40).collect(), "{number}");
    }
}

#[test]
fn one_schema_registered_from_everywhere_at_once_gets_one_id() {
    let Some(nodes) = two_nodes() else { return };
    concurrently(30, |i| {
        let answer = nodes[i % 2].register(&format!("s-{}", i / 2), numbered(1)).gives(200);
        answer.has(json!({"id": 1, "version": 1}))
    });
    nodes[0].get("/schemas").gives(200).has(json!(vec![json!({"id": 1}); 15]));
}

#[test]
fn of_two_rival_changes_exactly_one_lands() {
    let Some(nodes) = two_nodes() else { return };
    for round in 0..ROUNDS {
        let subject = format!("s-{round}");
        nodes[0].register(&subject, json!({"enum": [1]})).gives(200);
        let rival = |i: usize| nodes[i].register(&subject, json!({"enum": [1, 2 + i]})).send();
        assert_eq!(sorted(concurrently(2, |i| rival(i).status)), [200, 409]);
    }
}

#[test]
fn of_two_types_that_claim_one_alias_exactly_one_gets_it() {
    let Some(nodes) = two_nodes() else { return };
    for round in 0..ROUNDS {
        let claim = json!({"aliases": [format!("alias-{round}")]});
        let rival = |i: usize| nodes[i].declare(&format!("type-{round}-{i}"), &claim).send();
        assert_eq!(sorted(concurrently(2, |i| rival(i).status)), [201, 409]);
    }
}

#[test]
fn a_reference_and_the_delete_of_its_target_never_both_land() {
    let Some(nodes) = two_nodes() else { return };
    for round in 0..ROUNDS {
        let target = format!("target-{round}");
        nodes[0].register(&target, numbered(round)).gives(200);
        let references = json!([{"name": "t.json", "subject": target, "version": 1}]);
        let referrer = schema_body(json!({"$ref": "t.json"})).with("/references", references);
        let rival = |i| match i {
            0 => nodes[0].delete(&format!("/subjects/{target}")),
            _ => nodes[1].post(&format!("/subjects/referrer-{round}/versions"), &referrer),
        };
        assert_eq!(sorted(concurrently(2, |i| rival(i).send().status)), [200, 422]);
    }
}
