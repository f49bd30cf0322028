use super::shop::{DEAD_LETTERS, STREAM, Shop, twins};
use crate::support::{Edit, Example, eventually};

/// Starts a consumer and has it book `p-0`, so that its tables are there.
fn working_consumer(shop: &Shop, arguments: &str) -> Example {
    let consumer = shop.consumer(arguments);
    shop.inject(&twins("p-0")[0]);
    shop.await_acknowledged("finance", 1);
    consumer
}

/// Kills a consumer while its handler is at work on `p-1`.
fn kill_in_mid_handler(shop: &Shop) {
    let (consumer, session) = (working_consumer(shop, ""), shop.session());
    session.run("BEGIN; LOCK ledger");
    shop.inject(&twins("p-1")[0]);
    let waiting = "SELECT mode FROM pg_locks WHERE relation = 'ledger'::regclass AND NOT granted \
                   AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    eventually("the handler waits for the lock", || !session.texts(waiting).is_empty());
    drop(consumer);
    session.run("COMMIT");
}

#[test]
fn duplicates_are_acknowledged_and_not_handled_again_by_any_instance() {
    let Some(shop) = Shop::open() else { return };
    let _running = [shop.consumer(""), shop.consumer(""), shop.consumer("--name crm")];
    for number in 0..10 {
        let [event, _] = twins(&format!("p-{number}"));
        for _ in 0..3 {
            shop.inject(&event);
        }
    }
    for consumer in ["finance", "crm"] {
        shop.await_acknowledged(consumer, 30);
        assert_eq!(
            shop.booked(consumer),
            Vec::from_iter((0..10).map(|number| format!("p-{number} v1")))
        );
    }
    assert!(shop.dead_letters().is_empty());
}

#[test]
fn a_failure_holds_up_nothing_and_is_retried() {
    let Some(shop) = Shop::open() else { return };
    let consumer = working_consumer(&shop, "--max-attempts 100");
    shop.session().run("ALTER TABLE ledger ADD CONSTRAINT fault CHECK (payment_id <> 'p-1')");
    let failing = shop.inject(&twins("p-1")[0]);
    let next = shop.inject(&twins("p-2")[0]);
    consumer.await_output(&format!("{next} attempt 1: Handled"));
    consumer.await_output(&format!("{failing} attempt 2: Failed"));

    shop.session().run("ALTER TABLE ledger DROP CONSTRAINT fault");
    shop.await_acknowledged("finance", 3);
    assert_eq!(shop.booked("finance"), ["p-0 v1", "p-1 v1", "p-2 v1"]);
    assert!(shop.dead_letters().is_empty());
}

#[test]
fn an_exhausted_failure_is_a_dead_letter_that_can_be_replayed() {
    let Some(shop) = Shop::open() else { return };
    let _consumer = working_consumer(&shop, "--max-attempts 3");
    shop.session().run("ALTER TABLE ledger ADD CONSTRAINT fault CHECK (payment_id <> 'p-1')");
    let failing = shop.inject(&twins("p-1")[0]);
    shop.await_acknowledged("finance", 2);
    assert_eq!(shop.dead_letters(), ["finance handler_failed"]);
    let dead = shop.redis.entries(DEAD_LETTERS).remove(0);
    assert_eq!(dead.fields["entry"], failing);
    assert!(dead.fields["error"].contains("fault"), "{dead:?}");
    let millis = |id: &str| id.split_once('-').unwrap().0.parse::<u64>().unwrap();
    assert!(millis(&dead.id) - millis(&failing) >= 2900, "it waits for 1 s and then for 2 s");

    shop.session().run("ALTER TABLE ledger DROP CONSTRAINT fault");
    shop.inject(&dead.fields["event"]);
    shop.await_acknowledged("finance", 3);
    assert_eq!(shop.booked("finance"), ["p-0 v1", "p-1 v1"]);
}

#[test]
fn malformed_entries_are_dead_letters_at_once_and_other_types_are_passed_over() {
    let Some(shop) = Shop::open() else { return };
    let [event, _] = twins("p-1");
    shop.redis.run::<String>(&["XADD", STREAM, "*", "note", "no event"]);
    shop.inject("{");
    shop.inject(event.with("/id", "no uuid"));
    shop.inject(event.with("/type", "commerce.refund.issued"));
    shop.inject(&event);
    let _consumer = shop.consumer("--max-attempts 100");
    shop.await_acknowledged("finance", 5);
    assert_eq!(shop.dead_letters(), ["finance malformed"; 3]);
    assert_eq!(shop.redis.entries(DEAD_LETTERS)[0].fields["note"], "no event");
    assert_eq!(shop.booked("finance"), ["p-1 v1"]);
}

#[test]
fn what_a_killed_consumer_had_pending_is_taken_over() {
    let Some(shop) = Shop::open() else { return };
    kill_in_mid_handler(&shop);
    let _heir = shop.consumer("");
    shop.await_acknowledged("finance", 2);
    assert_eq!(shop.booked("finance"), ["p-0 v1", "p-1 v1"]);
}

#[test]
fn an_event_whose_last_attempt_ended_in_a_crash_is_not_run_again() {
    let Some(shop) = Shop::open() else { return };
    kill_in_mid_handler(&shop);
    let _heir = shop.consumer("--max-attempts 1");
    shop.await_acknowledged("finance", 2);
    assert_eq!(shop.booked("finance"), ["p-0 v1"]);
    assert_eq!(shop.dead_letters(), ["finance handler_failed"]);
}

#[test]
fn an_outage_of_the_database_makes_no_dead_letters() {
    let Some(shop) = Shop::open() else { return };
    let consumer = working_consumer(&shop, "--max-attempts 2");
    shop.database.go_down();
    shop.inject(&twins("p-1")[0]);
    eventually("it has tried often", || consumer.output().matches("reconnecting").count() >= 3);
    shop.database.come_back();
    shop.await_acknowledged("finance", 2);
    assert_eq!(shop.booked("finance"), ["p-0 v1", "p-1 v1"]);
}
