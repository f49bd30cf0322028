use serde_json::json;

use super::*;

/// The outcome in words: each finding's rule and path, with a `?` if it can be waived, each
/// warning's code, and `equivalent`.
fn outcome(versions: &[&Value]) -> Vec<String> {
    let Comparison { findings, warnings, equivalent } = compared(versions, Rule::Event);
    let findings = findings.iter().map(|finding| {
        format!("{}{} {}", finding.rule, if finding.waivable { "?" } else { "" }, finding.path)
    });
    let remarks =
        warnings.iter().map(|warning| warning.code).chain(equivalent.then_some("equivalent"));
    findings.chain(remarks.map(str::to_owned)).collect()
}

/// Checks each change as it is, and again nested in each way that could hide it.
#[track_caller]
fn assert_changes(changes: &[(Value, Value, &[&str])]) {
    type Nest = fn(&Value) -> Value;
    let nestings: [(&str, Nest); 7] = [
        ("", Value::clone),
        ("/list/*", |inner| fields(json!({"list": {"type": "array", "items": inner}}))),
        ("/*", |inner| json!({"type": "object", "additionalProperties": inner})),
        ("", |inner| json!({"allOf": [fields(json!({"base": {}})), inner]})),
        ("/o", |inner| fields(json!({"o": {"oneOf": [{"type": "null"}, inner]}}))),
        (
            "/r",
            |inner| json!({"properties": {"r": {"$ref": "#/definitions/r"}}, "definitions": {"r": inner}}),
        ),
        ("/v", |inner| fields(json!({"v": inner, "next": {"$ref": "#"}}))),
    ];
    for (old, new, expected) in changes {
        for (prefix, nest) in nestings {
            let expected = expected.iter().map(|line| line.replace(" /", &format!(" {prefix}/")));
            let (old, new) = (nest(old), nest(new));
            assert_eq!(outcome(&[&old, &new]), Vec::from_iter(expected), "{old} to {new}");
        }
    }
}

fn fields(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn field(schema: Value) -> Value {
    fields(json!({"a": schema}))
}

fn with(mut schema: Value, keyword: &str, value: Value) -> Value {
    schema[keyword] = value;
    schema
}

fn typed(name: &str) -> Value {
    json!({"type": name})
}

fn one() -> Value {
    field(typed("string"))
}

fn two() -> Value {
    fields(json!({"a": typed("string"), "b": typed("integer")}))
}

#[test]
fn fields_may_be_added_but_not_removed() {
    let closed = |schema| with(schema, "additionalProperties", json!(false));
    let required = |schema, name| with(schema, "required", json!([name]));
    let deprecated = fields(json!({"a": typed("string"), "b": {"deprecated": true}}));
    assert_changes(&[
        (one(), two(), &[]),
        (closed(one()), closed(two()), &["widened"]),
        (one(), fields(json!({"a": typed("string"), "b": {}})), &[]),
        (one(), required(two(), "b"), &["payload-rejected /b"]),
        (one(), required(one(), "a"), &["payload-rejected /a"]),
        (two(), one(), &["property-removed /b"]),
        (closed(two()), closed(one()), &["property-removed /b", "payload-rejected /b"]),
        (required(two(), "b"), one(), &["property-removed /b"]),
        (required(two(), "b"), two(), &["required-removed /b"]),
        (deprecated, one(), &["property-removed? /b"]),
    ]);
}

#[test]
fn a_type_neither_narrows_nor_widens() {
    let changed: &[&str] = &["type-changed /a"];
    let list = |name| field(json!({"type": "array", "items": typed(name)}));
    assert_changes(&[
        (one(), field(typed("integer")), &["type-changed /a", "payload-rejected /a"]),
        (one(), field(json!({"type": ["string", "null"]})), changed),
        (one(), field(json!({"anyOf": [typed("string"), typed("null")]})), changed),
        (one(), field(json!({})), changed),
        (field(typed("integer")), field(typed("number")), changed),
        (field(json!({"enum": ["x"]})), field(json!({"enum": ["x", 1]})), changed),
        (list("integer"), list("number"), &["type-changed /a/*"]),
    ]);
}

#[test]
fn constraints_may_widen_with_a_warning() {
    let values = |values: &[&str]| field(json!({"enum": values}));
    let longest = |length| field(json!({"type": "string", "maxLength": length}));
    assert_changes(&[
        (values(&["x"]), values(&["x", "y"]), &["widened"]),
        (values(&["x", "y"]), values(&["x"]), &["payload-rejected /a"]),
        (longest(3), longest(5), &["widened"]),
        (longest(5), longest(3), &["payload-rejected /a"]),
        (longest(3), two(), &["widened"]),
    ]);
}

#[test]
fn whatever_an_earlier_revision_rejects_is_a_widening() {
    let closed = |schema| with(schema, "additionalProperties", json!(false));
    let sealed = |schema| json!({"allOf": [schema], "unevaluatedProperties": false});
    let tuple = |items| json!({"type": "array", "prefixItems": items, "items": false});
    let tag = |kind, schema| sealed(tagged(json!({"const": kind}), schema));
    let union = |y| json!({"oneOf": [tag("x", one()), tag("y", y)]});
    let names = |schema, names: &[&str]| with(schema, "propertyNames", json!({"enum": names}));
    let changes = [
        (sealed(one()), sealed(two())),
        (union(one()), union(two())),
        (tuple(json!([one()])), tuple(json!([one(), one()]))),
        (tuple(json!([closed(one())])), tuple(json!([closed(two())]))),
        (names(one(), &["a"]), names(two(), &["a", "b"])),
        (closed(one()), with(closed(one()), "patternProperties", json!({"^x-": {}}))),
        (closed(one()), two()),
        (closed(one()), one()),
    ];
    for (old, new) in changes {
        let [old, new] = [old, new].map(|schema| with(schema, "$schema", json!(DRAFT_2020)));
        assert_eq!(outcome(&[&old, &new]), ["widened"], "{old} to {new}");
    }
    let warning = compared(&[&closed(one()), &one(), &two()], Rule::Event).warnings.remove(0);
    assert!(warning.message.contains("`/b`"), "{}", warning.message);
    let described = with(two(), "description", json!("An order."));
    assert_eq!(outcome(&[&closed(one()), &two(), &described]), ["equivalent"]);
}

#[test]
fn another_spelling_is_equivalent() {
    let same: &[&str] = &["equivalent"];
    let either = field(json!({"anyOf": [typed("null"), typed("string")]}));
    assert_changes(&[
        (one(), with(one(), "description", json!("An order.")), same),
        (field(json!({"type": ["string", "null"]})), either, same),
        (field(json!({"enum": [1, 2]})), field(json!({"enum": [2, 1]})), same),
        (two(), json!({"allOf": [one(), fields(json!({"b": typed("integer")}))]}), same),
    ]);
}

#[test]
fn each_variant_keeps_its_own_fields() {
    let variant = |kind: &str, mut schema: Value| {
        schema["properties"]["kind"] = json!({"const": kind});
        with(schema, "required", json!(["kind"]))
    };
    let union = |x, y| json!({"oneOf": [variant("x", x), variant("y", y)]});
    let reordered = json!({"oneOf": [variant("y", two()), variant("x", one())]});
    let third = variant("z", field(typed("boolean")));
    let grown = json!({"oneOf": [variant("x", one()), variant("y", two()), third]});
    assert_changes(&[
        (union(one(), two()), union(two(), two()), &[]),
        (union(two(), two()), union(one(), two()), &["property-removed /b"]),
        (union(one(), two()), reordered, &["equivalent"]),
        (union(one(), two()), grown, &["widened"]),
    ]);
}

#[test]
fn each_conditional_keeps_its_own_fields() {
    let rule = |kind, data| json!({"if": {"properties": {"kind": {"const": kind}}}, "then": {"properties": {"data": data}}});
    let dispatch = |x, y| json!({"type": "object", "required": ["kind"], "allOf": [rule("x", x), rule("y", y)]});
    let old = dispatch(two(), two());
    assert_eq!(outcome(&[&old, &dispatch(one(), two())]), ["property-removed /data/b"]);
    assert_eq!(outcome(&[&dispatch(one(), two()), &old]), [""; 0]);
}

#[test]
fn payloads_are_compared_with_every_revision_and_fields_with_the_newest() {
    let returned = fields(json!({"a": typed("string"), "b": typed("boolean")}));
    assert_eq!(compared(&[&two(), &one(), &returned], Rule::Event).findings[0].against, 1);
    assert_eq!(outcome(&[&two(), &one(), &one()]), ["equivalent"]);
    assert_eq!(outcome(&[&one()]), [""; 0]);
}

fn tagged(kind: Value, schema: Value) -> Value {
    let tag = json!({"type": "object", "required": ["kind"], "properties": {"kind": kind}});
    json!({"allOf": [tag, schema]})
}

#[test]
fn a_variant_that_is_split_keeps_its_fields_for_each_tag() {
    let whole = tagged(json!({"enum": ["x", "y"]}), two());
    let split = |y| json!({"oneOf": [tagged(json!({"const": "x"}), two()), tagged(json!({"const": "y"}), y)]});
    assert_changes(&[
        (whole.clone(), split(two()), &["equivalent"]),
        (whole, split(one()), &["property-removed /b"]),
    ]);
}

#[test]
fn conditionals_on_a_tag_are_a_union_written_another_way() {
    let when = |kind, then| json!({"if": {"properties": {"kind": kind}}, "then": then});
    let chain = |y| {
        let otherwise = when(json!({"const": "y"}), y);
        tagged(
            json!({"enum": ["x", "y"]}),
            with(when(json!({"enum": ["x"]}), one()), "else", otherwise),
        )
    };
    let integer = || field(typed("integer"));
    let union = json!({"oneOf": [tagged(json!({"const": "x"}), one()), tagged(json!({"const": "y"}), integer())]});
    assert_changes(&[
        (union.clone(), chain(integer()), &["equivalent"]),
        (chain(integer()), union, &["equivalent"]),
        (chain(integer()), chain(field(typed("number"))), &["type-changed /a"]),
        (
            chain(with(integer(), "required", json!(["a"]))),
            chain(integer()),
            &["required-removed /a"],
        ),
    ]);
}

#[test]
fn a_fields_types_are_those_that_it_can_have() {
    let nullable = |values: Value| field(json!({"type": ["string", "null"], "enum": values}));
    assert_changes(&[
        (nullable(json!(["x"])), field(json!({"type": "string", "enum": ["x"]})), &["equivalent"]),
        (nullable(json!(["x"])), nullable(json!(["x", null])), &["type-changed /a"]),
    ]);
}

#[test]
fn a_waiver_far_down_the_history_hides_no_older_revision() {
    let revision = |names: &[&str], code: Option<&str>, boxed: Value| {
        let mut schema =
            fields(json!({"box": with(fields(boxed), "additionalProperties", json!(false))}));
        names.iter().for_each(|name| schema["properties"][name] = json!({}));
        code.into_iter().for_each(|kind| schema["properties"]["code"] = typed(kind));
        schema
    };
    let full = || json!({"d": {"deprecated": true}});
    let mut history = vec![revision(&[], Some("string"), full())];
    history.extend((0..5).map(|count| revision(&["p", "q", "r", "s"][..count], None, full())));
    history.extend(
        [None, Some("integer")].map(|code| revision(&["p", "q", "r", "s"], code, json!({}))),
    );
    assert_eq!(outcome(&Vec::from_iter(&history)), ["payload-rejected /code"]);
}
