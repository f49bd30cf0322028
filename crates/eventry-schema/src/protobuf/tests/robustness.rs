use base64::{Engine, engine::general_purpose::STANDARD};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use prost::Message;
use prost_types::{FileDescriptorProto, FileOptions};

use super::*;
use crate::{Direction, Encoding, Payload, protobuf::breaking_changes};

/// Whatever renders must render to itself again, and whatever parses must be usable.
fn exercise(text: &str) {
    for normalize in [false, true] {
        if let Ok(once) = render(&source(text), normalize) {
            assert_eq!(rendered(&once, normalize), once);
        }
    }
    if let Ok(schema) = ProtobufSchema::parse(&source(text)) {
        assert_eq!(breaking_changes(&schema, &schema, Direction::Backward), []);
        schema.serialized().unwrap();
    }
}

fn mutated(mut bytes: Vec<u8>, edits: &[(Index, u8)]) -> Vec<u8> {
    for (at, byte) in edits {
        *at.get_mut(&mut bytes) = *byte;
    }
    bytes
}

fn any_file() -> impl Strategy<Value = String> {
    let kinds = select(&["int32", "bytes", "M", "p.E", ".p.M.N"][..]);
    let shapes =
        select(&["T @", "optional T @", "repeated T @", "map<int64, T> @", "oneof o# { T @ }"][..]);
    let options = select(
        &["", "[deprecated = true]", "[json_name = 'j#']", "[(confluent.field_meta).tags = 'é#']"]
            [..],
    );
    vec((kinds, shapes, options), 0..8).prop_map(|fields| {
        let fields = (1..99).rev().zip(fields).map(|(number, (kind, shape, option))| {
            let field = shape.replace('T', kind).replace('@', &format!("f_# = # {option};"));
            field.replace('#', &number.to_string())
        });
        let fields: String = fields.collect();
        proto3(&format!("package p; import 'confluent/meta.proto'; enum E {{ Z = 0; }} message M {{ {fields} message N {{}} }}"))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_descriptor_keeps_the_meaning_of_its_text(text in any_file()) {
        exercise(&text);
        let back = rendered(&parsed(&text).serialized().unwrap(), false);
        assert_eq!(rendered(&back, true), rendered(&text, true));
        assert_eq!(breaking_changes(&parsed(&back), &parsed(&text), Direction::Backward), []);
    }

    #[test]
    fn mutated_schemas_never_panic(
        text in select(&[SHOP, LEGACY][..]),
        edits in vec((any::<Index>(), 0..128u8), 1..3),
    ) {
        exercise(&String::from_utf8_lossy(&mutated(text.into(), &edits)));
        let descriptor = STANDARD.decode(parsed(text).serialized().unwrap()).unwrap();
        exercise(&STANDARD.encode(mutated(descriptor, &edits)));
    }

    #[test]
    fn arbitrary_payloads_never_panic(bytes in vec(0..64u8, 0..40)) {
        for encoding in [Encoding::Binary(&bytes), Encoding::Framed(&bytes)] {
            assert!(parsed(LEGACY).violations(Payload::new(encoding), 3).len() <= 3);
        }
    }
}

#[test]
fn a_descriptors_strings_stay_text() {
    let sly = "x\"; message Extra {} //".to_owned();
    let encoded = |file: FileDescriptorProto| STANDARD.encode(file.encode_to_vec());
    let options = Some(FileOptions { go_package: Some(sly.clone()), ..Default::default() });
    let option = encoded(FileDescriptorProto { options, ..Default::default() });
    assert_eq!(rendered(&option, false), "\noption go_package = \"x\\\"; message Extra {} //\";\n");
    let import = FileDescriptorProto { dependency: vec![sly.clone()], ..Default::default() };
    assert_eq!(rendered(&encoded(import), false), "\nimport \"x\\\"; message Extra {} //\";\n");
    let package = encoded(FileDescriptorProto { package: Some(sly), ..Default::default() });
    assert!(refusal(&package).contains("is not a name"));
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let nested = |depth| "message M {".repeat(depth) + &"}".repeat(depth);
    parsed(&nested(31));
    assert!(refusal(&nested(32)).contains("deeper"));
    assert!(refusal(&nested(100_000)).contains("deeper"));
    assert!(refusal(&format!("option (a) = {{ {} }};", "a <".repeat(100_000))).contains("deeper"));
    assert!(refusal(&format!("option (a){} = 1;", ".a".repeat(100_000))).contains("deeper"));
    assert!(refusal(&format!("message {} {{}}", "M".repeat(2000))).contains("longer"));
    let ranges = (1..2000).map(|number| number.to_string()).collect::<Vec<_>>().join(",");
    assert!(refusal(&format!("message M {{ reserved {ranges}; }}")).contains("ranges"));
    assert!(refusal(&format!("message M {{ extensions {ranges} [(a) = 1]; }}")).contains("share"));
}

#[test]
fn a_large_schema_with_exponentially_many_paths_is_handled() {
    let messages = (0..5000)
        .map(|index| format!("message M{} {{ M{index} a = 1; M{index} b = 2; }}", index + 1));
    exercise(&proto3(&format!("message M0 {{}} {}", messages.collect::<String>())));
}
