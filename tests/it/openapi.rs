//! The OpenAPI document: it is committed, and its examples run.

use std::{env, fs};

use serde_json::Value;

use crate::support::{Client, Request, Server, Store, serve};

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/openapi.json");

fn seeded_server() -> Server {
    // Else the example that makes a key would close the server.
    serve().seeded().option("--anonymous", "admin").on(&Store::each().next().unwrap())
}

#[test]
fn the_committed_document_is_the_served_one() {
    let document = seeded_server().get("/openapi.json").gives(200).json;
    assert_eq!(document["openapi"], "3.1.0");
    let served = format!("{document:#}\n");
    if env::var_os("UPDATE_OPENAPI").is_some() {
        fs::write(COMMITTED, &served).unwrap();
    }
    let is_current = fs::read_to_string(COMMITTED).unwrap() == served;
    assert!(is_current, "openapi.json is stale: run `UPDATE_OPENAPI=1 cargo test openapi`");
}

#[test]
fn swagger_ui_needs_nothing_from_elsewhere() {
    let api = seeded_server();
    api.get("/docs").gives(302).has_header("location", "./docs/");
    let page = api.get("/docs/").gives(200).mentions("swagger-ui-bundle.js");
    assert!(!page.text.contains("//"), "the page names another host:\n{}", page.text);
    api.get("/docs/swagger-ui-bundle.js").gives(200);
    api.get("/docs/swagger-initializer.js").gives(200).mentions(r#""validatorUrl": "none""#);
}

#[test]
fn each_example_runs_and_gets_the_answer_that_is_described() {
    let document = seeded_server().get("/openapi.json").gives(200).json;
    let operations = |method| Operation::all(&document, method);
    let set_up = || {
        let api = seeded_server();
        let mut writes: Vec<_> = operations("put").chain(operations("post")).collect();
        // A lookup finds only what a registration has put there.
        writes.sort_by_key(|operation| operation.spec["operationId"] == "look_up");
        writes.iter().for_each(|operation| operation.run(&api));
        api
    };
    let api = set_up();
    operations("get").for_each(|operation| operation.run(&api));
    // Each on a server of its own, since one delete takes away what another needs.
    operations("delete").for_each(|operation| operation.run(&set_up()));
}

struct Operation<'a> {
    document: &'a Value,
    method: &'a str,
    path: &'a str,
    spec: &'a Value,
}

impl<'a> Operation<'a> {
    fn all(document: &'a Value, method: &'a str) -> impl Iterator<Item = Self> {
        let paths = document["paths"].as_object().unwrap().iter();
        paths.filter_map(move |(path, item)| {
            Some(Self { document, method, path, spec: item.get(method)? })
        })
    }

    fn run(&self, api: &Client) {
        let response = self.example(api).send();
        let (name, status) = (format!("{} {}", self.method, self.path), response.status);
        assert!(status < 300, "{name} gave {status}: {}", response.text);
        let described = &self.spec["responses"][status.to_string()];
        assert!(described.is_object(), "{name} does not describe {status}");

        let mut schema = described["content"]["application/json"]["schema"].clone();
        if schema.is_object() {
            schema["components"] = self.document["components"].clone();
            let outcome = jsonschema::validate(&schema, &response.json);
            assert!(outcome.is_ok(), "{name} gave {}: {outcome:?}", response.text);
        }
    }

    fn example(&self, api: &Client) -> Request {
        let (mut path, mut query) =
            (self.path.to_owned(), form_urlencoded::Serializer::new(String::new()));
        for parameter in self.spec["parameters"].as_array().into_iter().flatten() {
            let (name, Some(example)) =
                (parameter["name"].as_str().unwrap(), parameter.get("example"))
            else {
                continue;
            };
            let value = example.as_str().map_or_else(|| example.to_string(), str::to_owned);
            path = path.replace(&format!("{{{name}}}"), &value);
            if parameter["in"] == "query" {
                query.append_pair(name, &value);
            }
        }
        let request = match self.method {
            "get" => api.get(&path),
            "delete" => api.delete(&path),
            "put" => api.put(&path, self.body()),
            _ => api.post(&path, self.body()),
        };
        request.query(&query.finish())
    }

    /// The route's own example, or else that of the schema that it names.
    fn body(&self) -> &Value {
        let content = &self.spec["requestBody"]["content"]["application/json"];
        let named =
            content["schema"]["$ref"].as_str().and_then(|to| self.document.pointer(&to[1..]));
        content.get("example").or(named.map(|schema| &schema["example"])).unwrap_or(&Value::Null)
    }
}
