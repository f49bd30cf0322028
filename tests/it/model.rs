//! Random commands on three nodes, compared with a serial run of the same commands on one server.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{
    Client, Dice, Edit, Launch, Request, Server, Store, avro_body, cloud_event, concurrently,
    protobuf_body, schema_body, serve,
};

const ADMIN_KEY: &str = "the-admin-key-of-the-model-test-0123456789";
const NODES: usize = 3;
const RACERS: usize = 6;

const CONTEXTS: [&str; 2] = ["", ":.eu:"];
const FORMATS: [&str; 3] = ["json", "avro", "proto"];
const TYPES: [&str; 2] = ["shop.paid", "shop.sent"];
const LEVELS: [&str; 5] = ["NONE", "NONE", "BACKWARD", "FORWARD", "FULL_TRANSITIVE"];

/// The fields that hold a clock's reading, in which two runs differ.
const TIMES: [&str; 4] = ["ts", "time", "registeredAt", "announcedAt"];

#[test]
fn commands_on_any_node_act_as_on_one_server() {
    let Some(mut trial) = Trial::start() else { return };
    let (mut dice, mut accepted) = (Dice::seeded(), 0);
    for _ in 0..3 {
        for _ in 0..150 {
            let command = Command::random(&mut dice);
            let answer = command.run(&trial.nodes[dice.below(NODES)], ADMIN_KEY);
            trial.replay(&command, ADMIN_KEY, &answer);
            accepted += usize::from(answer.status < 300);
        }
        trial.compare_everything(&mut dice);
    }
    assert!((180..400).contains(&accepted), "{accepted} of 450 commands were accepted");

    let changes = changes_after(&trial.serial, 0);
    let actions: BTreeSet<_> = changes.iter().map(|change| change["action"].as_str()).collect();
    assert!(actions.len() >= 11, "the commands did only {actions:?}");
    assert!(changes.iter().any(|change| change["forced"] == true));
}

/// Each racer has its own key, so the audit trail says whose commands landed, and in what order.
/// One that changed nothing has no place in that order, and only its lack of effect is checked.
#[test]
fn racing_commands_act_as_in_the_order_of_the_audit_trail() {
    let Some(mut trial) = Trial::start() else { return };
    let create_keys = |api: &Client| -> Vec<_> {
        let create = |i: usize| {
            let key = json!({"name": format!("racer-{i}"), "role": "admin"});
            let created = signed(api.post("/api/v1/keys", key), ADMIN_KEY).gives(201);
            created["secret"].as_str().unwrap().to_owned()
        };
        (0..RACERS).map(create).collect()
    };
    let (keys, serial_keys) = (create_keys(&trial.nodes[0]), create_keys(&trial.serial));

    let (mut dice, mut sequence) = (Dice::seeded(), changes_after(&trial.serial, 0).len());
    for _ in 0..60 {
        let commands: Vec<_> = (0..RACERS).map(|_| Command::random(&mut dice)).collect();
        let answers = concurrently(RACERS, |i| commands[i].run(&trial.nodes[i % NODES], &keys[i]));
        let mut changes = changes_after(&trial.nodes[dice.below(NODES)], sequence);
        sequence += changes.len();
        changes.dedup_by_key(|change| change["actor"].clone());
        for change in changes {
            let i = (0..RACERS).find(|i| change["actor"] == format!("racer-{i}")).unwrap();
            assert!(answers[i].status < 300, "{:?} was refused, and landed", commands[i]);
            trial.replay(&commands[i], &serial_keys[i], &answers[i]);
        }
    }
    trial.compare_everything(&mut dice);
    assert!(sequence >= 90, "only {sequence} of 360 commands changed anything");
}

struct Trial {
    store: Store,
    nodes: Vec<Server>,
    serial: Server,
}

fn launch() -> Launch {
    serve().option("--admin-key", ADMIN_KEY)
}

impl Trial {
    fn start() -> Option<Self> {
        let store = Store::postgres()?;
        let nodes = concurrently(NODES, |_| launch().on(&store));
        Some(Self { store, nodes, serial: launch().on(&Store::postgres()?) })
    }

    fn replay(&self, command: &Command, key: &str, answer: &Answer) {
        assert_eq!(answer.timeless(), command.run(&self.serial, key).timeless(), "{command:?}");
    }

    /// The fresh node then replaces an old one, which tests what it loaded and does not show.
    fn compare_everything(&mut self, dice: &mut Dice) {
        let fresh = launch().on(&self.store);
        for read in every_read(&self.serial) {
            let answer = read.run(&fresh, ADMIN_KEY);
            self.replay(&read, ADMIN_KEY, &answer);
            for node in &self.nodes {
                assert_eq!(read.run(node, ADMIN_KEY), answer, "{read:?}");
            }
        }
        self.nodes[dice.below(NODES)] = fresh;
    }
}

fn signed(request: Request, key: &str) -> Request {
    request.header("authorization", &format!("Bearer {key}"))
}

fn changes_after(api: &Client, sequence: usize) -> Vec<Value> {
    let request = api.get(&format!("/api/v1/changes?after={sequence}&limit=1000"));
    signed(request, ADMIN_KEY).gives(200)["items"].as_array().unwrap().clone()
}

/// The first read is confirmed, so the later ones that come from memory are current too.
fn every_read(serial: &Client) -> Vec<Command> {
    let schemas = "/schemas?subjectPrefix=:*:&deleted=true&aliases=true";
    let mut paths = Vec::from(
        [schemas, "/subjects", "/contexts", "/api/v1/event-types", "/api/v1/changes?limit=1000"]
            .map(str::to_owned),
    );
    for scope in scopes() {
        paths.extend(["config", "mode"].map(|setting| format!("/{setting}/{scope}")));
    }
    for subject in subjects() {
        paths.push(format!("/subjects/{subject}/versions/latest"));
        paths.push(format!("/subjects/{subject}/versions/1/referencedby"));
    }
    let mut by_id = BTreeSet::new();
    for version in signed(serial.get(schemas), ADMIN_KEY).gives(200).json.as_array().unwrap() {
        let [subject, guid] = ["subject", "guid"].map(|key| version[key].as_str().unwrap());
        let id = &version["id"];
        by_id.insert(format!("/schemas/ids/{id}?subject={subject}&fetchMaxId=true"));
        by_id.insert(format!("/schemas/guids/{guid}/ids"));
    }
    paths.extend(by_id);
    let mut verdicts = Vec::new();
    for name in TYPES {
        for version in [1, 2] {
            paths.push(format!("/api/v1/event-types/{name}/versions/{version}/schemas"));
        }
        for sent_as in [name, &format!("{name}.v2"), "shop.legacy"] {
            let event = cloud_event(sent_as, json!({"a": "text", "b": 1}));
            verdicts.push(Command::Post("/api/v1/validate".to_owned(), event));
        }
    }
    paths.into_iter().map(Command::Get).chain(verdicts).collect()
}

/// Few enough that commands meet. Each `part` is there to be referenced.
fn subjects() -> Vec<String> {
    let names = FORMATS.iter().flat_map(|format| [format.to_string(), format!("{format}-part")]);
    let names = names.chain(["nickname".to_owned()]);
    let plain = names.flat_map(|name| CONTEXTS.map(|context| format!("{context}{name}")));
    plain.chain(TYPES.map(str::to_owned)).collect()
}

/// What has a config and a mode.
fn scopes() -> Vec<String> {
    [subjects(), ["", ":.eu:", ":.__GLOBAL:"].map(str::to_owned).into()].concat()
}

#[derive(Debug, PartialEq)]
struct Answer {
    status: u16,
    body: Value,
}

impl Answer {
    fn timeless(&self) -> Self {
        fn clear(value: &mut Value) {
            match value {
                Value::Array(items) => items.iter_mut().for_each(clear),
                Value::Object(fields) => {
                    fields.retain(|key, _| !TIMES.contains(&key.as_str()));
                    fields.values_mut().for_each(clear);
                }
                _ => {}
            }
        }
        let mut body = self.body.clone();
        clear(&mut body);
        Self { status: self.status, body }
    }
}

#[derive(Debug)]
enum Command {
    Get(String),
    Post(String, Value),
    Put(String, Value),
    Delete(String),
}

impl Command {
    fn run(&self, api: &Client, key: &str) -> Answer {
        let request = match self {
            Self::Get(path) => api.get(path),
            Self::Post(path, body) => api.post(path, body),
            Self::Put(path, body) => api.put(path, body),
            Self::Delete(path) => api.delete(path),
        };
        let response = signed(request, key).send();
        assert!(response.status < 500, "{self:?} gave {}", response.text);
        Answer { status: response.status, body: response.json }
    }

    fn random(dice: &mut Dice) -> Self {
        let (subject, scope) = (dice.pick(&subjects()), dice.pick(&scopes()));
        let (force, permanent) = (dice.one_in(3), dice.one_in(2));
        let event_type = format!("/api/v1/event-types/{}", dice.pick(&TYPES));
        let version = 1 + dice.below(2);
        match dice.below(32) {
            0..=11 => registration(dice),
            12..=14 => {
                let version = dice.pick(&["1", "2", "latest"]);
                Self::Delete(format!(
                    "/subjects/{subject}/versions/{version}?permanent={permanent}"
                ))
            }
            15..=17 => Self::Delete(format!("/subjects/{subject}?permanent={permanent}")),
            18 | 19 => {
                Self::Put(format!("/config/{scope}"), json!({"compatibility": dice.pick(&LEVELS)}))
            }
            20 => {
                let path = format!("/config/{}nickname", dice.pick(&CONTEXTS));
                Self::Put(path, json!({"alias": dice.pick(&FORMATS)}))
            }
            21 => {
                let mode = dice.pick(&["READWRITE", "READWRITE", "READONLY", "IMPORT"]);
                Self::Put(format!("/mode/{subject}?force={force}"), json!({"mode": mode}))
            }
            22 => Self::Delete(format!("/config/{scope}")),
            23 => Self::Delete(format!("/mode/{scope}?recursive=true")),
            24 | 25 => {
                let definition = json!({
                    "versions": {"min": 1, "max": version},
                    "aliases": dice.pick(&[json!([]), json!(["shop.legacy"])]),
                    "deprecations": dice.pick(&[json!([]), json!([{"sunset": "2999-01-01"}])]),
                });
                Self::Put(format!("{event_type}?force={force}"), definition)
            }
            26..=29 => {
                let path = format!("{event_type}/versions/{version}/schemas?force={force}");
                Self::Post(path, json_schema(&fields(dice)))
            }
            30 => {
                let revision = format!("{version}.{}.0", dice.below(2));
                Self::Delete(format!("{event_type}/versions/{version}/schemas/{revision}"))
            }
            _ if dice.one_in(3) => Self::Delete("/contexts/.eu".to_owned()),
            _ => Self::Delete(format!("{event_type}?force={force}")),
        }
    }
}

/// A field's name, its number, and its type: now and then one that breaks compatibility.
type Field = (&'static str, usize, &'static str);

fn fields(dice: &mut Dice) -> Vec<Field> {
    let names = ["a", "b", "c"].into_iter().zip(1..).take(1 + dice.below(3));
    names.map(|(name, n)| (name, n, if dice.one_in(6) { "boolean" } else { "string" })).collect()
}

fn registration(dice: &mut Dice) -> Command {
    let (format, fields) = (dice.pick(&FORMATS), fields(dice));
    let (name, record) = match dice.below(8) {
        0 => ("nickname".to_owned(), "Whole"),
        1..=3 => (format!("{format}-part"), "Part"),
        _ => (format.to_owned(), "Whole"),
    };
    let refers = record == "Whole" && dice.one_in(2);
    let mut body = match format {
        "json" if refers => {
            schema_body(json_schema(&fields).with("/properties/part", json!({"$ref": "Part"})))
        }
        "json" => schema_body(json_schema(&fields)),
        "avro" => avro_record(record, &fields, refers),
        _ => protobuf_message(record, &fields, refers),
    };
    if refers {
        let (subject, version) = (format!("{format}-part"), dice.pick(&[1, 1, 2, -1]));
        body["references"] = json!([{"name": "Part", "subject": subject, "version": version}]);
    }
    if dice.one_in(10) {
        // As an import does.
        body = body.with("/id", 100 + dice.below(20));
    }
    let (context, normalize) = (dice.pick(&CONTEXTS), dice.one_in(3));
    Command::Post(format!("/subjects/{context}{name}/versions?normalize={normalize}"), body)
}

fn json_schema(fields: &[Field]) -> Value {
    let properties = fields.iter().map(|(name, _, kind)| (*name, json!({"type": kind})));
    json!({"type": "object", "properties": properties.collect::<Value>()})
}

fn avro_record(name: &str, fields: &[Field], refers: bool) -> Value {
    let fields = fields.iter().map(|(name, _, kind)| (*name, *kind));
    let fields = fields.chain(refers.then_some(("part", "Part")));
    let fields =
        fields.map(|(name, kind)| json!({"name": name, "type": ["null", kind], "default": null}));
    avro_body(json!({"type": "record", "name": name, "fields": fields.collect::<Value>()}))
}

fn protobuf_message(name: &str, fields: &[Field], refers: bool) -> Value {
    let field = |&(name, number, kind): &Field| {
        format!("{} {name} = {number};", if kind == "boolean" { "bool" } else { kind })
    };
    let fields: String = fields.iter().map(field).collect();
    let (import, part) = if refers { (r#"import "Part";"#, "Part part = 9;") } else { ("", "") };
    protobuf_body(format!("{import} message {name} {{ {fields} {part} }}"))
}
