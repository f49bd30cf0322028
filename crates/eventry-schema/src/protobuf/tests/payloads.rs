use super::*;
use crate::{Encoding, Payload, json::Document};

fn faults(schema: &str, payload: Payload<'_>) -> Vec<String> {
    let violations = parsed(schema).violations(payload, 10);
    violations.iter().map(|violation| format!("{} {}", violation.keyword, violation.path)).collect()
}

fn json_faults(schema: &str, json: &str, strict: bool) -> Vec<String> {
    let document = Document::parse(json.as_bytes()).unwrap();
    faults(schema, Payload { strict, ..Payload::new(Encoding::Json(document.root())) })
}

fn binary(bytes: &[u8]) -> Payload<'_> {
    Payload::new(Encoding::Binary(bytes))
}

#[test]
fn json_follows_the_canonical_mapping() {
    let valid = r#"{"ID": "a", "quantity": "3", "lines": {"x": {"sku": null}}, "deltas": [1e2],
        "status": "VOID", "placed_at": "2020-01-01T00:00:00Z", "other": 1}"#;
    assert!(json_faults(SHOP, valid, false).is_empty());
    assert_eq!(json_faults(SHOP, valid, true), ["undeclared /other"]);
    let invalid = r#"{"quantity": 1.5, "lines": {"x": {"sku": 1}}, "card": "", "status": 0,
        "placedAt": "now"}"#;
    let expected = ["type /quantity", "type /lines/x/sku", "oneof /status", "type /placedAt"];
    assert_eq!(json_faults(SHOP, invalid, false), expected);
}

#[test]
fn required_fields_must_be_present() {
    let expected = ["required /part/0/size", "required /id"];
    assert_eq!(json_faults(LEGACY, r#"{"part": [{}]}"#, false), expected);
    assert_eq!(faults(LEGACY, binary(b"\x2b\x2c")), expected);
}

#[test]
fn binary_faults_name_their_field() {
    assert!(faults(SHOP, binary(b"\x08\x01\x12\x01a\x2a\x02\x01\x02\x78\x01")).is_empty());
    assert_eq!(faults(SHOP, Payload { strict: true, ..binary(b"\x78\x01") }), ["undeclared /15"]);
    assert_eq!(faults(SHOP, binary(b"\x10\x01")), ["type /id"]);
    assert_eq!(faults(SHOP, binary(b"\x12\x01\xff")), ["type /id"]);
    assert_eq!(faults(SHOP, binary(b"\x08\x80")), ["encoding /quantity"]);
    assert_eq!(faults(SHOP, binary(b"\x12\xff\xff\xff\xff\xff\xff\x7f")), ["encoding /id"]);
    assert_eq!(faults(SHOP, binary(&[0x7b; 10_000])), ["encoding "]);
}

#[test]
fn indexes_or_a_name_choose_the_message() {
    let framed = |bytes| faults(SHOP, Payload::new(Encoding::Framed(bytes)));
    assert!(framed(b"\x00\x08\x01").is_empty());
    assert_eq!(framed(b"\x02\x02\x08\x01"), ["type /child"]);
    assert_eq!(framed(b"\x04\x00\x00\x08\x01"), ["type /sku"]);
    for bytes in [&b""[..], b"\x01", b"\x02\x7e", b"\xfe\xff\xff\x7f\x00"] {
        assert_eq!(framed(bytes), ["message "]);
    }
    for message in ["Order.Line", "shop.Order.Line", ".shop.Order.Line"].map(Some) {
        assert_eq!(faults(SHOP, Payload { message, ..binary(b"\x08\x01") }), ["type /sku"]);
    }
}

#[test]
fn no_number_is_rounded_into_its_type() {
    let cases = [
        ("int32", "2.147483647e9", true),
        ("int32", "100e-2", true),
        ("int32", "-0.0", true),
        ("int32", "2147483648", false),
        ("int32", "0.99999999999999999999", false),
        ("int32", "1e-400", false),
        ("int64", "9223372036854775807.0", true),
        ("int64", "-9223372036854775809", false),
        ("int64", "9007199254740992.5", false),
        ("uint64", "1.8446744073709551615e19", true),
        ("uint64", "18446744073709551616", false),
        ("uint64", "-1e-30", false),
        ("google.protobuf.Int64Value", "1.00000000000000000001", false),
        ("float", "3.4028235e38", true),
        ("float", "3.5e38", false),
        ("E", "1.00000000000000000001", false),
    ];
    for (kind, number, is_valid) in cases {
        let schema = proto3(&format!(
            "import 'google/protobuf/wrappers.proto'; message M {{ {kind} n = 1; }} enum E {{ A = 0; }}"
        ));
        for json in [format!(r#"{{"n": {number}}}"#), format!(r#"{{"n": "{number}"}}"#)] {
            assert_eq!(json_faults(&schema, &json, false).is_empty(), is_valid, "{kind} {json}");
        }
    }
    let keyed = proto3("message M { map<int32, bool> m = 1; }");
    for key in ["0.99999999999999999999", "", "-", "1e99999999999", "1.-5", "x"] {
        let json = format!(r#"{{"m": {{"{key}": true}}}}"#);
        assert_eq!(json_faults(&keyed, &json, false), [format!("type /m/{key}")]);
    }
}

#[test]
fn proto2_has_closed_enums_and_typed_extensions() {
    assert!(json_faults(LEGACY, r#"{"id": "", "kind": 2, "[extra]": 1}"#, true).is_empty());
    let invalid = r#"{"id": "", "kind": 3, "[extra]": 1.5, "[other]": 1}"#;
    let expected = ["enum /kind", "type /[extra]", "undeclared /[other]"];
    assert_eq!(json_faults(LEGACY, invalid, true), expected);
    assert!(faults(LEGACY, Payload { strict: true, ..binary(b"\x0a\x00\xa0\x06\x01") }).is_empty());
}

#[test]
fn a_file_of_only_a_public_import_takes_that_files_messages() {
    let address = source(&proto3("package shop; message Address { string city = 1; }"));
    let wrapper = importing(&proto3("import public 'a.proto';"), "a.proto", address);
    let schema = ProtobufSchema::parse(&wrapper).unwrap();
    let framed = |bytes| schema.violations(Payload::new(Encoding::Framed(bytes)), 10);
    assert_eq!(framed(b"\x00\x0a\x01a"), []);
    assert_eq!(framed(b"\x00\x08\x01")[0].path, "/city");
}
