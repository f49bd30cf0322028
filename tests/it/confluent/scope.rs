//! The edges of the API: what clients ask in passing, and what Eventry does not do.

use serde_json::json;

use crate::support::{numbered, servers};

#[test]
fn no_topic_has_an_association() {
    let path = "/associations/resources/-/orders?resourceType=topic&associationType=value";
    for api in servers() {
        api.get(path).gives(200).is(json!([]));
        api.get(&format!("/contexts/.eu{path}")).gives(200).is(json!([]));
    }
}

#[test]
fn the_server_describes_itself() {
    for api in servers() {
        let id = api.get("/v1/metadata/id").gives(200).has(json!({"scope": {"path": []}}));
        id.mentions("schema-registry-cluster");
        assert!(api.get("/v1/metadata/version").gives(200)["version"].is_string());
        api.get("/v1/metadata/deployment").gives(200).is(json!({"attributes": []}));
    }
}

#[test]
fn what_is_out_of_scope_is_refused_and_changes_nothing() {
    let entity = json!({"entityPath": "card", "entityType": "sr_field"});
    let tags = json!([{"schemaEntity": entity, "tags": ["PII"]}]);
    for api in servers() {
        api.register("s", numbered(1)).gives(200);
        for request in [
            api.get("/subjects/s/versions/1?format=logical"),
            api.register("s", numbered(2)).query("format=logical"),
            api.post("/subjects/s/versions/1/tags", json!({"tagsToAdd": tags})),
            api.put_mode(":.__GLOBAL:", "FORWARD"),
            api.post("/associations", "{}"),
            api.get("/dek-registry/v1/keks"),
            api.get("/exporters"),
        ] {
            let asked = request.to_string();
            let answer = request.send();
            let refused = (400..500).contains(&answer.status) && answer["error_code"].is_u64();
            assert!(refused, "{asked}\n\n{} {}", answer.status, answer.text);
        }
        api.versions("s").gives(200).is(json!([1]));
        api.get("/mode?defaultToGlobal=true").gives(200).is(json!({"mode": "READWRITE"}));
    }
}
