//! Avro and Protobuf payloads, in JSON and in binary.

use serde_json::{Value, json};

use crate::support::{Edit, avro_body, protobuf_body, servers};

const BY_ID: &str = "/api/v1/schemas/1/validate";
const BY_SUBJECT: &str = "/api/v1/subjects/s/versions/latest/validate";

/// Confluent's magic byte, and the id 1.
const FRAME: &[u8] = b"\0\0\0\0\x01";

/// A schema, and one item in its binary encoding: the sku `b-7` and the quantity 2.
struct Case {
    body: Value,
    item: &'static [u8],
    /// What stands between the frame and the item.
    message_indexes: &'static [u8],
    /// An item whose sku claims to be a gigabyte long, or more.
    oversized: &'static [u8],
}

fn avro() -> Case {
    let fields = json!([{"name": "sku", "type": "string"}, {"name": "quantity", "type": "int"}]);
    Case {
        body: avro_body(json!({"type": "record", "name": "Item", "fields": fields})),
        item: b"\x06b-7\x04",
        message_indexes: b"",
        oversized: b"\xfe\xff\xff\xff\x0fb-7\x04",
    }
}

fn protobuf() -> Case {
    let file = "package shop;
                message Item { string sku = 1; int32 quantity = 2; }
                message Note { Item about = 1; }";
    Case {
        body: protobuf_body(file),
        item: b"\x0a\x03b-7\x10\x02",
        message_indexes: b"\0",
        oversized: b"\x0a\xff\xff\xff\xff\x07b-7\x10\x02",
    }
}

#[test]
fn the_json_encoding_is_checked() {
    let item = json!({"sku": "b-7", "quantity": 2});
    for case in [avro(), protobuf()] {
        for api in servers() {
            api.register_body("s", &case.body).gives(200);
            for path in [BY_ID, BY_SUBJECT] {
                api.post(path, &item).valid().has(json!({"schemaId": 1}));
                api.post(path, item.with("/sku", 7)).invalid("payload", "/sku");
                api.post(path, item.with("/quantity", 1_u64 << 31)).invalid("payload", "/quantity");
                let extra = || api.post(path, item.with("/colour", "red"));
                extra().valid();
                extra().query("strict=true").invalid("undeclared_property", "/colour");
                api.post(path, "{").problem(400);
            }
        }
    }
}

#[test]
fn the_binary_encoding_is_checked_with_or_without_its_frame() {
    let refused = json!({"valid": false, "errors": [{"code": "payload"}]});
    for case in [avro(), protobuf()] {
        let framed = [FRAME, case.message_indexes].concat();
        let (cut_in_the_sku, cut_at_the_end) = (&case.item[..3], &case.item[..case.item.len() - 1]);
        for api in servers() {
            api.register_body("s", &case.body).gives(200);
            for (path, start) in [(BY_ID, &[][..]), (BY_ID, &framed), (BY_SUBJECT, &framed)] {
                let check = |bytes: &[u8]| api.post_bytes(path, &[start, bytes].concat());
                check(case.item).valid();
                for broken in [cut_in_the_sku, cut_at_the_end, case.oversized] {
                    check(broken).gives(422).has(refused.clone());
                }
            }
        }
    }
}

#[test]
fn avro_refuses_bytes_that_are_left_over() {
    let Case { body, item, .. } = avro();
    for api in servers() {
        api.register_body("s", &body).gives(200);
        api.post_bytes(BY_ID, &[item, item].concat()).invalid("payload", "");
    }
}

#[test]
fn a_protobuf_message_is_picked_by_name_or_by_the_frame() {
    let Case { body, item, .. } = protobuf();
    let note = json!({"about": {"sku": "b-7"}});
    for api in servers() {
        api.register_body("s", &body).gives(200);
        api.post(BY_ID, &note).query("strict=true").invalid("undeclared_property", "/about");
        api.post(BY_ID, &note).query("strict=true&message=shop.Note").valid();
        api.post(BY_ID, &note).query("message=shop.Absent").gives(422).mentions("shop.Absent");

        // An item is no note: its first field does not decode as a message.
        api.post_bytes(BY_ID, item).query("message=shop.Note").gives(422);
        let (second, ninth): (&[u8], &[u8]) = (b"\x02\x02", b"\x02\x10");
        api.post_bytes(BY_ID, &[FRAME, second, b"\x0a\x07", item].concat()).valid();
        api.post_bytes(BY_ID, &[FRAME, second, item].concat()).gives(422);
        let framed_note = || api.post_bytes(BY_ID, &[FRAME, second, b"\x0a\x07", item].concat());
        framed_note().query("message=shop.Note").valid();
        framed_note().query("message=shop.Item").gives(422).mentions("another message");
        api.post_bytes(BY_ID, &[FRAME, ninth, item].concat()).invalid("payload", "");
    }
}

#[test]
fn the_pieces_of_a_protobuf_message_supply_its_required_fields_together() {
    let schema = "message M { required int32 a = 1; optional M one = 3; repeated M many = 4; }";
    for api in servers() {
        api.register_body("s", json!({"schemaType": "PROTOBUF", "schema": schema})).gives(200);
        api.post_bytes(BY_ID, b"\x08\x01\x1a\x02\x08\x01\x1a\x00").valid();
        api.post_bytes(BY_ID, b"\x08\x01\x1a\x00\x1a\x00").invalid("payload", "/one/a");
        api.post_bytes(BY_ID, b"\x08\x01\x22\x02\x08\x01\x22\x00").invalid("payload", "/many/1/a");
    }
}
