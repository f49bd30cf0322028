//! gzip, with `curl` as the client that decodes it.

use std::process::Command;

use serde_json::json;

use crate::support::{Client, Server, schema_body, serve};

const GZIP: &str = "content-encoding: gzip";

/// Returns the response's head, and its decoded body.
fn curl(api: &Client, path: &str, encodings: &str, options: &[&str]) -> (String, String) {
    let output = Command::new("curl")
        .args(["-sS", "--noproxy", "*", "--include", "--compressed"])
        .args(["-H", &format!("accept-encoding: {encodings}"), &format!("{}{path}", api.url())])
        .args(options)
        .output()
        .unwrap();
    assert!(output.status.success(), "{path}: {}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    (head.to_owned(), body.to_owned())
}

fn seeded() -> Server {
    serve().seeded().on_each_store().next().unwrap()
}

#[test]
fn pages_documents_and_lists_are_compressed_for_a_client_that_accepts_it() {
    let api = seeded();
    for path in [
        "/ui",
        "/ui/assets/catalog.css",
        "/docs/swagger-ui.css",
        "/openapi.json",
        "/schemas",
        "/api/v1/asyncapi",
        "/api/v1/event-types",
        "/api/v1/event-types/com.acmeretail.order.placed/versions/1/schemas",
        "/api/v1/export",
        "/api/v1/rabbitmq-definitions",
    ] {
        let plain = api.get(path).gives(200).has_header("vary", "accept-encoding");
        assert_eq!(plain.header("content-encoding"), None, "{path}");
        assert_eq!(plain.header("content-length"), Some(&*plain.text.len().to_string()), "{path}");

        let (head, body) = curl(&api, path, "br, gzip", &[]);
        assert!(head.contains(GZIP) && head.contains("vary: accept-encoding"), "{path}: {head}");
        assert!(head.contains(plain.header("content-type").unwrap()), "{path}: {head}");
        assert!(body == plain.text, "{path} decodes to another text");
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        assert!(length.unwrap().parse::<usize>().unwrap() < body.len(), "{path}: {head}");
    }
}

#[test]
fn a_client_that_does_not_accept_gzip_gets_the_plain_body() {
    let api = seeded();
    let plain = api.get("/schemas").gives(200).text;
    for encodings in ["identity", "br", "gzip;q=0", "br, identity;q=0"] {
        let answer = api.get("/schemas").header("accept-encoding", encodings).gives(200);
        assert!(answer.text == plain, "{encodings}");
    }
}

#[test]
fn validation_look_ups_schemas_by_id_and_short_lists_are_not_compressed() {
    let api = seeded();
    let names = Vec::from_iter((0..200).map(|number| format!("field{number}")));
    let schema = schema_body(json!({"type": "object", "required": names})).to_string();
    let id = &api.post("/subjects/wide/versions", &schema).gives(200)["id"].clone();
    let post = |body| vec!["-H", "content-type: application/json", "--data-binary", body];
    for (path, options) in [
        (format!("/schemas/ids/{id}"), vec![]),
        ("/subjects/wide/versions/latest".to_owned(), vec![]),
        ("/subjects/wide".to_owned(), post(&*schema)),
        (format!("/api/v1/schemas/{id}/validate"), post("{}")),
    ] {
        let (head, body) = curl(&api, &path, "gzip", &options);
        assert!(body.len() > 2000 && !head.contains(GZIP), "{path}: {head}\n{body}");
    }
    let (head, body) = curl(&api, "/subjects?subjectPrefix=wide", "gzip", &[]);
    assert!(body == r#"["wide"]"# && !head.contains(GZIP), "{head}\n{body}");
}
