use super::{ProtobufSchema, importing, parsed, proto3, source};

#[test]
fn a_message_becomes_a_table() {
    let text = proto3(
        r#"import "money.proto"; import "google/protobuf/timestamp.proto";
        message Order {
            optional string id = 2 [(confluent.field_meta) = {doc: "Its id."}];
            oneof payment { Money cash = 3; string card = 4 [deprecated = true]; }
            map<string, int64> counts = 5;
            Size size = 1;
            repeated Order parts = 6;
            google.protobuf.Timestamp at = 7;
        }
        enum Size { S = 0; L = 1; }"#,
    );
    let money = source(&proto3("message Money { int64 cents = 1; }"));
    let schema = ProtobufSchema::parse(&importing(&text, "money.proto", money)).unwrap();
    assert_eq!(
        schema.fields().lines(),
        [
            "/id string; field 2; tracks presence; Its id.",
            "/(payment) one of 2",
            " /cash| Money; field 3",
            "  /cash/cents int64; field 1",
            " /card| string; field 4; deprecated",
            "/counts map of int64; field 5; string keys",
            "/size enum Size; field 1; one of S = 0, L = 1",
            "/parts array of Order (recursive: see the top); field 6",
            "/at google.protobuf.Timestamp; field 7",
        ]
    );
}

#[test]
fn a_second_message_leaves_the_paths_of_the_first_alone() {
    let text =
        "message A { required bool x = 1; } message B { optional bool x = 1 [default = true]; }";
    assert_eq!(
        parsed(text).fields().lines(),
        ["/(A)| A", " /x! bool; field 1", "/(B)| B", " /(B)/x bool; field 1; default true",]
    );
}
