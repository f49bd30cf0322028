//! Finding a stored version from each spelling that a client sends for it.
//!
//! `tests/cases/spellings.jsonl` has what `protoc` and Confluent's 8.3 Java classes make of each
//! schema. `spellings-0.1.0/` beside it has the database in which 0.1.0 registered them.

use std::fs;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::support::{
    Client, Edit, Server, Store, Workspace, avro_body, protobuf_body, serve, servers,
};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    name: String,
    schema_type: String,
    /// The text of `rules.proto`, if the schema imports it.
    rules: Option<String>,
    spellings: Vec<Spelling>,
}

#[derive(Deserialize)]
struct Spelling {
    clients: Vec<String>,
    schema: String,
    /// What Confluent stores, if that is another text.
    stored: Option<String>,
    /// What Confluent stores with `normalize`, if that differs again.
    normalized: Option<String>,
}

impl Case {
    fn named(name: &str) -> Self {
        lines::<Self>("spellings.jsonl").into_iter().find(|case| case.name == name).unwrap()
    }

    fn body(&self, schema: &str) -> Value {
        let reference = json!({"name": "rules.proto", "subject": "rules", "version": 1});
        let references = Vec::from_iter(self.rules.as_ref().map(|_| reference));
        json!({"schemaType": self.schema_type, "schema": schema, "references": references})
    }

    fn spelling(&self, client: &str) -> &Spelling {
        let sends = |spelling: &&Spelling| spelling.clients.iter().any(|name| name == client);
        self.spellings.iter().find(sends).unwrap()
    }

    fn sent_by(&self, client: &str) -> Value {
        self.body(&self.spelling(client).schema)
    }

    fn stored_for(&self, client: &str) -> Value {
        self.body(self.spelling(client).in_confluent(false))
    }
}

impl Spelling {
    fn in_confluent(&self, normalize: bool) -> &str {
        let normalized = self.normalized.as_ref().filter(|_| normalize);
        normalized.or(self.stored.as_ref()).unwrap_or(&self.schema)
    }
}

fn lines<T: DeserializeOwned>(file: &str) -> Vec<T> {
    let text = fs::read_to_string(format!("{CASES}/{file}")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn add_rules(api: &Client) {
    let rules = Case::named("proto-option-scalar-path").rules;
    api.register_body("rules", json!({"schemaType": "PROTOBUF", "schema": rules})).gives(200);
    api.put("/config", json!({"compatibility": "NONE"})).gives(200);
}

fn server_with_rules() -> Server {
    let api = servers().next().unwrap();
    add_rules(&api);
    api
}

#[track_caller]
fn import(api: &Client, subject: &str, id: u64, body: &Value) {
    api.put_mode(subject, "IMPORT").query("force=true").gives(200);
    api.register_body(subject, body.with("/id", id)).gives(200).has(json!({"id": id}));
    api.put_mode(subject, "READWRITE").gives(200);
}

/// The id that both a look-up and a registration give, or None if the look-up finds nothing.
fn found(api: &Client, subject: &str, body: &Value, normalize: bool) -> Option<u64> {
    let query = format!("normalize={normalize}");
    let id = api.look_up_body(subject, body).query(&query).send().json["id"].as_u64()?;
    api.register_body(subject, body).query(&query).gives(200).has(json!({"id": id}));
    Some(id)
}

#[test]
fn a_migrated_version_is_found_from_what_its_producer_sends() {
    let (api, mut ids, mut missed) = (server_with_rules(), 100.., Vec::new());
    for case in lines::<Case>("spellings.jsonl") {
        for (spelling, normalize) in
            case.spellings.iter().flat_map(|one| [(one, false), (one, true)])
        {
            let id = ids.next().unwrap();
            let subject = id.to_string();
            import(&api, &subject, id, &case.body(spelling.in_confluent(normalize)));
            if found(&api, &subject, &case.body(&spelling.schema), normalize) != Some(id) {
                missed.push(format!("{} {:?} normalize={normalize}", case.name, spelling.clients));
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn each_client_finds_what_another_has_registered() {
    let all = ["text", "java-parsed", "java-class", "descriptor"].as_slice();
    let with_dynamic = &[all, &["java-dynamic"]].concat()[..];
    let cases = [
        ("proto-map", &[with_dynamic, &["descriptor-json-names"]].concat()[..]),
        ("proto-json-name-default", with_dynamic),
        ("proto-confluent-meta-params", with_dynamic),
        ("proto-confluent-meta-doc-with-apostrophe", with_dynamic),
        ("proto-confluent-meta-in-io-confluent-package", with_dynamic),
        ("proto-reserved-list", with_dynamic),
        ("proto2-bytes-default", with_dynamic),
        ("proto2-extend-order", with_dynamic),
        ("proto-negative-enum-value", with_dynamic),
        ("proto-option-scalar-path", all),
        ("proto-option-key-repeated", all),
        ("proto-option-path-from-proto2-import", all),
        ("proto-option-float", all),
        ("proto2-group", &["text", "java-parsed", "descriptor"]),
    ];
    let (api, mut missed) = (server_with_rules(), Vec::new());
    for (name, clients) in cases {
        let case = Case::named(name);
        let ways = || clients.iter().flat_map(|client| [(client, false), (client, true)]);
        for (first, normalize) in ways() {
            let subject = format!("{name}.{first}.{normalize}");
            let registered = api.register_body(&subject, case.sent_by(first));
            let id = registered.query(&format!("normalize={normalize}")).send().json["id"].as_u64();
            for (second, normalize) in ways() {
                if id.is_none() || found(&api, &subject, &case.sent_by(second), normalize) != id {
                    missed.push(format!("{subject} from {second}.{normalize}"));
                }
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn what_confluent_drops_is_ignored_only_for_an_imported_version_and_in_that_form() {
    let case = Case::named("proto-option-scalar-path");
    let (without_option, descriptor) = (case.stored_for("descriptor"), case.sent_by("descriptor"));
    for store in Store::each() {
        let api = serve().on(&store);
        add_rules(&api);
        api.register_body("new", &without_option).gives(200);
        import(&api, "old", 100, &without_option);
        assert!(api.stop().success());

        let api = serve().on(&store);
        assert_eq!(found(&api, "new", &descriptor, false), None);
        assert_eq!(found(&api, "old", &descriptor, false), Some(100));
        assert_eq!(found(&api, "old", &case.sent_by("text"), true), None);
        api.register_body("old", case.sent_by("text")).gives(200).has(json!({"version": 2}));
        // A version that has the option is the closer one.
        api.look_up_body("old", &descriptor).gives(200).has(json!({"version": 2}));
    }

    let (api, case) =
        (servers().next().unwrap(), Case::named("avro-union-default-of-second-branch"));
    let without_default = case.body(case.spelling("text").in_confluent(true));
    api.register_body("new", &without_default).gives(200);
    import(&api, "old", 100, &without_default);
    assert_eq!(found(&api, "new", &case.sent_by("text"), true), None);
    assert_eq!(found(&api, "old", &case.sent_by("text"), false), None);
    assert_eq!(found(&api, "old", &case.sent_by("text"), true), Some(100));
}

#[test]
fn a_text_that_confluent_misreads_is_kept_and_found_only_where_it_was_imported() {
    let api = server_with_rules();
    let names = ["proto2-unicode-escape", "proto2-group-in-extend", "proto2-group-alone-in-oneof"];
    for (id, name) in (100..).zip(names) {
        let case = Case::named(name);
        let stored = case.spelling("text").in_confluent(true);
        api.register_body(&format!("new.{name}"), case.body(stored)).gives(200);
        assert_eq!(found(&api, &format!("new.{name}"), &case.sent_by("text"), true), None);

        let subject = &format!(":.old:{name}");
        import(&api, subject, id, &case.body(stored));
        let version = api.look_up_body(subject, case.sent_by("text")).query("normalize=true");
        version.gives(200).has(json!({"id": id, "schema": stored}));
    }
    let in_oneof = Case::named("proto2-group-alone-in-oneof").sent_by("text");
    assert_eq!(found(&api, ":.old:proto2-group-alone-in-oneof", &in_oneof, false), None);
}

#[test]
fn only_a_descriptor_is_found_without_the_options_that_it_does_not_carry() {
    let api = server_with_rules();
    for name in [
        "proto2-extension-declaration",
        "proto2-extension-declared-in-full",
        "proto2-option-with-source-retention",
        "proto-confluent-meta-empty-doc",
        "proto-confluent-meta-empty",
    ] {
        let case = Case::named(name);
        let (text, descriptor) = (case.sent_by("text"), case.sent_by("descriptor"));
        let id = api.register_body(name, &text).gives(200)["id"].as_u64();
        let bare = &format!("{name}.bare");
        let stored = api.register_body(bare, &descriptor).gives(200);
        let without_options = case.body(stored["schema"].as_str().unwrap());
        for normalize in [false, true] {
            assert_eq!(found(&api, name, &descriptor, normalize), id, "{name}");
            assert_eq!(found(&api, name, &without_options, normalize), None, "{name}");
            assert_eq!(found(&api, bare, &text, normalize), None, "{name}");
        }
    }
}

#[test]
fn an_extension_inside_an_option_is_found_from_the_descriptor() {
    let rules = r#"package rules; import "google/protobuf/descriptor.proto";
        message Text { extensions 1000 to max; }
        message Rule { optional Text text = 1; }
        extend google.protobuf.FieldOptions { optional Rule field = 5100; }"#;
    let mine = r#"package shop; import "rules.proto";
        extend rules.Text { optional bool is_sku = 1002; }"#;
    let text = r#"syntax = "proto3"; package shop; import "rules.proto"; import "mine.proto";
        message A { string s = 1 [(rules.field).text.(is_sku) = true]; }"#;
    let descriptor = "Cgd4LnByb3RvEgRzaG9wGgtydWxlcy5wcm90bxoKbWluZS5wcm90byIcCgFBEhcKAXMYASABKAlCCeK+\
                      AgUKA9A+AVIBc2IGcHJvdG8z";
    let file = |schema: &str, imports: &[&str]| {
        let reference =
            |name| json!({"name": format!("{name}.proto"), "subject": name, "version": 1});
        let references = Vec::from_iter(imports.iter().map(reference));
        json!({"schemaType": "PROTOBUF", "schema": schema, "references": references})
    };
    let api = servers().next().unwrap();
    api.register_body("rules", file(rules, &[])).gives(200);
    api.register_body("mine", file(mine, &["rules"])).gives(200);
    let registered = api.register_body("s", file(text, &["rules", "mine"]));
    let id = registered.query("normalize=true").gives(200)["id"].as_u64();
    // Normalizing has sorted the references, which a client sends in the order of its imports.
    for normalize in [true, false] {
        assert_eq!(found(&api, "s", &file(descriptor, &["rules", "mine"]), normalize), id);
    }
}

#[test]
fn spellings_that_confluent_held_apart_keep_their_own_ids() {
    let (api, case) = (server_with_rules(), Case::named("proto-map"));
    let clients = (100..).zip(["text", "java-dynamic", "descriptor", "descriptor-json-names"]);
    for (id, client) in clients.clone() {
        import(&api, "s", id, &case.stored_for(client));
    }
    api.versions("s").gives(200).is(json!([1, 2, 3, 4]));
    for (id, client) in clients {
        assert_eq!(found(&api, "s", &case.sent_by(client), false), Some(id), "{client}");
    }
}

#[test]
fn another_index_or_meaning_is_another_version() {
    let proto2 = |text: &str| json!({"schemaType": "PROTOBUF", "schema": text});
    let field = |declaration: &str| proto2(&format!("message M {{ {declaration}; }}"));
    let pairs = [
        ["message A {} message B {}", "message B {} message A {}"].map(proto2),
        ["message M { message A {} message B {} }", "message M { message B {} message A {} }"]
            .map(proto2),
        ["enum E { A = 1; B = 2; }", "enum E { B = 2; A = 1; }"].map(proto2),
        ["message M { optional group G = 1 {} }", "message M { optional G g = 1; message G {} }"]
            .map(proto2),
        [
            "message A {} message M { optional A a = 1; message A {} }",
            "message A {} message M { optional .A a = 1; message A {} }",
        ]
        .map(proto2),
        [
            proto2("message M { repeated int32 a = 1; }"),
            protobuf_body("message M { repeated int32 a = 1; }"),
        ],
        ["message M { int32 a = 1; }", "message M { optional int32 a = 1; }"].map(protobuf_body),
        ["optional int32 a = 1", "optional sint32 a = 1"].map(field),
        ["optional int32 a = 1", "oneof o { int32 a = 1; } reserved 2"].map(field),
        ["map<string, int32> a = 1", "map<string, int64> a = 1"].map(field),
        ["repeated int32 a = 1", "repeated int32 a = 1 [packed = true]"].map(field),
        ["optional int32 a = 1", r#"optional int32 a = 1 [json_name = "b"]"#].map(field),
        ["optional double a = 1 [default = 0.0001]", "optional double a = 1 [default = 0.0002]"]
            .map(field),
        ["optional int32 a = 1 [(x) = 1, (x) = 2]", "optional int32 a = 1 [(x) = 2, (x) = 1]"]
            .map(field),
    ];
    let api = server_with_rules();
    for (id, [old, new]) in (100..).zip(pairs) {
        import(&api, &id.to_string(), id, &old);
        api.look_up_body(&id.to_string(), new).fails(40403);
    }

    let group = ["message A {} optional group G = 1 {}", "optional group G = 1 {} message A {}"];
    for (version, members) in (1..).zip(group) {
        let file = proto2(&format!("message M {{ {members} }}"));
        api.register_body("group", file).gives(200).has(json!({"version": version}));
    }

    // In the descriptor the map's entry takes the index that `Line` has in the text.
    let case = Case::named("proto-map-before-message");
    import(&api, "map", 200, &case.stored_for("text"));
    assert_eq!(found(&api, "map", &case.sent_by("java-class"), false), None);
    assert_eq!(found(&api, "map", &case.sent_by("java-class"), true), Some(200));
}

#[test]
fn normalizing_on_either_side_makes_no_second_version() {
    let double = |default: Value| {
        let field = json!({"name": "a", "type": "double", "default": default});
        avro_body(json!({"type": "record", "name": "R", "fields": [field]}))
    };
    let object = json!({"schemaType": "JSON", "schema": r#"{"type":"object","title":"T"}"#});
    let api = servers().next().unwrap();
    for (format, first, second) in
        [("avro", double(json!(0)), double(json!(0.0))), ("json", object.clone(), object)]
    {
        for normalize in [false, true] {
            let subject = format!("{format}.{normalize}");
            let registered = api.register_body(&subject, &first);
            let id = registered.query(&format!("normalize={normalize}")).gives(200)["id"].as_u64();
            assert_eq!(found(&api, &subject, &second, !normalize), id, "{subject}");
        }
    }
}

#[test]
fn a_file_is_unchanged_if_its_subject_holds_another_spelling_of_it() {
    let (api, case) = (servers().next().unwrap(), Case::named("proto-map"));
    import(&api, "order", 100, &case.stored_for("descriptor-json-names"));
    let workspace = Workspace::empty();
    workspace.write("catalog/subjects/order.proto", &case.spelling("text").schema);
    for command in ["plan catalog", "apply catalog"] {
        workspace.eventry(command).on(&api).exits(0).mentions("No changes.");
    }
    api.versions("order").gives(200).is(json!([1]));
}

#[test]
fn an_edit_that_confluent_would_drop_is_a_change_in_a_file() {
    let record = |field: Value| json!({"type": "record", "name": "R", "fields": [field]});
    let field = json!({"name": "a", "type": ["null", "string"]});
    let api = servers().next().unwrap();
    import(&api, "r", 100, &avro_body(record(field.clone())));
    api.put_mode("r", "READWRITE").gives(200);
    api.configure("r", json!({"normalize": true}));
    let edited = record(field.with("/default", "x"));
    assert_eq!(found(&api, "r", &avro_body(&edited), true), Some(100));

    let workspace = Workspace::empty();
    workspace.write("catalog/subjects/r.avsc", edited);
    workspace.eventry("apply catalog").on(&api).exits(0).mentions("1 changed");
}

#[test]
fn the_order_of_a_wrappers_public_imports_counts() {
    let api = servers().next().unwrap();
    for name in ["A", "B"] {
        api.register_body(name, protobuf_body(format!("message {name} {{}}"))).gives(200);
    }
    let wrapper = |[first, second]: [&str; 2]| {
        let references =
            ["A", "B"].map(|name| json!({"name": name, "subject": name, "version": 1}));
        protobuf_body(format!(r#"import public "{first}"; import public "{second}";"#))
            .with("/references", json!(references))
    };
    api.register_body("w", wrapper(["A", "B"])).gives(200);
    api.look_up_body("w", wrapper(["B", "A"])).fails(40403);
}

#[test]
fn a_copy_of_a_registry_knows_which_versions_came_from_confluent() {
    let (source, case) = (server_with_rules(), Case::named("proto-option-scalar-path"));
    source.register_body("new", case.stored_for("descriptor")).gives(200);
    import(&source, "old", 100, &case.stored_for("descriptor"));
    let target = servers().next().unwrap();
    Workspace::empty().eventry(&format!("import --from {}", source.url())).on(&target).exits(0);
    assert_eq!(found(&target, "new", &case.sent_by("descriptor"), false), None);
    assert_eq!(found(&target, "old", &case.sent_by("descriptor"), false), Some(100));
}

#[test]
fn what_the_first_release_stored_registers_again_to_the_same_ids_also_in_a_copy() {
    #[derive(Deserialize)]
    struct Registration {
        subject: String,
        case: String,
        client: String,
        normalize: bool,
        id: u64,
        guid: String,
    }
    let store = Store::each().next().unwrap();
    let database = fs::read(format!("{CASES}/spellings-0.1.0/sqlite.db")).unwrap();
    fs::write(store.url().strip_prefix("sqlite://").unwrap(), database).unwrap();
    let (upgraded, copy) = (serve().on(&store), servers().next().unwrap());
    Workspace::empty().eventry(&format!("import --from {}", upgraded.url())).on(&copy).exits(0);
    for api in [upgraded, copy] {
        let mut missed = Vec::new();
        for old in lines::<Registration>("spellings-0.1.0/registrations.jsonl") {
            let request =
                api.register_body(&old.subject, Case::named(&old.case).sent_by(&old.client));
            let answer = request.query(&format!("normalize={}", old.normalize)).send().json;
            // This subject holds both spellings, and the text now renders exactly as its second version.
            if old.subject == "proto-option-key-repeated" {
                assert_eq!(answer["version"], 2);
            } else if answer["id"] != old.id || answer["guid"] != old.guid {
                missed.push(format!("{} from {}: {answer}", old.subject, old.client));
            }
        }
        assert!(missed.is_empty(), "{missed:#?}");

        // Its foreign guid shows that this one was imported.
        let descriptor = Case::named("proto-option-scalar-path").sent_by("descriptor");
        assert_eq!(found(&api, "migrated", &descriptor, false), Some(1000));
    }
}
