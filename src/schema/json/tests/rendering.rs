//! The rendering is stored format: a change to any expectation here needs a migration.

use crate::schema::json::{Document, render};

#[test]
fn the_stored_text_is_pinned() {
    let cases = [
        (" { \"b\" : [ 1 ,\n\t{ } , [ ] ] ,\r\n \"a\" : null } ", r#"{"b":[1,{},[]],"a":null}"#),
        ("\u{feff} true ", "true"),
        (r#"{"title": " a  b "}"#, r#"{"title":" a  b "}"#),
        (r#"{"n": [1, 1.0, 1.50, 1E+2, -0, -7]}"#, r#"{"n":[1,1.0,1.50,1E+2,-0,-7]}"#),
        (r#"{"n": 123456789012345678901234567890}"#, r#"{"n":123456789012345678901234567890}"#),
        (r#"{"\u00e9": "\/\u0041\ud83d\ude00"}"#, r#"{"é":"/A😀"}"#),
        (r#"{"s": "\"\\\u000a\u001F"}"#, r#"{"s":"\"\\\n\u001f"}"#),
        (r#"{"a": 1, "b": 2, "a": 3}"#, r#"{"a":3,"b":2}"#),
    ];
    for (submitted, stored) in cases {
        assert_eq!(render(submitted, false).unwrap(), stored);
        assert_eq!(render(stored, false).unwrap(), stored);
    }
}

#[test]
fn normalizing_sorts_keys_at_every_depth_and_nothing_else() {
    let submitted = r#"{"z": [{"b": 1.0, "B": 9007199254740993}], "required": ["y", "x"]}"#;
    let stored = r#"{"required":["y","x"],"z":[{"B":9007199254740993,"b":1.0}]}"#;
    assert_eq!(render(submitted, true).unwrap(), stored);
}

#[test]
fn only_an_object_or_a_boolean_renders() {
    for text in ["", "[]", "null", "1", r#""string""#, "{} {}", "{'a': 1}"] {
        assert!(render(text, false).is_err(), "{text}");
    }
}

#[test]
fn text_that_is_not_json_gets_a_cause_and_a_position_but_no_quote() {
    let cause = |text: &[u8]| Document::parse(text).err().unwrap().to_string();
    assert_eq!(cause(b"{\"a\":\n secret}"), "expected value at line 2 column 2");
    assert!(cause(b"\"\xff\"").contains("line 1"));
    assert!(cause("[".repeat(5000).as_bytes()).contains("limit of 128 levels"));
}
