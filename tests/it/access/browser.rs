//! What another site's page can make a browser send.

use serde_json::json;

use super::{KEY, guarded};
use crate::support::{numbered, servers};

#[test]
fn a_write_from_another_site_is_refused() {
    for api in servers() {
        for (header, value) in [
            ("origin", "https://elsewhere.example"),
            ("origin", "http://127.0.0.1:1"),
            ("origin", "null"),
            ("sec-fetch-site", "cross-site"),
            ("sec-fetch-site", "same-site"),
        ] {
            api.register("s", numbered(1)).header(header, value).fails(403);
            api.declare("shop.a", "{}").header(header, value).problem(403);
        }
        api.get("/subjects").gives(200).is(json!([]));
        api.register("s", numbered(1)).header("origin", api.url()).gives(200);
        api.register("s", numbered(2)).header("sec-fetch-site", "same-origin").gives(200);
    }
}

#[test]
fn an_open_server_answers_only_to_its_own_names() {
    for api in servers() {
        for own in ["localhost:8081", "LOCALHOST", "[::1]:8081", "127.0.0.1"] {
            api.get("/subjects").header("host", own).gives(200);
        }
        for foreign in ["elsewhere.example", "localhost.example:8081", "127.0.0.1.example"] {
            api.get("/subjects").header("host", foreign).fails(403);
        }
    }
    for api in guarded().on_each_store() {
        api.with_key(KEY).get("/subjects").header("host", "registry.example").gives(200);
    }
}
