//! No parameter, field or setting is taken and then ignored.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use ureq::http::Method;

use crate::support::{
    Client, Edit, ORDER, Server, Store, avro_body, numbered, order_schema, serve, servers,
};

fn server() -> Server {
    serve().on(&Store::each().next().unwrap())
}

/// A native route, as the OpenAPI document describes it.
struct Route {
    method: Method,
    /// With the examples for its parameters.
    path: String,
    parameters: Vec<Value>,
    body: Option<Value>,
}

impl Route {
    fn all(api: &Client) -> Vec<Self> {
        let document = api.get("/openapi.json").gives(200).json;
        let mut routes = Vec::new();
        let paths = document["paths"].as_object().unwrap().iter();
        for (path, methods) in paths.filter(|(path, _)| path.starts_with("/api/")) {
            for (method, operation) in methods.as_object().unwrap() {
                let all = operation["parameters"].as_array().cloned().unwrap_or_default();
                let (parameters, in_path): (Vec<_>, Vec<_>) =
                    all.into_iter().partition(|parameter| parameter["in"] == "query");
                let path = in_path.iter().fold(path.clone(), |path, parameter| {
                    let example = parameter["example"].to_string();
                    path.replace(&format!("{{{}}}", name(parameter)), example.trim_matches('"'))
                });
                let body = operation.pointer("/requestBody/content/application~1json").cloned();
                let method = method.to_uppercase().parse().unwrap();
                routes.push(Self { method, path, parameters, body });
            }
        }
        assert!(routes.len() > 30);
        routes
    }
}

fn name(parameter: &Value) -> &str {
    parameter["name"].as_str().unwrap()
}

#[test]
fn every_route_refuses_a_parameter_that_it_would_not_act_on() {
    let api = server();
    let routes = Route::all(&api);
    let mut names: BTreeSet<_> =
        routes.iter().flat_map(|route| &route.parameters).map(name).collect();
    names.extend(["bogus", "dryrun", "Limit"]);
    for Route { method, path, parameters, .. } in &routes {
        let refuses = |query: &str, cause: &str| {
            let answer = api.request(method.clone(), path).query(query).problem(400);
            answer.has(json!({"code": "invalid_parameter"})).mentions(cause);
        };
        for other in names.iter().filter(|other| !parameters.iter().any(|own| name(own) == **other))
        {
            refuses(&format!("{other}=1"), &format!("Unknown query parameter `{other}`"));
        }
        for parameter in parameters {
            let name = name(parameter);
            refuses(&format!("{name}=1&{name}=1"), "twice");
            // So the handler does read what the document says that it takes.
            if !parameter["schema"]["type"].to_string().contains("string") {
                refuses(&format!("{name}=nonsense"), name);
            }
        }
    }
}

#[test]
fn every_route_refuses_a_body_or_a_field_that_it_would_not_act_on() {
    let api = server();
    for Route { method, path, body, .. } in Route::all(&api) {
        let send = |body: &str| api.request(method.clone(), &path).body(body);
        match body {
            None => drop(send(r#"{"force": true}"#).problem(400).mentions("takes no body")),
            // The other bodies are events and schemas, whose fields are the caller's own.
            Some(body) if body["schema"]["$ref"].is_string() => {
                let name = if path.ends_with("/keys") { r#", "name": "k""# } else { "" };
                send(&format!(r#"{{"bogus": 1{name}}}"#)).problem(422).mentions("bogus");
            }
            Some(_) => {}
        }
    }
    api.post("/api/v1/subscriptions/absent/replay", "{}").problem(404);
}

#[test]
fn a_field_that_is_given_twice_is_refused() {
    let api = server();
    let twice = r#"{"routing": {"exchange": "a", "exchange": "b"}}"#;
    let bundle = format!(r#"{{"eventTypes": [{{"name": "t", "definition": {twice}}}]}}"#);
    api.declare("t", twice).problem(422).mentions("`exchange` is given twice");
    api.post("/api/v1/apply", bundle).problem(422).mentions("`exchange` is given twice");
    let key = r#"{"name": "k", "role": "reader", "role": "admin"}"#;
    api.post("/api/v1/keys", key).problem(422).mentions("`role` is given twice");
}

#[test]
fn a_definition_cannot_have_another_name_than_its_own() {
    let api = server();
    let renamed = json!({"name": "new"});
    api.declare("old", &renamed).problem(422).mentions("rename");
    api.put("/api/v1/envelopes/old", &renamed).problem(422).mentions("rename");
    api.subscribe("old", &renamed).problem(422).mentions("rename");
    let bundle = json!({"eventTypes": [{"name": "old", "definition": renamed}]});
    api.post("/api/v1/apply", bundle).problem(422).mentions("rename");
    api.declare("new", &renamed).gives(201);
}

#[test]
fn the_schema_of_a_version_is_that_versions_newest() {
    for api in servers() {
        api.set_up_order(json!({}));
        let second = order_schema().with("/properties/gift", json!({"type": "boolean"}));
        api.revise(ORDER, 1, second).gives(201);
        api.revise(ORDER, 2, numbered(1)).gives(201);
        api.declare(ORDER, json!({"versions": {"min": 1, "max": 2}})).gives(200);
        let find = |query| api.get(&format!("/api/v1/event-types/{ORDER}/schema")).query(query);
        for (query, revision) in
            [("", "2.0.0"), ("version=1", "1.1.0"), ("version=1&revision=~1.0", "1.0.0")]
        {
            find(query).gives(200).has(json!({"revision": revision}));
        }
        find("version=3").problem(404).mentions("version 3");
        find("version=1&revision=2").problem(404).mentions("version 1");
        find("version=0").problem(400);
    }
}

#[test]
fn options_that_mean_nothing_for_the_schema_are_refused() {
    let api = server();
    api.register_body("s", avro_body(json!("string"))).gives(200);
    let validate = |query| api.post("/api/v1/schemas/1/validate", json!("text")).query(query);
    validate("subject=s").valid();
    validate("subject=other").problem(404);
    validate("message=Note").problem(400).mentions("Protobuf");

    let strictly = json!({"old": {}, "new": {}, "policy": "STRICT"});
    for body in [strictly.with("/level", "EVENT"), strictly.with("/schemaType", "AVRO")] {
        api.post("/api/v1/compatibility", body).problem(422).mentions("STRICT");
    }
}

#[test]
fn a_config_that_would_have_no_effect_is_refused() {
    let api = server();
    api.set_up_order(json!({}));
    for path in ["/config", "/config/:.eu:"] {
        api.put(path, json!({"alias": "s"})).fails(42205).mentions("alias");
    }
    let grouped = json!({"compatibilityGroup": "major"});
    api.put(&format!("/config/{ORDER}"), grouped).fails(42205).mentions("compatibilityGroup");
}

#[test]
fn a_setting_that_the_server_would_not_act_on_stops_its_start() {
    for (launch, cause) in [
        (serve().option("--oidc-role-claim", "groups"), "--oidc-issuer"),
        (serve().env("EVENTRY_OIDC_PREFIXES_CLAIM", "teams"), "--oidc-issuer"),
        (serve().env("EVENTRY_OIDC_AUDIENCE", "eventry"), "--oidc-issuer"),
        (serve().env("EVENTRY_ADMINKEY", "hush"), "did you mean EVENTRY_ADMIN_KEY"),
        (serve().env("eventry_admin_key", "hush"), "did you mean EVENTRY_ADMIN_KEY"),
        (serve().env("EVENTRY_ADMIN_KEY_FILE", "hush"), "did you mean EVENTRY_ADMIN_KEY"),
        (serve().env("EVENTRY_DATABSE_URL", "hush"), "did you mean EVENTRY_DATABASE_URL"),
        (serve().option("--max-buffered-bytes", "1000000"), "--max-batch-bytes"),
        (serve().option("--log", "warning"), "warn, info"),
    ] {
        let said = launch.refusal();
        assert!(said.contains(cause) && !said.contains("hush"), "{said}");
    }

    let others = serve().env("EVENTRY_KEY", "hush").env("EVENTRY_ADMIN_SERVICE_HOST", "hush");
    let log = others.on(&Store::each().next().unwrap()).log();
    assert!(log.contains("EVENTRY_KEY") && !log.contains("hush"), "{log}");
}
