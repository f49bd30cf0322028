//! Who may call. Here: `EVENTRY_ADMIN_KEY`, and what holds without it.

mod browser;
mod closing;
mod dry_runs;
mod keys;
mod oidc;
mod tls;

use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::support::{Edit, Launch, ORDER, numbered, order, serve, servers};

const KEY: &str = "a-key-that-is-only-for-these-tests";

/// Reserved for documentation, so even a server that failed to refuse could not bind it.
const NOT_LOOPBACK: &str = "192.0.2.1:0";

fn guarded() -> Launch {
    serve().env("EVENTRY_ADMIN_KEY", KEY)
}

fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}

/// Private keys are made anew for each run, so that none is ever committed.
fn shell(script: &str) -> Vec<u8> {
    let output = Command::new("/bin/sh").args(["-c", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn without_the_key_each_api_refuses_in_its_own_shape() {
    for api in guarded().on_each_store() {
        api.event_type(ORDER).problem(401).has_header("www-authenticate", "");
        api.declare(ORDER, "{}").problem(401);
        api.validate(order()).problem(401);
        api.get("/schemas/ids/1").fails(401);
        api.register("s", numbered(1)).fails(401);
        api.get("/subjects").header("authorization", &basic("", KEY)).gives(200).is(json!([]));
    }
}

#[test]
fn the_key_is_a_bearer_token_or_the_password_of_any_user() {
    for api in guarded().on_each_store() {
        for (authorization, status) in [
            (format!("Bearer {KEY}"), 200),
            (basic("anyone", KEY), 200),
            (format!("Bearer {KEY}x"), 401),
            (format!("Bearer {}", &KEY[..8]), 401),
            (basic(KEY, ""), 401),
            ("Bearer".to_owned(), 401),
            ("Basic not-base64".to_owned(), 401),
            (KEY.to_owned(), 401),
        ] {
            api.get("/subjects").header("authorization", &authorization).gives(status);
            api.get("/api/v1/envelopes").header("authorization", &authorization).gives(status);
        }
        assert!(!api.log().contains(KEY));
    }
}

#[test]
fn the_probes_and_the_api_docs_stay_open() {
    for api in guarded().on_each_store() {
        for path in ["/health/live", "/health/ready", "/docs/", "/openapi.json"] {
            api.get(path).gives(200);
        }
    }
}

#[test]
fn off_loopback_the_server_needs_a_key_and_a_named_database() {
    let open = serve().listen(NOT_LOOPBACK).option("--database-url", "sqlite://named.db").refusal();
    assert!(open.contains("EVENTRY_ADMIN_KEY"), "{open}");
    let unnamed = guarded().listen(NOT_LOOPBACK).refusal();
    assert!(unnamed.contains("--database-url"), "{unnamed}");
}

#[test]
fn payloads_are_never_logged() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.validate(order().with("/data/note", "confidential")).valid();
        api.validate(order().with("/data/speed", "confidential")).gives(422);
        api.validate("{confidential").problem(400);
        assert!(!api.log().contains("confidential"));
    }
}
