//! No part of a database's URL is ignored, and no secret in it is logged.

use crate::support::{Database, serve};

const SECRET: &str = "s3cr3t";

#[test]
fn options_that_change_nothing_are_taken_and_never_logged() {
    let Some(database) = Database::create() else { return };
    let options =
        format!("sslpassword={SECRET}&connect_timeout=10&target_session_attrs=read-write");
    let url = format!("{}&{options}", database.url());
    let launch = serve().option("--database-url", &url).option("--log", "trace");
    let api = launch.in_folder(&std::env::temp_dir());
    api.get("/subjects").gives(200);
    assert!(!api.log().contains(SECRET));
}

#[test]
fn a_url_that_cannot_be_honoured_is_refused_without_its_secret() {
    let cases = [
        ("u@127.0.0.1:1/db?sslkey=key.pem&sslpassword=s3cr3t", "decrypt it"),
        ("u@127.0.0.1:1/db?pasword=s3cr3t", "option pasword"),
        ("u:s3cr3t@127.0.0.1:1/db?channel_binding=require", "option channel_binding"),
        ("u@127.0.0.1:1/db?password=first&s3cr3t", "percent-encoded"),
        ("localhost:1/s3cr3t@127.0.0.1:1/db", "percent-encoded"),
        ("localhost:1?s3cr3t@127.0.0.1:1/db?sslmode=require", "percent-encoded"),
    ];
    for (rest, cause) in cases {
        let refusal = serve().option("--database-url", &format!("postgres://{rest}")).refusal();
        assert!(refusal.contains(cause) && !refusal.contains(SECRET), "{refusal}");
    }
}
