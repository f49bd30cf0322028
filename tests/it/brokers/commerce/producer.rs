use serde_json::{Value, json};

use super::shop::{STREAM, Shop};
use crate::support::{contains, eventually};

#[test]
fn a_payment_is_published_in_normal_form_and_booked() {
    let Some(shop) = Shop::open() else { return };
    let _running = [shop.producer("relay"), shop.consumer("")];
    shop.producer("pay p-1 1250").exits(0);
    shop.await_acknowledged("finance", 1);
    assert_eq!(shop.booked("finance"), ["p-1 v1"]);

    let entry = shop.redis.entries(STREAM).remove(0);
    let event: Value = serde_json::from_str(&entry.fields["event"]).unwrap();
    let expected = json!({"id": entry.fields["id"], "org_id": "tenant-17", "v": 1});
    assert!(contains(&event, &expected) && event["created_at"].is_string(), "{event}");
    let session = shop.session();
    eventually("the entry's id is recorded", || {
        session.texts("SELECT message_id FROM outbox WHERE status = 'delivered'") == [&*entry.id]
    });
}

#[test]
fn a_refused_event_or_a_rolled_back_transaction_publishes_nothing() {
    let Some(shop) = Shop::open() else { return };
    shop.producer("pay p-1 5").exits(0);
    assert!(shop.producer("pay p-2 0").exits(1).contains("the registry refused the event"));
    assert!(shop.producer("pay p-1 7").exits(1).contains("payments_pkey"));
    let session = shop.session();
    assert_eq!(session.texts("SELECT id FROM payments"), ["p-1"]);
    assert_eq!(session.texts("SELECT event::json #>> '{payload,cents}' FROM outbox"), ["5"]);
}

#[test]
fn payments_go_on_while_redis_is_down_and_are_booked_when_it_is_back() {
    let Some(mut shop) = Shop::open() else { return };
    let (relay, _consumer) = (shop.producer("relay"), shop.consumer(""));
    shop.producer("pay p-1 5").exits(0);
    shop.await_acknowledged("finance", 1);
    let session = shop.session();
    eventually("the delivery is recorded", || {
        session.texts("SELECT status FROM outbox") == ["delivered"]
    });

    shop.redis.kill();
    shop.producer("pay p-2 5").exits(0);
    relay.await_output("a delivery failed");
    shop.redis.boot();
    shop.await_acknowledged("finance", 2);
    assert_eq!(shop.booked("finance"), ["p-1 v1", "p-2 v1"]);
}
