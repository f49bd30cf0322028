use base64::{Engine, engine::general_purpose::STANDARD};
use prost::Message;
use prost_types::FileDescriptorProto;

use super::*;
use crate::protobuf::{builtin, link};

#[test]
fn the_stored_layout_is_pinned() {
    for text in [SHOP, LEGACY] {
        assert_eq!(rendered(text, false), text);
        let noisy = format!("\u{feff}// A note.\n{text}").replace('\n', " /* { */\r\n");
        assert_eq!(rendered(&noisy, false), text);
    }
}

#[test]
fn the_normal_form_is_pinned() {
    let text = r#"syntax = "proto2"; package p; import "b"; import "a"; import "b";
        option java_package = "y"; option go_package = "x";
        message M { reserved 9, 7; optional E e = 2; map<string, M> m = 1; enum E { B = 2; A = 1; } }"#;
    let expected = r#"package p;

import "a";
import "b";

option go_package = "x";
option java_package = "y";

message M {
  reserved 7;
  reserved 9;

  map<string, .p.M> m = 1;
  optional .p.M.E e = 2;

  enum E {
    A = 1;
    B = 2;
  }
}
"#;
    assert_eq!(rendered(text, true), expected);
}

#[test]
fn text_and_descriptor_normalize_alike() {
    for text in [SHOP, LEGACY, &proto3("package p; message M { map<string,int32> m = 1; }")] {
        let descriptor = parsed(text).serialized().unwrap();
        let normal = rendered(text, true);
        assert_eq!(rendered(&descriptor, true), normal);
        assert_eq!(rendered(&rendered(&descriptor, false), true), normal);
        assert_eq!(rendered(&normal, true), normal);
    }
}

#[test]
fn option_order_does_not_count_when_normalizing() {
    let [go, java] = ["option go_package = 'x';", "option java_package = 'y';"];
    let [one, other] =
        [[go, java], [java, go]].map(|options| rendered(&proto3(&options.concat()), true));
    assert_eq!(one, other);
}

#[test]
fn a_descriptor_is_named_default_and_lists_its_imports() {
    let bytes = STANDARD.decode(parsed(SHOP).serialized().unwrap()).unwrap();
    let file = FileDescriptorProto::decode(&*bytes).unwrap();
    assert_eq!((file.name(), file.dependency.len()), ("default", 3));
    assert_eq!(file.message_type[0].nested_type[0].name(), "Line");
}

#[test]
fn a_descriptors_custom_options_are_read_by_their_declaration() {
    let text = proto3(
        "package p; import 'google/protobuf/descriptor.proto';
         extend google.protobuf.FieldOptions { string unit = 5000 [json_name = 'unit']; }
         message M { int32 a = 1 [(unit) = 'kg', json_name = 'a']; }",
    );
    let mut pool = builtin::pool().clone();
    pool.add_file_descriptor_proto(protox_parse::parse("p", &text).unwrap()).unwrap();
    let descriptor = STANDARD.encode(pool.get_file_by_name("p").unwrap().encode_to_vec());
    assert_eq!(rendered(&descriptor, true), rendered(&text, true));
    let plain = parsed(&text).without_extensions().unwrap();
    assert!(!plain.contains("unit"), "{plain}");
}

#[test]
fn built_in_imports_need_no_reference_and_yield_to_one() {
    for (path, _) in builtin::FILES {
        let text = proto3(&format!("import '{path}';"));
        let link::Linked { imports, .. } = parsed(&text).linked;
        assert_eq!(imports.len(), 1);
    }
    let fee = "import 'google/protobuf/duration.proto'; import 'google/type/money.proto';
        message Fee { google.protobuf.Duration d = 1; google.type.Money m = 2; }";
    assert_eq!(parsed(&proto3(fee)).field_names(), ["d", "m"]);
    let overridden = importing(&proto3(fee), "google/type/money.proto", source(""));
    assert!(ProtobufSchema::parse(&overridden).is_err());
}

#[test]
fn a_missing_import_is_tolerated_until_it_is_used() {
    parsed(&proto3("import 'gone.proto'; message M { int32 a = 1 [(gone.option) = 1]; }"));
    let reason = refusal(&proto3("import 'gone.proto'; message M { gone.Thing t = 1; }"));
    assert!(reason.contains("gone.Thing"), "{reason}");
}

#[test]
fn public_imports_chain() {
    let middle = importing("import public 'c';", "c", source("message C {}"));
    let outer = importing("import public 'b';", "b", middle);
    let file = importing("import 'a'; message M { optional C c = 1; }", "a", outer);
    ProtobufSchema::parse(&file).unwrap();
}

#[test]
fn other_syntaxes_are_refused_by_name() {
    assert!(refusal("// New.\nedition = \"2023\";").contains("edition `2023`"));
    assert!(refusal("syntax = 'proto4';").contains("syntax `proto4`"));
    let file = FileDescriptorProto { syntax: Some("editions".to_owned()), ..Default::default() };
    assert!(refusal(&STANDARD.encode(file.encode_to_vec())).contains("editions"));
}
