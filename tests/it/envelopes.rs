//! `/api/v1/envelopes`: a team's own envelope is data.

use serde_json::{Value, json};

use crate::support::{Edit, ORDER, order, servers};

const HOUSE: &str = "/api/v1/envelopes/house";

fn house() -> Value {
    json!({
        "schema": {
            "type": "object",
            "required": ["type", "tenant_id"],
            "properties": {"tenant_id": {"type": "string"}, "v": {"type": "integer"}},
        },
        "pointers": {"type": "/type", "payload": "/body", "version": "/v"},
        "typePattern": "^shop\\.",
        "defaults": {
            "/id": {"generate": "uuid"},
            "/at": {"generate": "now"},
            "/org": {"copy": "/tenant_id"},
            "/v": {"value": 1},
        },
    })
}

fn house_event() -> Value {
    json!({"type": ORDER, "tenant_id": "t-1", "body": {"id": "o-1"}})
}

#[test]
fn an_envelope_is_stored_listed_and_put_back() {
    for api in servers() {
        api.get(HOUSE).problem(404);
        api.put(HOUSE, house()).gives(201);
        let read = api.get(HOUSE).gives(200).has(house());
        api.put(HOUSE, read.json).gives(200);
        let list = api.get("/api/v1/envelopes").gives(200);
        assert_eq!(list.each("items", "name"), ["cloudevents", "house"]);
    }
}

#[test]
fn cloudevents_is_built_in_and_cannot_be_changed() {
    let path = "/api/v1/envelopes/cloudevents";
    for api in servers() {
        let before = api.get(path).gives(200);
        let before = before.has(json!({"pointers": {"type": "/type", "payload": "/data"}}));
        api.put(path, house()).query("force=true").problem(409);
        api.get(path).gives(200).is(before.json);
    }
}

#[test]
fn a_bad_envelope_is_refused() {
    for api in servers() {
        for envelope in [
            house().with("/shema", json!({})),
            house().with("/schema/type", "text"),
            house().with("/pointers/payload", "body"),
            house().with("/typePattern", "("),
            house().with("/defaults", json!({"/id": {"generate": "luck"}})),
            json!({"extends": "unheard-of"}),
        ] {
            api.put(HOUSE, envelope).problem(422);
        }
        api.get(HOUSE).problem(404);
    }
}

#[test]
fn the_type_pattern_holds_for_names_but_not_for_aliases() {
    for api in servers() {
        api.put(HOUSE, house()).gives(201);
        api.declare("depot.opened", json!({"envelope": "house"})).problem(422);
        api.set_up_order(json!({"envelope": "house", "aliases": ["OrderPlaced"]}));
        api.validate(house_event().with("/type", "OrderPlaced")).valid();
    }
}

#[test]
fn the_pointers_find_the_payload_and_the_version() {
    let event = house_event();
    for api in servers() {
        api.put(HOUSE, house()).gives(201);
        api.set_up_order(json!({"envelope": "house"}));
        api.validate(&event).valid().has(json!({"version": 1}));
        api.validate(event.without("/tenant_id")).invalid("envelope", "/tenant_id");
        api.validate(event.with("/body/id", 7)).invalid("payload", "/body/id");
        api.validate(event.with("/v", 2)).invalid("unsupported_version", "/v");

        api.revise(ORDER, 2, json!({"type": "array"})).gives(201);
        let both = json!({"envelope": "house", "versions": {"min": 1, "max": 2}});
        api.declare(ORDER, both).gives(200);
        api.validate(event.with("/v", 2).with("/body", json!([]))).valid();
        api.validate(event.with("/v", 1)).valid();
        // A suffix gives the version only where no pointer does.
        api.validate(event.with("/type", format!("{ORDER}.v2"))).invalid("unknown_type", "/type");
    }
}

#[test]
fn widening_an_envelope_that_is_in_use_passes_with_a_warning() {
    let closed = house()
        .with("/schema/properties/type", json!({}))
        .with("/schema/additionalProperties", false);
    let wider = closed.with("/schema/properties/trace", json!({"type": "string"}));
    for api in servers() {
        api.put(HOUSE, &closed).gives(201);
        api.set_up_order(json!({"envelope": "house"}));
        api.put(HOUSE, closed.with("/description", "Ours.")).gives(200).warns(&[]);
        api.put(HOUSE, &wider).gives(200).warns(&["widened"]).mentions("`/trace`");
    }
}

#[test]
fn a_type_kept_elsewhere_is_found_by_naming_the_envelope() {
    let nested = json!({"schema": {}, "pointers": {"type": "/meta/kind", "payload": "/body"}});
    let event = json!({"meta": {"kind": ORDER}, "body": {"id": "o-1"}});
    for api in servers() {
        api.put(HOUSE, &nested).gives(201);
        api.set_up_order(json!({"envelope": "house"}));
        api.validate(&event).query("envelope=house").valid();
        api.validate(&event).gives(422);
    }
}

#[test]
fn normalizing_fills_in_only_what_is_missing() {
    for api in servers() {
        api.put(HOUSE, house()).gives(201);
        api.set_up_order(json!({"envelope": "house"}));
        let filled = api.validate(house_event()).query("normalize=true").valid();
        let filled = filled.has(json!({"event": house_event().with("/org", "t-1").with("/v", 1)}));
        let text = |key: &str| filled["event"][key].as_str().unwrap();
        assert!(text("id").parse::<uuid::Uuid>().is_ok());
        assert!(text("at").parse::<jiff::Timestamp>().is_ok());

        let complete = filled["event"].with("/org", "another");
        assert_eq!(api.validate(&complete).query("normalize=true").valid()["event"], complete);
    }
}

#[test]
fn an_extension_adds_to_the_cloudevents_rules() {
    let timed = order().with("/time", "2026-01-05T08:09:10Z");
    let extension = json!({"extends": "cloudevents", "schema": {"required": ["time"]}});
    for api in servers() {
        api.put(HOUSE, &extension).gives(201);
        api.set_up_order(json!({"envelope": "house"}));
        api.validate(&timed).valid();
        api.validate(order()).invalid("envelope", "/time");
        api.validate(timed.without("/source")).invalid("envelope", "/source");
        api.validate(timed.without("/data/id")).invalid("payload", "/data/id");
    }
}

#[test]
fn an_envelope_in_use_loosens_freely_but_tightens_only_by_force() {
    // Under STRICT even a new optional field tightens: events may use that name already.
    let tighter = house().with("/schema/properties/region", json!({"type": "string"}));
    let moved = house().with("/pointers/payload", "/content");
    for api in servers() {
        api.put(HOUSE, house()).gives(201);
        api.put(HOUSE, &tighter).gives(200);
        api.set_up_order(json!({"envelope": "house", "consumers": ["Depot"]}));
        api.put(HOUSE, house()).gives(200);

        api.put(HOUSE, &tighter).problem(409).has(json!({"consumers": ["Depot"]}));
        api.put(HOUSE, &moved).problem(409);
        api.validate(house_event().with("/region", 7)).valid();
        api.put(HOUSE, &tighter).query("force=true").gives(200);
        api.validate(house_event().with("/region", 7)).invalid("envelope", "/region");
    }
}
