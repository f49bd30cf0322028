use std::process::Command;

use serde_json::json;

use super::{OK, subscribed};
use crate::support::{Edit, Manner, Received, Receiver, numbered, serve, servers};

const PATH: &str = "/api/v1/subscriptions/hook";

/// By the Standard Webhooks scheme, as `openssl` works it out.
fn assert_signed(request: &Received, key_command: &str) {
    let signed = ["webhook-id", "webhook-timestamp"].map(|name| request.header(name)).join(".");
    let script = format!(
        r#"key=$({key_command} | od -An -v -tx1 | tr -d ' \n')
           printf %s "$1" | openssl dgst -sha256 -mac HMAC -macopt "hexkey:$key" -binary | base64"#
    );
    let arguments = ["-c", &script, "sh", &format!("{signed}.{}", request.body)];
    let signature = String::from_utf8(Command::new("sh").args(arguments).output().unwrap().stdout);
    assert_eq!(request.header("webhook-signature"), format!("v1,{}", signature.unwrap().trim()));
    assert_eq!(request.header("webhook-id"), request.json()["id"]);
}

#[test]
fn a_webhook_is_signed_with_the_secret_that_was_given_or_made() {
    for api in servers() {
        let given = subscribed(&api, "given", OK, json!({"secret": "whsec_YSBnb29kIGtleQ=="}));
        let plain = subscribed(&api, "plain", OK, json!({"secret": "just some words"}));
        let receiver = Receiver::start(OK);
        let made = api.subscribe("hook", json!({"url": receiver.url})).gives(201);
        let made = made["secret"].as_str().unwrap().strip_prefix("whsec_").unwrap();
        api.register("a", numbered(1)).gives(200);

        assert_signed(&given.await_requests(1)[0], "printf 'a good key'");
        assert_signed(&plain.await_requests(1)[0], "printf 'just some words'");
        assert_signed(&receiver.await_requests(1)[0], &format!("echo {made} | base64 -d"));
    }
}

#[test]
fn secrets_are_never_shown_again_and_survive_an_edit() {
    for api in serve().option("--log", "trace").on_each_store() {
        let receiver = Receiver::start(Manner::Answer(500));
        let url = receiver.url.replace("//", "//me:hush1@") + "/hush2-and-a-long-token?key=hush3";
        let created = api.subscribe("hook", json!({"url": url, "secret": "hush4"})).gives(201);
        let shown = api.get(PATH).gives(200).json;
        assert_eq!(shown["url"], receiver.url.replace("//", "//***:***@") + "/***?***");

        let mut edited = shown.clone();
        edited["maxAttempts"] = json!(1);
        let replaced = api.put(PATH, edited).gives(200);
        let copy =
            api.subscribe("copy", shown.without("/name")).problem(422).mentions("hidden part");
        let closed = url.replace(receiver.url.split('/').nth(2).unwrap(), "127.0.0.1:1");
        api.subscribe("closed", json!({"url": closed, "maxAttempts": 1})).gives(201);
        api.register("a", numbered(1)).gives(200);

        let request = &receiver.await_requests(1)[0];
        assert_signed(request, "printf hush4");
        assert_eq!(request.header("authorization"), "Basic bWU6aHVzaDE=");
        let dead = ["hook", "closed"].map(|name| api.await_deliveries(name, "dead_letter", 1));
        let lists =
            ["/api/v1/subscriptions", "/api/v1/changes"].map(|path| api.get(path).gives(200));
        let answers = [created, replaced, copy].into_iter().chain(dead).chain(lists);
        for text in answers.map(|answer| answer.text).chain([api.log()]) {
            assert!(!text.contains("hush"), "{text}");
        }
    }
}

#[test]
fn a_chats_path_does_not_come_to_light_through_another_format() {
    for api in servers() {
        let chat = json!({"url": "http://127.0.0.1:1/hush", "format": "slack"});
        let shown =
            api.subscribe("hook", chat).gives(201).has(json!({"url": "http://127.0.0.1:1/***"}));
        api.subscribe("hook", json!({"url": shown["url"]})).problem(422).mentions("whole URL");
    }
}

#[test]
fn a_bad_definition_names_its_fault_and_not_its_password() {
    for api in servers() {
        let url = "http://me:hush@127.0.0.1:1/";
        for (definition, fault) in [
            (json!({"url": "ftp://me:hush@127.0.0.1/"}), "give one of https"),
            (json!({"url": "me:hush@127.0.0.1"}), "give one of https"),
            (json!({"url": "amqp://me:hush/x@127.0.0.1"}), "invalid port"),
            (json!({"url": "redis://:hush@127.0.0.1:1/changes"}), "`stream`"),
            (json!({"url": url, "secret": "whsec_hush!"}), "base64"),
            (json!({"url": "amqp://127.0.0.1:1?heartbeat=hush"}), "options"),
            (json!({"url": "amqps://127.0.0.1:1?cacertfile=hush"}), "only options"),
            (json!({"url": "amqp://127.0.0.1:1?heartbeat=1&heartbeat=2"}), "given once"),
            (json!({"url": "redis://127.0.0.1:1?password=hush"}), "only options"),
            (json!({"url": "redis://127.0.0.1:1", "secret": "hush"}), "only webhooks"),
            (json!({"url": url, "secret": ""}), "empty"),
            (json!({"url": url, "stream": "s"}), "does not apply"),
            (json!({"url": url, "events": ["x"]}), "eventry.schema.registered"),
            (json!({"url": url, "maxAttempts": 0}), "maxAttempts"),
            (json!({"url": url, "secrets": "x"}), "secrets"),
        ] {
            let refusal = api.subscribe("hook", definition).problem(422).mentions(fault);
            assert!(!refusal.text.contains("hush"), "{}", refusal.text);
        }
        api.get(PATH).problem(404).has(json!({"code": "subscription_not_found"}));
    }
}

#[test]
fn only_an_admin_may_subscribe() {
    for api in servers() {
        let writer = api.make_key("root", "admin", &[]).make_key("ci", "writer", &[]);
        let definition = json!({"url": "http://127.0.0.1:1/"});
        writer.subscribe("hook", &definition).problem(403);
        writer.subscribe("hook", &definition).query("dryRun=true").problem(403);
        writer.post(&format!("{PATH}/replay"), "").problem(403);
        writer.delete(PATH).problem(403);
    }
}

#[test]
fn a_mended_url_gets_the_backlog_and_a_new_subscription_does_not() {
    for api in servers() {
        let broken = subscribed(&api, "hook", Manner::Answer(500), json!({}));
        let _doomed = subscribed(&api, "again", Manner::Answer(500), json!({}));
        api.register("before", numbered(1)).gives(200);
        broken.await_requests(1);

        let mended = Receiver::start(OK);
        api.subscribe("hook", json!({"url": mended.url})).gives(200);
        api.delete("/api/v1/subscriptions/again").gives(204);
        let fresh = subscribed(&api, "again", OK, json!({}));
        api.register("after", numbered(2)).gives(200);
        mended.await_requests(2);
        api.await_deliveries("again", "pending", 0);
        let subjects: Vec<_> =
            fresh.requests().iter().map(|request| request.json()["subject"].take()).collect();
        assert_eq!(subjects, ["after"]);
    }
}
