//! How the commands reach a server: proxies, certificates and redirects.

use serde_json::json;

use crate::support::{
    Manner, Receiver, Server, Workspace, make_certificates, schema_body, serve, servers,
};

fn on_sqlite() -> Server {
    servers().next().unwrap()
}

fn catalog() -> Workspace {
    let work = Workspace::empty();
    work.write("catalog/subjects/note.avsc", r#""string""#);
    work
}

#[test]
fn a_proxy_is_used_unless_the_host_is_exempt() {
    let (api, work) = (on_sqlite(), catalog());
    let proxy = Receiver::start(Manner::Answer(418));
    let address = proxy.url.trim_end_matches("/hook").replace("://", "://user:secret@");
    let plan = |no_proxy| {
        let plan = work.eventry("plan catalog").on(&api).env("ALL_PROXY", "").env("all_proxy", "");
        plan.env("HTTPS_PROXY", &address).env("NO_PROXY", no_proxy)
    };
    for no_proxy in ["*", "example.com, 127.0.0.1", "127.*", "*.0.0.1"] {
        plan(no_proxy).exits(0);
    }
    assert!(proxy.requests().is_empty());

    plan("example.com").exits(2).mentions("418");
    let request = &proxy.requests()[0];
    assert_eq!(request.header("host"), api.url().trim_start_matches("http://"));
    assert_eq!(request.header("proxy-authorization"), "Basic dXNlcjpzZWNyZXQ=");
}

#[test]
fn a_server_is_trusted_only_if_one_of_the_systems_authorities_signed_it() {
    let work = catalog();
    make_certificates(work.path());
    let file = |name| work.path().join(name).to_str().unwrap().to_owned();
    let launch = serve().option("--tls-cert", &file("server.crt"));
    let server = launch.option("--tls-key", &file("server.key")).in_folder(work.path());
    let plan = |authority| {
        let url = server.url().replace("http:", "https:");
        let plan = work.eventry(&format!("plan catalog --url {url}"));
        plan.env("SSL_CERT_FILE", &file(authority))
    };
    plan("right.crt").exits(0);
    plan("wrong.crt").exits(2).mentions("is unreachable").mentions("UnknownIssuer");
}

#[test]
fn plain_http_needs_no_certificate_authorities() {
    let (api, work) = (on_sqlite(), catalog());
    work.write("none/empty.crt", "");
    let plan = work.eventry("plan catalog").on(&api);
    plan.env("SSL_CERT_FILE", "none/empty.crt").env("SSL_CERT_DIR", "none").exits(0);
}

#[test]
fn a_redirect_is_reported_and_not_followed() {
    let server = Receiver::start(Manner::Answer(302));
    catalog().eventry(&format!("apply catalog --url {}", server.url)).exits(2).mentions("302");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn subjects_whose_names_are_dot_segments_are_imported() {
    let (source, target) = (on_sqlite(), on_sqlite());
    for name in ["%2E", "%2E%2E"] {
        let schema = schema_body(json!({"title": name}));
        source.post(&format!("/subjects/{name}/versions"), schema).gives(200);
    }
    Workspace::empty().eventry(&format!("import --from {}", source.url())).on(&target).exits(0);
    target.get("/subjects").gives(200).is(json!([".", ".."]));
}
