//! Dual publishing: each occurrence is handled once, whatever a consumer reads.

use super::shop::{Shop, twins};

const ONLY_V2: &str = "--min-version 2 --max-version 2";

#[test]
fn each_consumer_handles_one_twin_whichever_comes_first() {
    let Some(shop) = Shop::open() else { return };
    shop.producer("pay p-1 5 --versions 1,2").exits(0);
    shop.producer("pay p-2 5 --versions 2,1").exits(0);
    let _running = [
        shop.producer("relay"),
        shop.consumer("--name old"),
        shop.consumer("--name both --max-version 2"),
        shop.consumer(&format!("--name new {ONLY_V2}")),
    ];
    for (consumer, booked) in [
        ("old", ["p-1 v1", "p-2 v1"]),
        ("both", ["p-1 v1", "p-2 v2"]),
        ("new", ["p-1 v2", "p-2 v2"]),
    ] {
        shop.await_acknowledged(consumer, 4);
        assert_eq!(shop.booked(consumer), booked);
    }
    assert!(shop.dead_letters().is_empty());
}

#[test]
fn an_upgrade_between_two_twins_neither_repeats_nor_loses_a_payment() {
    let Some(shop) = Shop::open() else { return };
    let ([first_v1, first_v2], [second_v1, second_v2]) = (twins("p-1"), twins("p-2"));
    let old = shop.consumer("--max-attempts 100");
    shop.inject(first_v1);
    shop.inject(second_v2);
    old.await_output("UnsupportedVersion");
    drop(old);

    shop.inject(first_v2);
    shop.inject(second_v1);
    let _new = shop.consumer(&format!("--max-attempts 100 {ONLY_V2}"));
    shop.await_acknowledged("finance", 4);
    assert_eq!(shop.booked("finance"), ["p-1 v1", "p-2 v2"]);
    assert!(shop.dead_letters().is_empty());
}

#[test]
fn a_version_with_no_supported_twin_is_a_dead_letter_and_poisons_no_late_one() {
    let Some(shop) = Shop::open() else { return };
    let ([v1, v2], _consumer) = (twins("p-1"), shop.consumer("--max-attempts 2"));
    shop.inject(v2);
    shop.await_acknowledged("finance", 1);
    assert_eq!(shop.dead_letters(), ["finance unsupported_version"]);
    assert!(shop.booked("finance").is_empty());

    shop.inject(v1);
    shop.await_acknowledged("finance", 2);
    assert_eq!(shop.booked("finance"), ["p-1 v1"]);
}
