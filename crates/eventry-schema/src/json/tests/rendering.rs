//! The rendering is stored format. The texts are those that Jackson gives with Confluent's settings.

use crate::json::{Document, render};

#[test]
fn the_stored_text_is_pinned() {
    let cases = [
        (" { \"b\" : [ 1 ,\n\t{ } , [ ] ] ,\r\n \"a\" : null } ", r#"{"b":[1,{},[]],"a":null}"#),
        ("\u{feff} true ", "true"),
        (r#"{"title": " a  b "}"#, r#"{"title":" a  b "}"#),
        (r#"{"n": [1, 1.0, 1.50, 1E+2, -0, -7]}"#, r#"{"n":[1,1.0,1.50,1E+2,0,-7]}"#),
        (
            r#"{"n": [1e2, 1.0e1, 1e-07, 0.000001, 0.00000010, -0.0, 0e5, -12.30e-3, 1.79e308]}"#,
            r#"{"n":[1E+2,10,1E-7,0.000001,1.0E-7,0.0,0E+5,-0.01230,1.79E+308]}"#,
        ),
        (
            r#"{"NaN": [NaN, Infinity, -Infinity, +INF]}"#,
            r#"{"NaN":["NaN","Infinity","-Infinity","Infinity"]}"#,
        ),
        (r#"{"n": 123456789012345678901234567890}"#, r#"{"n":123456789012345678901234567890}"#),
        (r#"{"\u00e9": "\/\u0041\ud83d\ude00"}"#, r#"{"é":"/A😀"}"#),
        (r#"{"s": "\"\\\u000a\u001F"}"#, r#"{"s":"\"\\\n\u001F"}"#),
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
    assert_eq!(render(r#"{"～": 1, "😀": 2}"#, true).unwrap(), r#"{"😀":2,"～":1}"#);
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
