//! What `/metrics` counts and keeps to itself.

mod deploy;

use std::{
    collections::BTreeMap,
    collections::BTreeSet,
    io::{Read, Write},
    net::TcpStream,
};

use regex::Regex;
use serde_json::json;

use crate::support::{
    Client, Database, Edit, ORDER, Store, cloud_event, eventually, numbered, order, serve, servers,
};

const REQUESTS: &str = "eventry_http_requests_total";
const VERDICTS: &str = "eventry_verdicts_total";
const DEPRECATED: &str = "eventry_deprecated_events_total";
const BATCH: &str = "/api/v1/validate/batch";

#[test]
fn requests_are_counted_and_timed_by_route_template() {
    for api in servers() {
        api.register("a", numbered(1)).gives(200);
        api.versions("a").gives(200);
        api.get("/subjects/a/versions/").gives(200);
        api.get("/contexts/./subjects/a/versions").gives(200);
        api.versions("b").gives(404);
        api.event_type("c").gives(404);

        let (seen, route) = (Scrape::of(&api), ("route", "/subjects/{subject}/versions"));
        let answered =
            |method, status| seen.sum(REQUESTS, &[route, ("method", method), ("status", status)]);
        assert_eq!(answered("POST", "200"), 1.0);
        assert_eq!(answered("GET", "200"), 3.0);
        assert_eq!(answered("GET", "404"), 1.0);
        assert_eq!(seen.sum(REQUESTS, &[("route", "/api/v1/event-types/{type}")]), 1.0);
        assert_eq!(seen.sum(REQUESTS, &[]), 6.0);
        assert_eq!(seen.sum("eventry_http_request_duration_seconds_count", &[route]), 5.0);
        assert!(seen.sum("eventry_http_request_duration_seconds_sum", &[route]) > 0.0);
    }
}

#[test]
fn each_verdict_is_counted_once_by_event_type_and_version() {
    let (first, second) = (order(), order().with("/type", format!("{ORDER}.v2")));
    let (by_alias, invalid) = (order().with("/type", "legacy"), order().without("/data/id"));
    for api in servers() {
        api.set_up_order(json!({"aliases": ["legacy"]}));
        api.revise(ORDER, 2, "{}").gives(201);
        api.declare(ORDER, json!({"aliases": ["legacy"], "versions": {"min": 1, "max": 2}}))
            .gives(200);
        let counts = || {
            let seen = Scrape::of(&api);
            let of = |version, verdict| {
                let labels = [("event_type", ORDER), ("version", version), ("verdict", verdict)];
                seen.sum(VERDICTS, &labels)
            };
            [of("1", "valid"), of("1", "invalid"), of("2", "valid"), seen.sum(VERDICTS, &[])]
        };

        for event in [&first, &by_alias, &second] {
            api.validate(event).valid();
        }
        api.validate(&invalid).gives(422);
        assert_eq!(counts(), [2.0, 1.0, 1.0, 4.0]);

        api.post(BATCH, json!([first, first, second])).gives(200);
        api.post(BATCH, json!([first, invalid, invalid, "no event"])).gives(422);
        assert_eq!(counts(), [5.0, 3.0, 2.0, 11.0]);

        api.post(&format!("/api/v1/event-types/{ORDER}/validate"), &first["data"]).valid();
        api.validate("not JSON").gives(400);
        assert_eq!(counts(), [6.0, 3.0, 2.0, 12.0]);
    }
}

/// A node that finds an event invalid catches up with the database and judges it again.
#[test]
fn a_verdict_that_is_made_twice_is_counted_once() {
    let Some(store) = Store::postgres() else { return };
    let (writer, judge) = (serve().on(&store), serve().on(&store));
    for number in 0..20 {
        let name = format!("shop.thing{number}.made");
        writer.declare(&name, "{}").gives(201);
        judge.validate(cloud_event(&name, json!({}))).valid();
    }
    let seen = Scrape::of(&judge);
    assert_eq!(seen.sum(VERDICTS, &[("verdict", "valid")]), 20.0);
    assert_eq!(seen.sum(VERDICTS, &[]), 20.0);
}

#[test]
fn only_the_events_that_a_deprecation_covers_count_as_deprecated() {
    let deprecations = json!([{"alias": "legacy", "sunset": "2099-06-01"}]);
    let old = order().with("/type", "legacy");
    for api in servers() {
        api.set_up_order(json!({"aliases": ["legacy"], "deprecations": deprecations}));
        api.validate(order()).valid();
        api.validate(&old).valid();
        api.post(BATCH, json!([old, order(), old])).gives(200);

        let seen = Scrape::of(&api);
        assert_eq!(seen.sum(DEPRECATED, &[("event_type", ORDER), ("version", "1")]), 3.0);
        assert_eq!(seen.sum(DEPRECATED, &[]), 3.0);
    }
}

#[test]
fn the_gauges_follow_another_nodes_writes_and_an_outage() {
    let Some(database) = Database::create() else { return };
    let store = Store::from(&database);
    let (writer, api) = (serve().on(&store), serve().on(&store));
    let gauge = |name: &str| Scrape::of(&api).sum(&format!("eventry_{name}"), &[]);
    let is_well = || gauge("database_up") == 1.0 && gauge("sequence_age_seconds") < 0.5;

    writer.register("a", numbered(1)).gives(200);
    let sequence = writer.get("/health/ready").gives(200)["sequence"].as_f64().unwrap();
    assert!(sequence > 0.0);
    eventually("the node has the write", || gauge("sequence") == sequence && is_well());

    database.go_down();
    eventually("the state grows old", || gauge("sequence_age_seconds") > 1.0);
    eventually("the outage shows", || gauge("database_up") == 0.0);
    assert_eq!(gauge("sequence"), sequence);
    api.register("a", numbered(2)).gives(503);
    assert_eq!(Scrape::of(&api).sum(REQUESTS, &[("status", "503")]), 1.0);

    database.come_back();
    eventually("the recovery shows", is_well);
}

#[test]
fn made_up_paths_methods_types_and_versions_add_no_series() {
    for api in servers() {
        api.set_up_order(json!({}));
        let make_up = |n: u32| {
            for path in ["", "/api", "/docs", "/health", "/subjects//", "/api/v1/event-types"] {
                api.get(&format!("{path}/made-up-{n}")).send();
            }
            let methods = ["PATCH", "OPTIONS", "TRACE", "HEAD"];
            api.request(methods[n as usize % 4].parse().unwrap(), "/subjects").send();
            assert_eq!(status_of_method(&api, &format!("MADEUP{n}")), "405");

            let events = [format!("made.up{n}"), format!("{ORDER}.v{}", n + 2)]
                .map(|name| order().with("/type", name));
            for event in &events {
                api.validate(event).gives(422);
            }
            api.post(BATCH, json!(events)).gives(422);
            let bare = format!("/api/v1/event-types/{ORDER}/validate?version={}", n + 2);
            api.post(&bare, "{}").send();
        };
        let series = || Scrape::of(&api).0.into_keys().collect::<BTreeSet<_>>();

        (0..4).for_each(make_up);
        // The first scrape adds the series of its own route.
        series();
        let before = series();
        (4..30).for_each(make_up);
        assert_eq!(series(), before);

        let seen = Scrape::of(&api);
        assert_eq!(seen.values("method"), ["GET", "POST", "PUT", "other"].into());
        assert_eq!(seen.values("event_type"), ["", ORDER].into());
        assert_eq!(seen.values("version"), [""].into());
    }
}

/// One line that Prometheus cannot parse would lose it the whole scrape.
#[test]
fn a_name_with_quotes_and_backslashes_is_escaped() {
    for api in servers() {
        api.declare("a%22b%5Cn%C3%A9%5C", "{}").gives(201);
        api.validate(cloud_event(r#"a"b\né\"#, json!({}))).valid();
        assert_eq!(Scrape::of(&api).values("event_type"), [r#"a\"b\\né\\"#].into());
    }
}

#[test]
fn no_payload_subject_or_secret_is_shown() {
    for server in serve().env("EVENTRY_ADMIN_KEY", "private-key").on_each_store() {
        let api = server.with_key("private-key");
        api.set_up_order(json!({}));
        api.register("private-subject", numbered(1)).gives(200);
        let reader = api.make_key("private-name", "reader", &[]);
        let event = order().with("/source", "/private").with("/data/private", "private");
        reader.validate(&event).header("x-request-id", "private").valid();
        reader.validate(event.with("/data/speed", "private")).gives(422);
        reader.validate(event.with("/type", "private")).gives(422);
        reader.post("/api/v1/subjects/private-subject/versions/1/validate", r#""private""#).valid();
        server.with_key("private-guess").get("/subjects?private").gives(401);

        let text = server.get("/metrics").gives(200).text;
        let secret = reader.authorization().unwrap().trim_start_matches("Bearer ");
        assert!(!text.contains("private") && !text.contains(secret), "{text}");
        assert_eq!(Scrape::of(&server).sum(REQUESTS, &[("status", "401")]), 1.0);
    }
}

type Labels = BTreeMap<String, String>;

/// The value of each series, by its name and labels. The labels' values are left escaped.
struct Scrape(BTreeMap<(String, Labels), f64>);

impl Scrape {
    /// Fails on a line that is not well formed, and on a series that is there twice.
    fn of(api: &Client) -> Self {
        let label = r#"(\w+)="((?:[^"\\]|\\["\\n])*)""#;
        let sample = Regex::new(&format!(r"^(\w+)(?:\{{(?:{label},?)+\}})? (?<value>\S+)$"));
        let (sample, label) = (sample.unwrap(), Regex::new(label).unwrap());
        let text = api.get("/metrics").gives(200).text;
        assert!(text.ends_with("# EOF\n"));

        let mut series = BTreeMap::new();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let parts = sample.captures(line).expect(line);
            let labels =
                label.captures_iter(line).map(|pair| (pair[1].to_owned(), pair[2].to_owned()));
            let key = (parts[1].to_owned(), labels.collect());
            assert_eq!(series.insert(key, parts["value"].parse().expect(line)), None, "{line}");
        }
        Self(series)
    }

    /// The total of the metric's series that have these labels.
    #[track_caller]
    fn sum(&self, metric: &str, wanted: &[(&str, &str)]) -> f64 {
        let series: Vec<_> = self.0.iter().filter(|((name, _), _)| name == metric).collect();
        assert!(!series.is_empty(), "there is no {metric}");
        let fits = |labels: &Labels| wanted.iter().all(|(key, value)| labels[*key] == *value);
        series.into_iter().filter(|((_, labels), _)| fits(labels)).map(|(_, value)| value).sum()
    }

    fn values(&self, label: &str) -> BTreeSet<&str> {
        self.0.keys().filter_map(|(_, labels)| Some(labels.get(label)?.as_str())).collect()
    }
}

/// By hand, since the client sends only the methods that it knows.
fn status_of_method(api: &Client, method: &str) -> String {
    let host = api.url().trim_start_matches("http://");
    let (mut socket, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    write!(socket, "{method} /subjects HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n")
        .unwrap();
    socket.read_to_string(&mut answer).unwrap();
    answer.split(' ').nth(1).unwrap().to_owned()
}
