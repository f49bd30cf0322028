//! `eventry validate`, on a server and against a folder.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Server, Store, Workspace, cloud_event, order, order_schema, serve};

/// A workspace whose folder `catalog` declares the type of [`order`].
fn shop() -> Workspace {
    let shop = Workspace::empty();
    let folder = "catalog/event-types/shop.order.placed";
    shop.write(&format!("{folder}/event-type.yaml"), "aliases: [shop.order.made]");
    shop.write(&format!("{folder}/v1.schema.json"), order_schema());
    shop
}

fn server_for(shop: &Workspace, limits: &[(&str, &str)]) -> Server {
    let launch = serve().option("--seed", shop.path().join("catalog").to_str().unwrap());
    let launch = limits.iter().fold(launch, |launch, (name, value)| launch.option(name, value));
    launch.on(&Store::each().next().unwrap())
}

fn bad_order() -> Value {
    cloud_event("shop.order.placed", json!({"id": 7}))
}

/// The JSON answer, which must be the same from the folder and from the server.
#[track_caller]
fn both_ways(shop: &Workspace, server: &Client, arguments: &str, status: i32) -> Value {
    let command = format!("validate --format json {arguments}");
    let offline = shop.eventry(&format!("{command} --catalog catalog")).exits(status).json();
    assert_eq!(shop.eventry(&command).on(server).exits(status).json(), offline);
    offline
}

/// The line and the first error's code of each invalid event.
fn faults(answer: &Value) -> Vec<(u64, &str)> {
    let results = answer["results"].as_array().unwrap().iter();
    results
        .map(|result| {
            (result["line"].as_u64().unwrap(), result["errors"][0]["code"].as_str().unwrap())
        })
        .collect()
}

#[test]
fn every_layout_gives_each_event_its_line() {
    let shop = shop();
    let server = server_for(&shop, &[]);
    let tricky = cloud_event("shop.order.placed", json!({"id": "],\"}{[\\"}));
    let (good, bad) = (order(), bad_order());
    let height = format!("{good:#}").lines().count() as u64;
    for (text, total, line) in [
        (format!("{bad}"), 1, 1),
        (format!("\n\n{bad:#}\n"), 1, 3),
        (format!("{good}\n\n  \n{bad}\n{tricky}"), 3, 4),
        (format!("{good:#}\n{bad:#}{tricky:#}\n"), 3, height + 1),
        (format!("[{tricky},{bad},{good}]"), 3, 1),
        (format!("{:#}", json!([good, bad, tricky])), 3, height + 2),
    ] {
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            let answer = both_ways(shop.write("events", &text), &server, "events", 1);
            assert_eq!(
                (&answer["total"], faults(&answer)),
                (&json!(total), vec![(line, "payload")]),
                "{text}"
            );
        }
    }
}

#[test]
fn what_is_malformed_is_reported_at_its_line_and_the_rest_go_on() {
    let shop = shop();
    let server = server_for(&shop, &[]);
    let (good, bad, broken) = (order(), bad_order(), "invalid_json");
    let long = cloud_event("shop.order.placed", json!({"id": "x".repeat(100_000)}));
    for (text, expected) in [
        (
            format!("{{\"data\":\n{good}\noops\n{bad}"),
            vec![(1, broken), (3, broken), (4, "payload")],
        ),
        (format!("{long}\n{good}\n{bad}"), vec![(1, "too_large"), (3, "payload")]),
        (format!("[{long},\n{bad}]"), vec![(1, "too_large"), (2, "payload")]),
        (format!("[{{\n\"a\": 1,\n\"b\" 2}},\n{bad}]"), vec![(3, broken), (4, "payload")]),
        (format!("{{\n\"a\": \"b,\n\"c\": 1\n}}\n{bad:#}"), vec![(2, broken), (5, "payload")]),
        (format!("[{good},\n]"), vec![(2, broken)]),
        (format!("[{good}\n"), vec![(2, broken)]),
        (format!("[{good},"), vec![(1, broken)]),
        (format!("[{good} {good}]"), vec![(1, broken)]),
        (format!("[{good}]\noops"), vec![(2, broken)]),
        ("[7]".to_owned(), vec![(1, "envelope")]),
    ] {
        shop.write("events", &text);
        let answer = both_ways(&shop, &server, "events --max-event-bytes 1000", 1);
        assert_eq!(faults(&answer), expected, "{text:.500}");
    }
}

#[test]
fn many_events_are_reported_in_order_whatever_the_servers_limits() {
    let shop = shop();
    let events =
        (1..=9000).map(|line| if line % 7 == 0 { bad_order() } else { order() }.to_string());
    let events = Vec::from_iter(events);
    shop.write("lines", events.join("\n")).write("array", format!("[{}]", events.join(",\n")));
    let expected = Vec::from_iter((7..=9000).step_by(7).map(|line| (line, "payload"))).repeat(2);
    for limits in [&[][..], &[("--max-batch-events", "700")], &[("--max-batch-bytes", "50000")]] {
        let answer = both_ways(&shop, &server_for(&shop, limits), "lines array", 1);
        assert_eq!((&answer["total"], faults(&answer)), (&json!(18_000), expected.clone()));
    }
}

#[test]
fn strict_and_envelope_mean_the_same_both_ways() {
    let shop = shop();
    shop.write(
        "catalog/envelopes/kinds.yaml",
        "schema: {type: object}\npointers: {type: /kind, payload: /body}",
    );
    shop.write("catalog/event-types/shop.ping/event-type.yaml", "envelope: kinds");
    shop.write("extra", cloud_event("shop.order.placed", json!({"id": "1", "colour": "red"})));
    shop.write("ping", json!({"kind": "shop.ping", "body": {}}));
    let server = server_for(&shop, &[]);

    assert_eq!(both_ways(&shop, &server, "extra", 0)["valid"], true);
    assert_eq!(
        faults(&both_ways(&shop, &server, "extra --strict", 1)),
        [(1, "undeclared_property")]
    );
    both_ways(&shop, &server, "ping", 1);
    both_ways(&shop, &server, "ping --envelope kinds", 0);
    for place in ["", "--catalog catalog"] {
        let command = shop.eventry(&format!("validate ping --envelope kind {place}")).on(&server);
        command.exits(2).mentions("No envelope is declared as 'kind'");
    }
}

#[test]
fn people_and_github_get_each_error_and_each_warning_once() {
    let shop = shop();
    let aliased = cloud_event("shop.order.made", json!({"id": "1"}));
    let events = format!("{aliased}\n{}\n{aliased}\n", bad_order());
    let said = shop.eventry("validate - --catalog catalog").stdin(&events).exits(1);
    let said = said.mentions("error stdin:2: /data/id: ").mentions("2 valid, 1 invalid");
    said.mentions(
        "warning stdin:1: shop.order.made is an alias of shop.order.placed (in 2 events)",
    );

    shop.write("events.jsonl", events).write("array.json", json!([order(), bad_order()]));
    let said =
        shop.eventry("validate events.jsonl array.json --catalog catalog --format github").exits(1);
    let said = said.mentions("::error file=events.jsonl,line=2::/data/id: ");
    assert_eq!(said.mentions("::error file=array.json,line=1::/1/data/id: ").stderr, "");
}

#[test]
fn a_file_that_cannot_be_checked_is_a_failure_and_the_others_are_still_checked() {
    let shop = shop();
    shop.write("good", order())
        .write("empty", "")
        .write("blank", "\u{feff}\r\n")
        .write("none", "[ ]");
    let wide = format!("\u{feff}{}", order());
    fs::write(
        shop.path().join("wide"),
        Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)),
    )
    .unwrap();
    for (file, cause) in [
        ("empty", "there are no events"),
        ("blank", "there are no events"),
        ("none", "there are no events"),
        ("wide", "the text is UTF-16"),
        ("missing", "No such file"),
        ("catalog", "Is a directory"),
    ] {
        let command = format!("validate {file} good --catalog catalog");
        let said = shop.eventry(&command).exits(2).mentions(&format!("error {file}: {cause}"));
        said.mentions("1 valid, 0 invalid, 1 file not checked");
        let answer = shop.eventry(&format!("{command} --format json")).exits(2).json();
        assert_eq!(
            (&answer["valid"], &answer["failures"][0]["file"]),
            (&json!(false), &json!(file))
        );
    }
}

#[test]
fn an_event_that_the_server_will_not_take_is_a_failure() {
    let shop = shop();
    let server = server_for(&shop, &[("--max-batch-bytes", "50")]);
    let said = shop.write("good", order()).eventry("validate good").on(&server).exits(2);
    said.mentions("error good: validation stopped here").mentions("--max-batch-bytes");
}
