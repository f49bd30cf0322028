//! `eventry import`, from another Eventry and from a stand-in for an old Confluent.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::{Value, json};

use crate::support::{
    Client, Edit, ORDER, Server, Workspace, avro_body, numbered, order_schema, protobuf_body,
    schema_body, serve, servers,
};

const KEY: &str = "a-key-that-is-only-for-these-tests";

fn on_sqlite() -> Server {
    servers().next().unwrap()
}

#[track_caller]
fn import(from: &str, target: &Client, options: &str, status: i32) -> Value {
    let arguments = format!("import --from {from} --format json {options}");
    Workspace::empty().eventry(&arguments).on(target).exits(status).json()
}

/// A dry run must write nothing, and report what the import then does.
#[track_caller]
fn rehearse_and_import(from: &str, target: &Client, options: &str, status: i32) -> Value {
    let changes = read(target, "/api/v1/changes");
    let rehearsal = import(from, target, &format!("{options} --dry-run"), status);
    assert_eq!(read(target, "/api/v1/changes"), changes);
    let report = import(from, target, options, status);
    assert_eq!(rehearsal, report.with("/dryRun", true));
    report
}

fn read(api: &Client, path: &str) -> Value {
    api.get(path).gives(200).json
}

/// The test's own comparison, which leaves out only the timestamps.
#[track_caller]
fn assert_same(source: &Client, target: &Client) {
    let [wanted, held] = [source, target].map(|api| {
        let mut rows = read(api, "/schemas?subjectPrefix=:*:&deleted=true&revisions=true");
        rows.as_array_mut().unwrap().iter_mut().for_each(|row| row["ts"] = Value::Null);
        let others = ["/contexts", "/config", "/api/v1/envelopes", "/api/v1/event-types"];
        (rows, others.map(|path| read(api, path)))
    });
    assert_eq!(wanted, held);
}

fn referring_to(subject: &str) -> Value {
    let mut body = schema_body(json!({"$ref": "part.json"}));
    body["references"] = json!([{"name": "part.json", "subject": subject, "version": 1}]);
    body
}

fn order_with(field: &str, schema: Value) -> Value {
    let mut order = order_schema();
    order["properties"][field] = schema;
    order
}

fn take_back(api: &Client, revision: &str) {
    api.delete(&format!("/api/v1/event-types/{ORDER}/versions/1/schemas/{revision}")).gives(204);
}

#[test]
fn everything_is_copied_with_its_numbers() {
    let source = serve().seeded().on_each_store().next().unwrap();
    source.register("z-part", numbered(1)).gives(200);
    source.register_body("m-whole", referring_to("z-part")).gives(200);
    source.register_body(":.prod:a%2Fb", referring_to(":.zone:part")).fails(42201);
    source.register(":.zone:part", numbered(2)).gives(200);
    source.register_body(":.prod:a%2Fb", referring_to(":.zone:part")).gives(200);
    source.register_body("proto", protobuf_body("message M { int32 a = 1; }")).gives(200);
    let mut contract = avro_body(r#""int""#);
    contract["metadata"] = json!({"properties": {"owner": "shop"}});
    contract["ruleSet"] = json!({"domainRules": [{"name": "r", "type": "CEL", "expr": "true"}]});
    source.register_body("contract", contract).gives(200);
    source.register("z-part", numbered(3)).gives(200);
    source.delete("/subjects/z-part/versions/2").gives(200);
    source.register("gone", numbered(4)).gives(200);
    source.delete("/subjects/gone").gives(200);
    source.put_mode("moved", "IMPORT").gives(200);
    let guid = "11111111-2222-3333-4444-555555555555";
    let moved = json!({"schema": r#""long""#, "id": 500, "version": 7, "guid": guid});
    source.register_body("moved", moved).gives(200);

    // Revision 1.0.1 comes after 1.1.0, which no replay of the versions alone would give.
    source.set_up_order(json!({}));
    source.revise(ORDER, 1, order_with("oops", json!({"type": "string"}))).gives(201);
    take_back(&source, "1.1.0");
    let noted = |note| order_with("note", note);
    let deprecated = noted(json!({"type": "string", "deprecated": true}));
    source.revise(ORDER, 1, deprecated).gives(201).has(json!({"revision": "1.0.1"}));
    let mut removed = order_schema();
    removed["properties"].as_object_mut().unwrap().remove("note");
    source.revise(ORDER, 1, &removed).problem(409);
    source.revise(ORDER, 1, &removed).query("force=true").gives(201);

    let erased = source.register("erased", numbered(5)).gives(200)["id"].as_i64().unwrap();
    source.delete("/subjects/erased").gives(200);
    source.delete("/subjects/erased?permanent=true").gives(200);
    source.put("/config", json!({"compatibility": "FULL"})).gives(200);
    source.configure(":.prod:", json!({"normalize": true}));
    source.set_level("proto", "NONE");
    source.configure("nickname", json!({"alias": "contract"}));
    source.put("/mode", json!({"mode": "READONLY"})).gives(200);
    let changes = read(&source, "/api/v1/changes");

    for target in servers() {
        let report = rehearse_and_import(source.url(), &target, "", 0);
        assert!(report["notes"].to_string().contains("the default context is READONLY"));
        assert_same(&source, &target);
        for path in ["/config/:.prod:", "/config/proto", "/subjects/nickname/versions"] {
            target.get(path).gives(200).is(read(&source, path));
        }
        let nothing = json!({"versions": 0, "deletes": 0, "configs": 0, "definitions": 0});
        assert_eq!(import(source.url(), &target, "", 0)["copied"], nothing);
        target.register("new", numbered(6)).gives(200).has(json!({"id": erased + 1}));
        target.register(":.prod:new", numbered(6)).gives(200).has(json!({"id": 2}));
    }
    assert_eq!(read(&source, "/api/v1/changes"), changes);
}

#[test]
fn a_cut_over_catches_up_and_then_opens_the_target() {
    for target in servers() {
        let source = on_sqlite();
        source.register("a-part", numbered(1)).gives(200);
        source.register_body("whole", referring_to("a-part")).gives(200);
        source.configure("whole", json!({"compatibility": "NONE", "normalize": true}));
        source.set_level("a-part", "FULL");
        source.set_up_order(json!({}));
        source.revise(ORDER, 1, order_with("tip", json!({"type": "string"}))).gives(201);
        import(source.url(), &target, "--keep-import-mode", 0);
        target.register("early", numbered(2)).fails(42205);
        target.register("a-part", numbered(1)).gives(200);

        source.delete("/subjects/whole").gives(200);
        source.delete("/subjects/a-part").gives(200);
        source.configure("whole", json!({"normalize": null}));
        source.delete("/config/a-part").gives(200);
        take_back(&source, "1.1.0");
        source.revise(ORDER, 1, order_with("tip", json!({"type": "integer"}))).gives(201);
        source.declare(ORDER, json!({"publisher": "Shop"})).gives(200);
        let copied = json!({"versions": 1, "deletes": 3, "configs": 2, "definitions": 1});
        assert_eq!(rehearse_and_import(source.url(), &target, "", 0)["copied"], copied);
        assert_same(&source, &target);
        target.get("/config/whole").gives(200).is(json!({"compatibilityLevel": "NONE"}));
        target.register("late", numbered(2)).gives(200);
    }
}

#[test]
fn a_refused_schema_is_listed_and_the_rest_is_copied_beside_what_is_there() {
    let source = on_sqlite();
    let target = serve().option("--max-schema-bytes", "2000").on_each_store().next().unwrap();
    target.register(":.own:gone", numbered(1)).gives(200);
    target.delete("/subjects/:.own:gone").gives(200);
    source.register("small", numbered(2)).gives(200);
    source.register("big", json!({"title": "x".repeat(2100)})).gives(200);

    let rehearsal = import(source.url(), &target, "--dry-run", 2);
    assert!(rehearsal["refused"][0].as_str().unwrap().contains("the limit of 2000 bytes"));
    let arguments = format!("import --from {}", source.url());
    let said = Workspace::empty().eventry(&arguments).on(&target).exits(2);
    said.mentions("refused version 1 of 'big' (id 2)").mentions("is missing");
    target.versions("small").gives(200);
    target.versions(":.own:gone").query("deleted=true").gives(200).is(json!([1]));
    target.register("new", numbered(3)).gives(200).has(json!({"id": 3}));
}

#[test]
fn what_cannot_be_analysed_or_followed_is_copied_and_listed() {
    let (source, target) = (on_sqlite(), on_sqlite());
    let remote = schema_body(json!({"$ref": "https://example.com/a.json"}));
    let field = json!({"name": "a", "type": "string", "default": null});
    let lenient = avro_body(json!({"type": "record", "name": "R", "fields": [field]}));
    source.put("/mode", json!({"mode": "IMPORT"})).gives(200);
    let bodies = [("free", &remote), ("lenient", &lenient), ("remote", &remote)];
    for (id, (subject, body)) in (1..).zip(bodies) {
        source.register_body(subject, body.with("/id", id)).gives(200);
    }
    source.set_level("free", "NONE");

    let report = rehearse_and_import(source.url(), &target, "", 0);
    let lines = |list: &str| {
        Vec::from_iter(report[list].as_array().unwrap().iter().map(|line| line.as_str().unwrap()))
    };
    let [free, unreadable] = lines("unanalysable")[..] else { panic!("{report}") };
    assert!(free.starts_with("version 1 of 'free' (id 1): ") && unreadable.contains("example.com"));
    // The default that does not fit blocks nothing, since the latest version has it.
    let [uncomparable] = lines("blocked")[..] else { panic!("{report}") };
    assert!(uncomparable.starts_with("'remote': ") && uncomparable.contains("NONE"));
    assert_same(&source, &target);

    let work = Workspace::empty();
    let again = work.eventry(&format!("import --dry-run --from {}", source.url())).on(&target);
    again.exits(0).mentions("Would copy: versions 0").mentions("there already: 3");
    let exported = work.eventry("export out").on(&target).exits(0);
    exported.mentions("'remote' is left out, since it cannot be analysed");
    work.write("out/subjects/remote.json", remote["schema"].as_str().unwrap());
    work.eventry("plan out").on(&target).exits(0).mentions("No changes");
    work.write("out/subjects/remote.json", numbered(1));
    work.eventry("plan out").on(&target).exits(1).mentions("cannot be analysed");
}

#[test]
fn a_dry_run_meets_the_modes_of_the_target() {
    let (source, target) = (on_sqlite(), on_sqlite());
    source.register("frozen", numbered(1)).gives(200);
    target.put_mode("frozen", "READONLY").gives(200);
    let report = rehearse_and_import(source.url(), &target, "--keep-import-mode", 2);
    assert!(report["refused"].to_string().contains("read-only"), "{report}");
}

#[test]
fn names_references_and_settings_that_only_confluent_holds_are_adapted() {
    let source = on_sqlite();
    source.register("odd", numbered(1)).gives(200);
    source.register_body("whole", referring_to("odd")).gives(200);
    source.configure("whole", json!({"compatibility": "FULL", "compatibilityPolicy": "LENIENT"}));
    let url = relay(&source, &["/api/"], |body| {
        let text = body.to_string().replace(r#""odd","version":1}"#, r#""odd","version":-1}"#);
        *body =
            text.replace(r#""odd""#, r#""odd\n""#).replace("LENIENT", "LOGICAL").parse().unwrap();
    });
    let target = on_sqlite();
    let notes = rehearse_and_import(&url, &target, "", 0)["notes"].to_string();
    for note in ["is copied as '__renamed_", "and now to version 1", "LOGICAL becomes STRICT"] {
        assert!(notes.contains(note), "{notes}");
    }
    target.get("/schemas/ids/1/schema").gives(200).is(numbered(1));
    target
        .post("/api/v1/subjects/whole/versions/1/validate", "7")
        .gives(422)
        .has(json!({"valid": false}));
    let config = json!({"compatibilityLevel": "FULL", "compatibilityPolicy": "STRICT"});
    target.get("/config/whole").gives(200).is(config);
}

#[test]
fn a_conflict_stops_it_before_any_write() {
    let (source, target) = (on_sqlite(), on_sqlite());
    source.register("a", numbered(1)).gives(200);
    source.register("b", numbered(2)).gives(200);
    target.register("b", numbered(3)).gives(200);
    let changes = read(&target, "/api/v1/changes");
    let conflicts = json!([
        "version 1 of 'a' (id 1): on the target that id is another schema, in 'b'",
        "version 1 of 'b' (id 2): on the target that version has the id 1",
    ]);
    assert_eq!(rehearse_and_import(source.url(), &target, "", 2)["conflicts"], conflicts);
    assert_eq!(read(&target, "/api/v1/changes"), changes);
}

#[test]
fn an_imported_revision_must_fit_its_subject() {
    let api = on_sqlite();
    api.put_mode("a.v2", "IMPORT").gives(200);
    let body = |id, revision| json!({"schema": r#""int""#, "id": id, "revision": revision});
    api.register_body("a.v2", body(1, "2.1.0")).gives(200);
    for revision in ["2.1.0", "1.2.0", "2.2.0-beta", "2.18446744073709551615.0"] {
        api.register_body("a.v2", body(2, revision)).fails(42205);
    }
}

#[test]
fn a_source_that_cannot_be_read_is_named() {
    let source = serve().env("EVENTRY_ADMIN_KEY", KEY).on_each_store().next().unwrap();
    let (url, target) = (source.url().to_owned(), on_sqlite());
    let fails = |options: String| {
        Workspace::empty().eventry(&format!("import --from {options}")).on(&target).exits(2)
    };
    fails(url.clone()).mentions("reading the source").mentions("it needs a key");
    fails(format!("{url} --from-key wrong")).mentions("refused the key");
    fails(target.url().to_owned()).mentions("the same registry");
    import(&url, &target, &format!("--from-key me:{KEY}"), 0);
    source.stop();
    fails(url.clone()).mentions(&format!("{url} is unreachable"));
}

#[test]
fn an_old_registry_is_read_page_by_page() {
    let source = on_sqlite();
    thread::scope(|scope| {
        for first in 0..10 {
            let source = &*source;
            scope.spawn(move || {
                for n in (first..1100).step_by(10) {
                    source.register(&format!("s{}", n % 50), numbered(n)).gives(200);
                }
            });
        }
    });
    source.register_body("avro", avro_body(r#"{"type":"array","items":"int"}"#)).gives(200);
    source.delete("/subjects/s9/versions/22").gives(200);
    source.delete("/subjects/s8").gives(200);

    for lacks in [&["/api/", "/contexts"][..], &["/api/", "/contexts", "/schemas?"]] {
        let target = on_sqlite();
        let report = import(&relay(&source, lacks, make_old), &target, "", 0);
        assert_eq!(report["copied"]["versions"], 1101);
        assert_same(&source, &target);
        target.versions("s9").gives(200).is((1..22).collect());
        target.versions("s8").fails(40401);
    }
}

/// Relays reads with each answer edited, as from a Confluent, and is busy at first. Gives its URL.
fn relay(source: &Client, lacks: &'static [&str], edit: fn(&mut Value)) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, source) = (format!("http://{}", listener.local_addr().unwrap()), source.clone());
    let is_busy = AtomicBool::new(true);
    let answer = move |mut stream: TcpStream| {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let path = head[0].strip_prefix("GET ").expect("a read").split(' ').next().unwrap();
        let (status, mut body) = if lacks.iter().any(|route| path.starts_with(route)) {
            (404, json!({"error_code": 404, "message": "HTTP 404 Not Found"}))
        } else if is_busy.swap(false, Ordering::Relaxed) {
            (503, Value::Null)
        } else {
            let answer = source.get(path).send();
            (answer.status, answer.json)
        };
        edit(&mut body);
        write!(stream, "HTTP/1.1 {status} -\r\nconnection: close\r\n\r\n").unwrap();
        stream.write_all(body.to_string().as_bytes()).unwrap();
    };
    thread::spawn(move || listener.incoming().map_while(Result::ok).for_each(answer));
    url
}

fn make_old(body: &mut Value) {
    match body {
        Value::Array(rows) => {
            rows.truncate(1000);
            rows.iter_mut().for_each(make_old);
        }
        Value::Object(row) if row.contains_key("schema") => {
            row.retain(|name, value| !matches!(&**name, "guid" | "deleted") && value != "AVRO");
            let schema: Value = row["schema"].as_str().unwrap().parse().unwrap();
            row["schema"] = format!("{schema:#}").into();
        }
        _ => {}
    }
}
