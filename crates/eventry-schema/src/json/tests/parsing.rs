use std::{io::ErrorKind, net::TcpListener};

use serde_json::json;

use super::*;

#[test]
fn the_draft_follows_schema_and_is_7_by_default() {
    // `const` came with draft 6, `if` with 7, `dependentRequired` with 2019-09, `prefixItems` last.
    let keywords_known = |uri: &str| {
        let probes = [
            (json!({"$schema": uri, "const": 1}), json!(2)),
            (json!({"$schema": uri, "if": {}, "then": {"type": "null"}}), json!(2)),
            (json!({"$schema": uri, "dependentRequired": {"a": ["b"]}}), json!({"a": 1})),
            (json!({"$schema": uri, "prefixItems": [{"type": "null"}]}), json!([1])),
        ];
        probes.iter().filter(|(schema, payload)| !accepts(&parsed(schema), payload)).count()
    };
    let drafts = [DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, DRAFT_2020];
    assert_eq!(drafts.map(keywords_known), [0, 1, 2, 3, 4]);
    assert_eq!(keywords_known("https://json-schema.org/draft-06/schema"), 1);
    assert_eq!(keywords_known("http://json-schema.org/draft/2020-12/schema#"), 4);
    assert_eq!(keywords_known("http://json-schema.org/schema#"), 0);
    assert_eq!(keywords_known("a dialect of our own"), 2);
}

#[test]
fn a_refusal_names_the_place() {
    let cases = [
        (json!({"properties": {"a": {"type": "strng"}}}), "`#/properties/a/type`"),
        (json!({"items": {"items": {"minimum": "1"}}}), "`#/items/items/minimum`"),
        (json!({"$schema": DRAFT_2020, "items": [{}]}), "`#/items` is not valid in draft 2020-12"),
        (json!({"$ref": "#/x/y", "x": {"y": {"required": true}}}), "`#/x/y/required`"),
        (
            json!({"$schema": DRAFT_4, "$ref": 1}),
            "`#/$ref` is not valid in draft 4: 1 is not a string",
        ),
        (json!({"pattern": "(a"}), "the pattern `(a`"),
        (json!({"patternProperties": {"[": {}}}), "the pattern `[`"),
        (json!({"$ref": "#/definitions/gone"}), "`#/definitions/gone` names nothing"),
        (json!([]), "an object or a boolean"),
    ];
    for (schema, expected) in cases {
        let message = refusal(&schema);
        assert!(message.contains(expected), "{schema}: {message}");
    }
}

#[test]
fn references_find_their_target() {
    let text = json!({"type": "string"});
    let schemas = [
        json!({"$ref": "#/$defs/a", "definitions": {"a": text}}),
        json!({"$ref": "#/definitions/a~1b%20c", "definitions": {"a/b c": text}}),
        json!({"$ref": "#/definitions/List<T>", "definitions": {"List<T>": text}}),
        json!({"allOf": [{"$ref": "#a"}], "definitions": {"x": {"$id": "#a", "type": "string"}}}),
        json!({"$id": "urn:acme:a", "$ref": "urn:acme:a#/definitions/a", "definitions": {"a": text}}),
        json!({"$schema": DRAFT_2020, "$ref": "b", "$defs": {"x": {"$id": "b", "type": "string"}}}),
        json!({"$ref": format!("{DRAFT_7}/properties/title")}),
        json!({"type": "string", "definitions": {"unused": {"$ref": "nowhere.json"}}}),
    ];
    for schema in schemas {
        assert!(accepts(&parsed(&schema), json!("a")) && !accepts(&parsed(&schema), 1), "{schema}");
    }
}

#[test]
fn imports_are_found_by_name_and_keep_their_own_draft() {
    // The `maxLength` beside a `$ref` counts only after draft 7.
    let code = source(json!({
        "$ref": "#/definitions/a", "maxLength": 0, "definitions": {"a": {"type": "string"}},
    }));
    let nested = importing(json!({"$ref": "code.json"}), &[("code.json", code.clone())]);
    let cases = [
        ("urn:acme:order", "code.json", "code.json", &code),
        ("https://acme.test/a/order", "./code.json#/definitions/a", "code.json", &code),
        ("https://acme.test/a/order", "https://acme.test/a/code.json", "code.json", &code),
        ("https://acme.test/a/order", "../code.json", "https://acme.test/code.json", &code),
        ("order.json", "shared/nested.json", "shared/nested.json", &nested),
    ];
    for (id, reference, name, import) in cases {
        let root = json!({"$schema": DRAFT_2020, "$id": id, "$ref": reference});
        let schema = JsonSchema::parse(&importing(root, &[(name, import.clone())])).unwrap();
        assert!(accepts(&schema, json!("abc")) && !accepts(&schema, 1), "{reference}");
    }
}

#[test]
fn a_dynamic_reference_takes_the_outermost_anchor() {
    let drafts = [
        (DRAFT_2020, "$dynamicAnchor", json!("node"), json!({"$dynamicRef": "#node"})),
        (DRAFT_2019, "$recursiveAnchor", json!(true), json!({"$recursiveRef": "#"})),
    ];
    for (draft, anchor, name, reference) in drafts {
        let tree =
            source(json!({"$schema": draft, anchor: name, "properties": {"next": reference}}));
        let named = json!({"$schema": draft, anchor: name, "$ref": "tree", "required": ["id"]});
        let schema = JsonSchema::parse(&importing(named, &[("tree", tree)])).unwrap();
        assert_eq!(violations(&schema, json!({"id": 1, "next": {}}))[0].path, "/next/id");
    }
}

#[test]
fn nothing_is_fetched_or_read() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let url = format!("http://{}/schema.json", server.local_addr().unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{}").unwrap();

    for uri in [&url, &format!("file://{}", file.path().display())] {
        assert!(refusal(json!({"properties": {"g": {"$ref": uri}}})).contains("never fetched"));
    }
    assert!(accepts(&parsed(json!({"$schema": url})), 1));
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_number_that_cannot_be_checked_as_written_is_refused() {
    assert!(refusal(r#"{"enum": [[1e-999999999]]}"#).contains("400 decimal places"));
    assert!(refusal(r#"{"minimum": 1e-999999999}"#).contains("400 decimal places"));
    assert!(refusal(r#"{"minLength": 1.00000000000000000001}"#).contains("not an integer"));
    parsed(r#"{"maxLength": 18446744073709551617, "const": 1, "default": 1.00000000000000000001}"#);
    parsed(r#"{"maximum": 18446744073709551615, "minimum": -9223372036854775808}"#);
    parsed(r#"{"maximum": 1.7976931348623157e308, "multipleOf": 0.010000000000000000000}"#);
    parsed(r#"{"default": 18446744073709551616, "const": "18446744073709551616"}"#);
}

#[test]
fn an_unknown_format_is_a_warning() {
    let schema = parsed(json!({"properties": {
        "id": {"format": "uuid"}, "k": {"format": "shelf-code"}, "l": {"format": "shelf-code"},
    }}));
    let [warning] = schema.warnings() else { panic!("one warning") };
    assert_eq!(warning.code, "unknown_format");
    assert!(warning.message.contains("`shelf-code`"));
    assert!(accepts(&schema, json!({"k": "any"})));
    assert!(!accepts(&schema, json!({"id": "nope"})));
}

#[test]
fn a_schema_can_be_shared_between_threads() {
    fn shareable(_: impl Send + Sync) {}
    shareable(parsed(true));
}
