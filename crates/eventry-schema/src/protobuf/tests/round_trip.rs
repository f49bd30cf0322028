//! Whatever is printed reads back as the same file, also by a parser that is not ours.

use base64::{Engine, engine::general_purpose::STANDARD};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use prost_reflect::{DescriptorPool, FileDescriptor, MessageDescriptor};

use super::*;
use crate::protobuf::builtin;

/// The package hides the first part of its own options' full names, as `com.acme` hides `acme`.
const PRELUDE: &str = r#"syntax = "proto2"; package p.p;
    import "google/protobuf/descriptor.proto";
    message Rule {
        optional Rule inner = 1; optional double low = 2; repeated bytes among = 3;
        extensions 100 to 199;
    }
    extend Rule { optional bool slug = 100; }
    extend google.protobuf.FieldOptions { optional Rule rule = 5000; repeated int64 mark = 5001; }"#;

/// `#` stands for a number that nothing else has.
const STATEMENTS: &[&str] = &[
    "optional Rule f# = # [(rule).inner.low = 1.50, (mark) = 0x10, (rule).inner.(slug) = true];",
    r#"optional int32 f# = # [(rule) = { among: "\0\377'" among: ['é' "\n"] inner < low: -inf > }];"#,
    r#"optional bytes f# = # [default = "\xff ,]\"", json_name = 'j#', deprecated = true];"#,
    r#"required string f# = # [default = "it's \\ \a\x01"];"#,
    "optional double f# = # [default = 1.0e-5];",
    "repeated .p.p.Rule f# = #;",
    "map<sint32, Rule> f_# = #;",
    "oneof o# { string f# = 1#000; bool g# = #; }",
    "reserved #, 1#000 to 1#001; reserved 'r#', 'q#';",
    "extensions 1#000 to 1#009, #;",
    "enum E# { reserved -5 to -3; A# = -1; B# = 0; }",
    "extend Rule { optional int32 x# = 1#; }",
];

/// `@` stands for a body.
const BLOCKS: &[&str] = &[
    "message M# { @ }",
    "optional group G# = # { @ }",
    "oneof o# { group G# = 1#000 { @ } int32 f# = 1#001; group H# = # {} }",
    "extend Rule { repeated group X# = 1# { @ } }",
];

fn any_file() -> impl Strategy<Value = String> {
    let body = select(STATEMENTS).prop_map(|statement| format!("${statement}"));
    let body = body.prop_recursive(3, 24, 5, |inner| {
        (select(BLOCKS), vec(inner, 0..5)).prop_map(|(block, inner)| {
            format!("${}", block.replace('@', &format!("{}^", inner.concat())))
        })
    });
    let numbered = vec(body, 0..6).prop_map(|body| numbered(&body.concat()));
    numbered.prop_filter_map("the numbers ran out", |body| {
        Some(format!("{PRELUDE} message M {{ {} }}", body?))
    })
}

/// Gives the statement after each `$` the next number down. `^` ends the body of a block.
fn numbered(template: &str) -> Option<String> {
    let (mut text, mut free, mut open) = (String::new(), (10..100).rev(), Vec::new());
    let mut number = 0;
    for (at, char) in template.char_indices() {
        match char {
            '$' => {
                number = free.next()?;
                let starts =
                    |block: &&str| template[at + 1..].starts_with(block.split('@').next().unwrap());
                open.extend(BLOCKS.iter().any(starts).then_some(number));
            }
            '^' => number = open.pop()?,
            '#' => text += &number.to_string(),
            _ => text.push(char),
        }
    }
    Some(text)
}

fn compiled(text: &str) -> FileDescriptor {
    let mut pool: DescriptorPool = builtin::pool().clone();
    let file = protox_parse::parse("file", text).unwrap_or_else(|error| panic!("{error}: {text}"));
    pool.add_file_descriptor_proto(file).unwrap_or_else(|error| panic!("{error}: {text}"));
    pool.get_file_by_name("file").unwrap()
}

/// All that a message means, with its messages and groups in the order that indexes count them.
fn meaning(message: &MessageDescriptor) -> String {
    let mut facts = Vec::new();
    for field in message.fields() {
        let oneof = field.containing_oneof().map(|oneof| oneof.name().to_owned());
        let shape = (field.cardinality(), field.kind(), field.is_map(), field.is_group());
        let default = field.field_descriptor_proto().default_value.clone();
        let (name, options) = ((field.name(), field.json_name()), field.options());
        facts
            .push(format!("{} {name:?} {shape:?} {oneof:?} {default:?} {options}", field.number()));
    }
    let ranges = message.reserved_ranges().map(|range| format!("reserved {range:?}"));
    facts.extend(ranges.chain(message.extension_ranges().map(|range| format!("open {range:?}"))));
    facts.extend(message.reserved_names().map(str::to_owned));
    facts.extend(
        message.child_extensions().map(|field| format!("{} {}", field.name(), field.number())),
    );
    facts.extend(
        message
            .child_enums()
            .map(|declared| format!("{:?}", declared.enum_descriptor_proto().value)),
    );
    facts.sort();
    facts.extend(
        message.child_messages().filter(|inner| !inner.is_map_entry()).map(|inner| meaning(&inner)),
    );
    format!("{} {{\n{}\n}}", message.name(), facts.join("\n"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn printing_keeps_the_meaning(text in any_file()) {
        let meaning = |text: &str| meaning(&compiled(text).messages().last().unwrap());
        let expected = meaning(&text);
        let descriptor = STANDARD.encode(compiled(&text).encode_to_vec());
        for (sent, normalize) in [(&text, false), (&text, true), (&descriptor, true)] {
            let printed = rendered(sent, normalize);
            assert_eq!(meaning(&printed), expected, "{printed}");
            assert_eq!(rendered(&printed, normalize), printed);
            assert_eq!(parsed(&printed).strict_faults(), []);
        }
    }
}
