use super::*;
use crate::schema::{Direction, protobuf::breaks};

fn findings(old: &str, new: &str, direction: Direction) -> Vec<String> {
    let found = breaks(&parsed(&proto3(new)), &parsed(&proto3(old)), direction);
    found.iter().map(ToString::to_string).collect()
}

#[test]
fn every_case_gets_its_verdict() {
    for line in include_str!("../../../../tests/cases/protobuf.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let [old, new] = ["old", "new"].map(|it| parsed(case[it].as_str().unwrap()));
        assert_eq!(breaks(&new, &old, Direction::Backward).is_empty(), case["backward"], "{line}");
        assert_eq!(breaks(&old, &new, Direction::Forward).is_empty(), case["backward"], "{line}");
    }
}

#[test]
fn a_finding_goes_from_old_to_new_in_both_directions() {
    let [old, new] =
        ["int32", "string"].map(|it| format!("message Order {{ {it} quantity = 1; }}"));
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
    assert_eq!(breaks(&new, &old, Direction::Backward)[0].path, "/A/x");
}
