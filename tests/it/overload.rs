//! Too much work is refused with 503, and no client can keep what others need.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::thread::{self, available_parallelism};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{
    Client, Edit, Launch, ORDER, Server, Store, concurrently, eventually, order, order_schema,
    serve,
};

const BATCH: &str = "/api/v1/validate/batch";
const PROBE: &str = "GET /health/live HTTP/1.1\r\nhost: localhost\r\n\r\n";
const MIB: usize = 1 << 20;

/// None of this depends on the store.
fn start(launch: Launch) -> Server {
    launch.on(&Store::each().next().unwrap())
}

fn impatient() -> Launch {
    serve().option("--client-timeout-seconds", "2")
}

/// With room for large bodies of this many bytes in all.
fn cramped(bytes: usize) -> Launch {
    let options = ["--max-buffered-bytes", "--max-batch-bytes", "--max-event-bytes"];
    let launch = serve().option("--max-schema-bytes", "10000");
    options.iter().fold(launch, |launch, name| launch.option(name, &bytes.to_string()))
}

/// Valid events, of about this many bytes in all.
fn batch_of(bytes: usize) -> String {
    let event = order().to_string();
    format!("[{}]", vec![event.as_str(); bytes / (event.len() + 1)].join(","))
}

/// A connection that sends and reads only what it is told to.
struct Socket(TcpStream);

impl Socket {
    fn open(api: &Client, text: &str) -> Self {
        let stream = TcpStream::connect(api.url().trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(stream).sending(text)
    }

    /// The head of a POST whose body is yet to come.
    fn post(api: &Client, path: &str, length: usize) -> Self {
        let headers = format!("host: localhost\r\ncontent-length: {length}");
        Self::open(api, &format!("POST {path} HTTP/1.1\r\n{headers}\r\n\r\n"))
    }

    /// The server may have hung up, which shows in what is read.
    fn sending(self, text: &str) -> Self {
        (&self.0).write_all(text.as_bytes()).ok();
        self
    }

    /// Whether the server has answered or hung up.
    fn has_news(&self) -> bool {
        self.0.set_nonblocking(true).unwrap();
        let peeked = self.0.peek(&mut [0]);
        self.0.set_nonblocking(false).unwrap();
        !peeked.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }

    /// Never falls silent, and never finishes.
    fn drip_until_news(&self) {
        eventually("the server loses patience", || {
            (&self.0).write_all(b"a").ok();
            thread::sleep(Duration::from_millis(50));
            self.has_news()
        });
    }

    fn head(&self) -> String {
        let (mut head, mut byte) = (String::new(), [0]);
        while !head.ends_with("\r\n\r\n") {
            (&self.0).read_exact(&mut byte).unwrap();
            head.push(byte[0].into());
        }
        head
    }

    #[track_caller]
    fn gives(&self, status: u16) {
        let head = self.head();
        assert!(head.starts_with(&format!("HTTP/1.1 {status} ")), "{head}");
        assert!(status != 503 || head.contains("retry-after: "), "{head}");
    }

    /// All that comes until the server hangs up.
    fn rest(&self) -> String {
        let mut bytes = Vec::new();
        if let Err(error) = (&self.0).read_to_end(&mut bytes) {
            assert_eq!(error.kind(), ErrorKind::ConnectionReset, "the connection stayed open");
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[test]
fn validations_past_the_queue_get_503() {
    let api = start(serve().option("--max-waiting", "1"));
    api.set_up_order(json!({}));
    let (batch, cores) = (batch_of(MIB / 4), available_parallelism().unwrap().get());
    eventually("a batch is refused", || {
        let answers = concurrently(2 * cores + 8, |_| api.post(BATCH, &batch).send());
        let mut refused = false;
        for answer in answers.into_iter().filter(|answer| answer.status != 200) {
            answer.has_status(503).has_header("retry-after", "");
            refused = true;
        }
        refused
    });
    api.post(BATCH, &batch).gives(200);
}

#[test]
fn writes_past_the_queue_get_503_and_are_not_stored() {
    for api in serve().option("--max-waiting", "1").on_each_store() {
        let (mut round, level) = (0, json!({"compatibility": "FULL"}));
        eventually("a write is refused", || {
            round += 1;
            let path = |i: usize| format!("/config/s-{round}-{i}");
            let answers = concurrently(24, |i| api.put(&path(i), &level).send());
            let mut refused = false;
            for (i, answer) in answers.into_iter().enumerate() {
                if answer.status != 200 {
                    answer.has(json!({"error_code": 50301})).has_header("retry-after", "");
                    api.get(&path(i)).fails(40408);
                    api.put(&path(i), &level).gives(200);
                    refused = true;
                }
                api.get(&path(i)).gives(200);
            }
            refused
        });
    }
}

#[test]
fn an_apply_that_is_stored_is_not_refused_for_a_full_queue() {
    let api = start(serve().option("--max-waiting", "1"));
    let (mut round, mut refusals) = (0, 0);
    eventually("many applies are refused", || {
        round += 1;
        let name = |i: usize| format!("t-{round}-{i}");
        let bundle = |i| json!({"eventTypes": [{"name": name(i), "definition": {}}]});
        let answers = concurrently(24, |i| api.post("/api/v1/apply", bundle(i)).send());
        for (i, answer) in answers.into_iter().enumerate() {
            let is_stored =
                api.get(&format!("/api/v1/event-types/{}", name(i))).send().status == 200;
            assert_eq!(answer.status, if is_stored { 200 } else { 503 });
            refusals += usize::from(!is_stored);
        }
        refusals >= 50
    });
}

#[test]
fn bodies_past_the_buffer_get_503_until_there_is_room() {
    let api = start(cramped(MIB));
    api.set_up_order(json!({}));
    let batch = batch_of(MIB);
    let unfinished = [(); 2].map(|()| Socket::post(&api, BATCH, batch.len() + 1).sending(&batch));
    eventually("one is refused", || unfinished.iter().any(Socket::has_news));
    unfinished.iter().find(|socket| socket.has_news()).unwrap().gives(503);
    api.validate(order()).valid();

    drop(unfinished);
    eventually("the room is free", || api.post(BATCH, &batch).send().status == 200);
}

#[test]
fn the_unread_answer_to_a_batch_takes_room_in_the_buffer() {
    let api = start(cramped(16 * MIB));
    api.set_up_order(json!({}));
    // It comes back whole, and is more than the kernel will hold for a reader.
    let event = order().with("/data/note", "a".repeat(MIB));
    let batch = json!(vec![event; 12]).to_string();
    let unread = Socket::post(&api, &format!("{BATCH}?normalize=true"), batch.len());
    let unread = unread.sending(&batch);
    unread.gives(200);
    Socket::post(&api, BATCH, batch.len()).sending(&batch).gives(503);
    api.validate(order()).valid();

    drop(unread);
    eventually("the room is free", || {
        Socket::post(&api, BATCH, batch.len()).sending(&batch).head().starts_with("HTTP/1.1 200")
    });
}

#[test]
fn an_idle_connection_is_closed() {
    let api = start(impatient());
    let (unused, used) = (Socket::open(&api, ""), Socket::open(&api, PROBE));
    assert_eq!(unused.rest(), "");
    assert!(used.rest().starts_with("HTTP/1.1 200"));
}

#[test]
fn a_head_that_never_ends_is_cut_off() {
    let api = start(impatient());
    let slow = Socket::open(&api, "GET /subjects HTTP/1.1\r\nx-slow: ");
    slow.drip_until_news();
    assert_eq!(slow.rest(), "");
}

#[test]
fn a_body_that_never_ends_gets_408() {
    let api = start(impatient());
    let slow = Socket::post(&api, "/api/v1/validate", 50_000);
    slow.drip_until_news();
    slow.gives(408);
    assert!(slow.rest().contains("--client-timeout-seconds"));
}

#[test]
fn a_client_that_reads_no_answer_loses_its_place() {
    const REQUESTS: usize = 500;
    let api = start(impatient().option("--max-connections", "1"));
    let deaf = Socket::open(&api, &PROBE.replace("health/live", "openapi.json").repeat(REQUESTS));
    deaf.gives(200);
    Socket::open(&api, PROBE).gives(200);
    assert!(deaf.rest().matches("HTTP/1.1 200").count() < REQUESTS - 1);
}

#[test]
fn a_connection_past_the_limit_waits_for_a_place() {
    let api = start(serve().option("--max-connections", "2"));
    let [first, second, third] = [(); 3].map(|()| Socket::open(&api, PROBE));
    first.gives(200);
    second.gives(200);
    thread::sleep(Duration::from_millis(200));
    assert!(!third.has_news());
    drop(first);
    third.gives(200);
}

#[test]
fn small_requests_overtake_large_batches() {
    // Batches that ran on the async threads would take them all.
    let api = start(serve().env("TOKIO_WORKER_THREADS", "2"));
    api.set_up_order(json!({}));
    let batch = batch_of(8 * MIB);
    // The last byte is held back, so that the batches start together.
    let large = [(); 3].map(|()| Socket::post(&api, BATCH, batch.len() + 1).sending(&batch));
    let large = large.map(|socket| socket.sending(" "));
    for _ in 0..5 {
        api.validate(order()).valid();
        api.get("/subjects").gives(200);
    }
    assert!(!large.iter().any(Socket::has_news), "a batch was answered first");
    large.iter().for_each(|socket| socket.gives(200));
}

#[test]
fn an_answer_that_comes_before_the_body_leaves_the_connection_usable() {
    let api = start(serve().option("--max-event-bytes", "10"));
    let chunked = "POST /absent HTTP/1.1\r\nhost: localhost\r\ntransfer-encoding: chunked\r\n\r\n";
    let early = [
        (Socket::post(&api, "/absent", 2), 404, "{}"),
        (Socket::post(&api, "/api/v1/validate", 12), 413, "[1, 2, 3, 4]"),
        (Socket::open(&api, chunked), 404, "2\r\n{}\r\n0\r\n\r\n"),
    ];
    for (socket, status, body) in early {
        socket.gives(status);
        let next = socket.sending(body).sending(PROBE).head();
        assert!(next.contains("HTTP/1.1 200 "), "{next}");
    }
}

#[test]
fn checks_that_store_nothing_hold_up_no_write() {
    let api = start(serve());
    // Six pigeons and five holes: showing that nothing fits takes the checker all its steps.
    let sits = |pigeon, hole| json!({"required": [format!("{pigeon}-{hole}")]});
    let pigeons = (0..6).map(|p| json!({"anyOf": Vec::from_iter((0..5).map(|h| sits(p, h)))}));
    let holes = (0..5).map(|h| json!({"oneOf": Vec::from_iter((0..6).map(|p| sits(p, h)))}));
    let old = json!({"type": "object", "allOf": Vec::from_iter(pigeons.chain(holes))});
    let check = json!({"old": old, "new": false, "policy": "STRICT"}).to_string();
    let send = |_| Socket::post(&api, "/api/v1/compatibility", check.len()).sending(&check);
    let checks = Vec::from_iter((0..available_parallelism().unwrap().get() + 2).map(send));
    thread::sleep(Duration::from_millis(300));

    api.set_up_order(json!({}));
    api.post("/api/v1/apply", json!({"eventTypes": [{"name": "t", "definition": {}}]})).gives(200);
    api.check(ORDER, "latest", order_schema()).gives(200);
    assert!(!checks.iter().any(Socket::has_news), "a hard check was answered first");
}

#[test]
fn probes_overtake_the_plan_of_a_large_apply() {
    let api = start(serve().env("TOKIO_WORKER_THREADS", "1"));
    let types = (0..20_000).map(|n| json!({"name": format!("t{n}"), "definition": {}}));
    let bundle = json!({"eventTypes": Vec::from_iter(types)}).to_string();
    let plan = Socket::post(&api, "/api/v1/apply?dryRun=true", bundle.len()).sending(&bundle);

    // On the one async thread, the plan would make one probe wait for most of its time.
    let (start, mut longest) = (Instant::now(), Duration::ZERO);
    while !plan.has_news() {
        let sent = Instant::now();
        api.get("/health/live").gives(200);
        longest = longest.max(sent.elapsed());
    }
    plan.gives(200);
    assert!(longest < start.elapsed() / 3, "{longest:?} of {:?}", start.elapsed());
}
