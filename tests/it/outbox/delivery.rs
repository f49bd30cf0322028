use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::json;

use super::{OK, subscribed};
use crate::support::{Manner, Store, concurrently, eventually, numbered, serve, servers};

#[test]
fn a_failing_event_backs_off_becomes_a_dead_letter_and_is_replayed() {
    for api in servers() {
        let receiver = subscribed(&api, "hook", Manner::Answer(307), json!({"maxAttempts": 3}));
        api.register("a", numbered(1)).gives(200);
        api.register("b", numbered(1)).gives(200);
        let dead = api.await_deliveries("hook", "dead_letter", 2);
        let letter =
            json!({"attempts": 3, "lastError": "the receiver answered 307 Temporary Redirect"});
        let dead = dead.has(json!({"items": [letter, letter]}));

        // A redirect that was followed would show as more requests.
        let id = dead.each("items", "id")[0];
        let tries =
            receiver.requests().into_iter().filter(|request| request.header("webhook-id") == id);
        let times: Vec<_> = tries.map(|request| request.at).collect();
        assert_eq!(times.len(), 3);
        assert!(times[1] - times[0] >= Duration::from_millis(990));
        assert!(times[2] - times[1] >= Duration::from_millis(1990));

        receiver.behave(OK);
        let replay = || api.post("/api/v1/subscriptions/hook/replay", "");
        replay().query(&format!("id={id}")).gives(200).is(json!({"replayed": 1}));
        api.await_deliveries("hook", "delivered", 1).has(json!({"items": [{"messageId": id}]}));
        replay().gives(200).is(json!({"replayed": 1}));
        api.await_deliveries("hook", "delivered", 2);
        api.get("/metrics")
            .gives(200)
            .mentions(r#"eventry_deliveries_total{outcome="dead_letter"} 2"#);
    }
}

#[test]
fn a_receiver_that_hangs_holds_up_no_write_and_no_other_subscription() {
    for api in servers() {
        let stuck = subscribed(&api, "stuck", Manner::Hang, json!({}));
        let lively = subscribed(&api, "lively", OK, json!({}));
        api.register("first", numbered(0)).gives(200);
        stuck.await_requests(1);
        (1..=20).for_each(|n| drop(api.register("first", numbered(n)).gives(200)));

        let versions = lively
            .await_requests(21)
            .into_iter()
            .map(|request| request.json()["data"]["version"].take());
        assert_eq!(Vec::from_iter(versions), Vec::from_iter(1..=21));
        // All that happened while its first request was still open.
        assert_eq!(stuck.requests().len(), 1);
    }
}

#[test]
fn delivered_rows_are_pruned_and_dead_letters_are_kept() {
    for api in serve().option("--keep-delivered-seconds", "1").on_each_store() {
        let receiver = subscribed(&api, "hook", Manner::Answer(500), json!({"maxAttempts": 1}));
        api.register("a", numbered(1)).gives(200);
        api.await_deliveries("hook", "dead_letter", 1);
        receiver.behave(OK);
        api.register("b", numbered(1)).gives(200);
        for (status, count) in [("pending", 0), ("delivered", 0), ("dead_letter", 1)] {
            api.await_deliveries("hook", status, count);
        }
    }
}

#[test]
fn nodes_share_the_work_and_deliver_nothing_twice() {
    for store in Store::each() {
        let nodes = [serve().on(&store), serve().on(&store)];
        let receiver = subscribed(&nodes[0], "hook", OK, json!({}));
        concurrently(4, |writer| {
            for n in 0..25 {
                nodes[writer % 2].register(&format!("s{writer}-{n}"), numbered(n)).gives(200);
            }
        });
        nodes[1].await_deliveries("hook", "delivered", 100);
        assert_eq!(receiver.requests().len(), 100);
    }
}

#[test]
fn every_committed_change_arrives_though_the_receiver_is_down_and_a_node_is_killed() {
    let stores: Vec<_> = Store::each().collect();
    concurrently(stores.len(), |at| {
        let doomed = serve().on(&stores[at]);
        let receiver = subscribed(&doomed, "hook", Manner::Hang, json!({}));
        doomed.register("claimed", numbered(0)).gives(200);
        receiver.await_requests(1);
        receiver.behave(Manner::Answer(503));

        let survivor = serve().on(&stores[at]);
        let mut committed = BTreeSet::from(["claimed".to_owned()]);
        for (n, node) in (0..20).zip([&doomed, &survivor].into_iter().cycle()) {
            let subject = format!("s{n}");
            node.register(&subject, numbered(n)).gives(200);
            node.register(&subject, json!({"type": "null"})).fails(40901);
            committed.insert(subject);
        }
        doomed.signal("KILL");
        eventually("a delivery fails", || receiver.requests().len() > 1);
        receiver.behave(OK);
        survivor.await_deliveries("hook", "pending", 0);

        let (mut ids, mut arrived) = (BTreeMap::new(), BTreeSet::new());
        for request in receiver.requests() {
            let event = request.json();
            let subject = event["subject"].as_str().unwrap().to_owned();
            assert_eq!(event["data"]["version"], 1, "a refused change was announced");
            assert_eq!(*ids.entry(subject.clone()).or_insert(event["id"].clone()), event["id"]);
            arrived.extend((request.manner == OK).then_some(subject));
        }
        assert_eq!(arrived, committed);
    });
}

#[test]
fn a_stop_in_mid_batch_repeats_nothing_and_keeps_the_order() {
    for store in Store::each() {
        let first = serve().on(&store);
        let chat = subscribed(&first, "chat", Manner::Dawdle, json!({"format": "slack"}));
        let declare = |from: usize| {
            let types =
                (from..from + 150).map(|n| json!({"name": format!("t{n:03}"), "definition": {}}));
            first.post("/api/v1/apply", json!({"eventTypes": Vec::from_iter(types)})).gives(200);
        };
        declare(0);
        chat.await_requests(2);
        declare(150);
        assert!(first.stop().success());

        chat.behave(OK);
        serve().on(&store).await_deliveries("chat", "pending", 0);
        let texts: Vec<_> =
            chat.requests().iter().map(|request| request.json()["text"].take()).collect();
        let expected = (0..300).map(|n| format!("The event type t{n:03} is declared."));
        assert_eq!(texts, Vec::from_iter(expected));
    }
}

#[test]
fn a_receiver_that_asks_for_a_pause_gets_one() {
    for api in servers() {
        let chat = subscribed(&api, "chat", Manner::Answer(429), json!({"format": "slack"}));
        ["a", "b", "c"].iter().for_each(|name| drop(api.declare(name, "{}").gives(201)));
        let requests = chat.await_requests(2);
        assert!(requests[1].at - requests[0].at >= Duration::from_secs(1));
    }
}

#[test]
fn a_retry_after_that_is_a_date_holds_on_every_node() {
    let store = Store::each().last().unwrap();
    let nodes = [serve().on(&store), serve().on(&store)];
    let receivers = [429, 503, 500].map(|status| {
        subscribed(&nodes[0], &format!("hook-{status}"), Manner::Postpone(status, 4), json!({}))
    });
    nodes[1].register("a", numbered(1)).gives(200);
    for receiver in receivers {
        let requests = receiver.await_requests(2);
        assert!(requests[1].at - requests[0].at >= Duration::from_millis(3990));
    }
}

#[test]
fn an_event_for_a_receiver_that_is_gone_is_a_dead_letter_at_once() {
    for api in servers() {
        let receiver = subscribed(&api, "hook", Manner::Answer(410), json!({}));
        api.register("a", numbered(1)).gives(200);
        let letter = json!({"attempts": 1, "lastError": "the receiver answered 410 Gone"});
        api.await_deliveries("hook", "dead_letter", 1).has(json!({"items": [letter]}));
        assert!(api.log().contains("gave up on an event"));

        receiver.behave(OK);
        api.post("/api/v1/subscriptions/hook/replay", "").gives(200).is(json!({"replayed": 1}));
        api.await_deliveries("hook", "delivered", 1);
        assert_eq!(receiver.requests().len(), 2);
    }
}
