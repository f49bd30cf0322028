use super::*;
use crate::{Direction, protobuf::breaking_changes};

fn findings(old: &str, new: &str, direction: Direction) -> Vec<String> {
    let found = breaking_changes(&parsed(&proto3(new)), &parsed(&proto3(old)), direction);
    found.iter().map(ToString::to_string).collect()
}

#[test]
fn every_case_gets_its_verdict() {
    for line in include_str!("../../../../../tests/cases/protobuf.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let [old, new] = ["old", "new"].map(|side| parsed(case[side].as_str().unwrap()));
        assert_eq!(
            breaking_changes(&new, &old, Direction::Backward).is_empty(),
            case["backward"],
            "{line}"
        );
        assert_eq!(
            breaking_changes(&old, &new, Direction::Forward).is_empty(),
            case["backward"],
            "{line}"
        );
    }
}

#[test]
fn a_finding_goes_from_old_to_new_in_both_directions() {
    let [old, new] =
        ["int32", "string"].map(|kind| format!("message Order {{ {kind} quantity = 1; }}"));
    for direction in [Direction::Backward, Direction::Forward] {
        let expected = "[type-changed] `/Order/quantity`: the field `quantity` (number 1) \
                        changed type from `int32` to `string`";
        assert_eq!(findings(&old, &new, direction), [expected]);
    }
}

#[test]
fn only_one_field_may_move_into_a_oneof() {
    let apart = "message M { string a = 1; string b = 2; }";
    let one = "message M { oneof k { string a = 1; } string b = 2; }";
    let both = "message M { oneof k { string a = 1; string b = 2; } }";
    assert!(findings(apart, one, Direction::Backward).is_empty());
    assert_eq!(findings(apart, both, Direction::Backward).len(), 1);
    assert_eq!(findings(one, both, Direction::Backward).len(), 1);
}

#[test]
fn breaks_are_found_through_references() {
    let [old, new] = ["int32", "string"].map(|kind| {
        let imported = source(&proto3(&format!("message A {{ {kind} x = 1; }}")));
        let file = importing(&proto3("import 'a'; message M { A a = 1; }"), "a", imported);
        ProtobufSchema::parse(&file).unwrap()
    });
    assert_eq!(breaking_changes(&new, &old, Direction::Backward)[0].path, "/A/x");
}

/// A file with the given declarations, which imports `p.proto`.
fn with_import(own: &str, imported: &str) -> ProtobufSchema {
    ProtobufSchema::parse(&importing(&proto3(own), "p.proto", source(&proto3(imported)))).unwrap()
}

#[test]
fn a_namesake_from_another_package_is_judged_by_its_fields() {
    let order = |package: &str, name: &str, fields: &str| {
        let own = format!("import 'p.proto'; message Order {{ {package}.{name} p = 1; }}");
        with_import(&own, &format!("package {package}; message {name} {{ {fields} }}"))
    };
    let choice = "oneof o { string a = 1; string b = 2; }";
    let old = order("v1", "Part", choice);
    for direction in [Direction::Backward, Direction::Forward] {
        assert_eq!(breaking_changes(&order("v2", "Part", choice), &old, direction), []);
    }
    let broken = [
        (order("v2", "Part", "oneof p { string a = 1; }"), "/Part/b"),
        (order("v2", "Part", "int32 a = 1; string b = 2;"), "/Part/a"),
        (order("v2", "Piece", choice), "/Order/p"),
    ];
    for (new, path) in broken {
        assert_eq!(breaking_changes(&new, &old, Direction::Backward)[0].path, path);
    }
}

#[test]
fn a_message_is_compared_with_each_that_takes_its_place() {
    let part = "message Part { string sku = 1; }";
    let old = parsed(&proto3(&format!("message Order {{ Part a = 1; Part b = 2; }} {part}")));
    let new = with_import(
        &format!("import 'p.proto'; message Order {{ Part a = 1; v2.Part b = 2; }} {part}"),
        "package v2; message Part { int32 sku = 1; }",
    );
    assert_eq!(breaking_changes(&new, &old, Direction::Backward)[0].path, "/Part/sku");
}

#[test]
fn a_break_behind_a_public_import_is_found() {
    let [old, new] = ["string", "int32"].map(|kind| {
        let imported = format!("package shop; message Address {{ {kind} city = 1; }}");
        with_import("import public 'p.proto';", &imported)
    });
    assert_eq!(breaking_changes(&old, &old, Direction::Backward), []);
    assert_eq!(breaking_changes(&new, &old, Direction::Backward)[0].path, "/Address/city");
}
