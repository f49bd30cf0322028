//! The catalog pages, as far as no browser is needed. `tests/clients/node` has one.

use serde_json::json;

use crate::support::{
    Client, Edit, ORDER, Request, avro_body, order, order_schema, protobuf_body, serve, servers,
};

const PAGE: &str = "/ui/event-types/shop.order.placed";

/// The event types or subjects that a list links to.
fn listed(api: &Client, path: &str) -> Vec<String> {
    let page = api.get(path).gives(200).text;
    let links = page.split(r#"<a class="name""#).skip(1);
    links.map(|link| link.split(['>', '<']).nth(1).unwrap().to_owned()).collect()
}

fn submit(api: &Client, fields: &[(&str, &str)]) -> Request {
    api.post(&format!("{PAGE}/try"), serde_urlencoded::to_string(fields).unwrap())
}

#[test]
fn the_index_is_searched_filtered_and_paged() {
    for api in servers() {
        api.get("/ui").gives(200).mentions("No event types yet");
        let description = "Übernight delivery";
        api.set_up_order(json!({"description": description, "consumers": ["Mail"], "group": "g"}));
        api.declare("old", json!({"publisher": "Shop", "deprecations": [{}]})).gives(201);
        for query in
            ["q=ORDER.pl", "q=%C3%BCber", "q=quantity+delivery", "consumer=mail", "group=g"]
        {
            assert_eq!(listed(&api, &format!("/ui?{query}")), [ORDER], "{query}");
        }
        for query in ["status=deprecated", "status=unchecked", "publisher=Shop&q=&status="] {
            assert_eq!(listed(&api, &format!("/ui?{query}")), ["old"], "{query}");
        }
        for query in ["q=minimum", "q=.*", "q=quantity+absent"] {
            api.get("/ui").query(query).gives(200).mentions("No event type matches");
        }

        (0..101).for_each(|n| drop(api.declare(&format!("many{n:03}"), "{}").gives(201)));
        assert_eq!(listed(&api, "/ui?q=many").len(), 100);
        api.get("/ui?q=many").gives(200).mentions("?q=many&#38;page=2");
        assert_eq!(listed(&api, "/ui?q=many&page=2"), ["many100"]);
        assert_eq!(listed(&api, "/ui?q=many&page=9"), ["many100"]);
    }
}

#[test]
fn a_migration_shows_who_reads_which_version() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.revise(ORDER, 2, order_schema().without("/properties/note")).gives(201);
        api.get(PAGE).gives(200).mentions("upcoming").mentions("Payload of version 1");
        let notice =
            json!({"version": 1, "sunset": "2999-01-01", "successor": format!("{ORDER}.v2")});
        let definition = json!({
            "versions": {"min": 1, "max": 2}, "deprecations": [notice],
            "aliases": ["old"], "consumers": ["Mail", "Till"], "consumerVersions": {"Till": 2},
        });
        api.declare(ORDER, definition).gives(200);

        let page = api.get(PAGE).gives(200).mentions("2999-01-01").mentions("placed?version=2");
        let row = |n| page.text.split("<tr").find(|row| row.contains(&format!(">Version {n}</a>")));
        let readers = |n| {
            ["Mail", "Till"]
                .map(|name| row(n).unwrap().split("</tr>").next().unwrap().contains(name))
        };
        assert_eq!([readers(1), readers(2)], [[true, false], [false, true]]);
        api.get("/ui/services").gives(200).mentions("reads 1 deprecated");
        api.revise(ORDER, 1, json!({"type": "null"})).problem(409).mentions("as version 3");
        api.get("/ui/services/mail").gives(200).mentions("v2 is out");
        api.get("/ui/event-types/old/history").gives(200).mentions("/note").mentions("removed");
    }
}

#[test]
fn the_history_says_who_wrote_each_revision_also_after_a_restart() {
    for store in crate::support::Store::each() {
        let launch = serve().env("EVENTRY_ADMIN_KEY", "secret");
        let first = launch.on(&store);
        first.with_key("secret").make_key("pipeline", "writer", &[]).set_up_order(json!({}));
        let api = launch.on(&store);
        api.with_key("secret").get(&format!("{PAGE}/history")).gives(200).mentions(">pipeline<");
    }
}

#[test]
fn subjects_of_each_format_have_their_pages() {
    for api in servers() {
        api.set_up_order(json!({}));
        let field = |name| json!({"name": name, "type": "long", "default": 0});
        let record = |fields| avro_body(json!({"type": "record", "name": "R", "fields": fields}));
        let versions = [
            ("a", [record(json!([field("id")])), record(json!([field("id"), field("cents")]))]),
            (
                "p",
                ["", "int64 cents = 2;"]
                    .map(|field| protobuf_body(format!("message M {{{field}}}"))),
            ),
            (
                ":.prod:j",
                [json!({}), json!({"cents": {}})].map(|properties| {
                    crate::support::schema_body(json!({"properties": properties}))
                }),
            ),
        ];
        for (subject, bodies) in versions {
            bodies.iter().for_each(|body| drop(api.register_body(subject, body).gives(200)));
            api.get(&format!("/ui/subjects/{subject}")).gives(200).mentions("<code>cents</code>");
            api.get(&format!("/ui/subjects/{subject}/history")).gives(200).mentions(">added<");
        }
        assert_eq!(listed(&api, "/ui/subjects?q=cents"), [":.prod:j", "a", "p"]);
        assert_eq!(listed(&api, "/ui/subjects?format=AVRO"), ["a"]);
        api.delete("/subjects/a").gives(200);
        assert_eq!(listed(&api, "/ui/subjects"), [":.prod:j", "p"]);
        api.get("/ui/subjects/a").gives(200).mentions("Version 2 is deleted");
    }
}

#[test]
fn a_reader_may_try_things_and_nothing_is_stored() {
    for api in serve().env("EVENTRY_ADMIN_KEY", "secret").on_each_store() {
        api.with_key("secret").set_up_order(json!({}));
        for path in ["/ui", PAGE, "/ui/map", "/ui/services", "/ui/subjects", "/ui/absent"] {
            api.get(path)
                .gives(401)
                .has_header("www-authenticate", "Basic")
                .mentions("needs a key");
        }
        submit(&api, &[("event", "{}")]).gives(401);
        api.get("/ui/assets/catalog.css").gives(200);

        let reader = api.with_key("secret").make_key("reader", "reader", &[]);
        reader.get(PAGE).gives(200).mentions("Bearer $EVENTRY_KEY");
        let event = format!("\u{feff}{:#}", order().with("/data/extra", 1)).replace('\n', "\r\n");
        submit(&reader, &[("event", &event)]).gives(200).mentions("<strong>Valid");
        submit(&reader, &[("event", &event), ("strict", "on")]).gives(200).mentions("1 error");
        submit(&reader, &[("event", "{")]).gives(200).mentions("cannot be read as JSON");
        let wider = order_schema().with("/properties/gift", json!({})).to_string();
        submit(&reader, &[("schema", &wider)]).gives(200).mentions("revision 1.1.0");
        submit(&reader, &[("schema", "[")]).gives(200).mentions("cannot be registered");
        reader.versions(ORDER).gives(200).is(json!([1]));
    }
}

#[test]
fn errors_are_pages_too() {
    for api in servers() {
        api.set_up_order(json!({}));
        let absent = ["/ui/x", "/ui/event-types/x", "/ui/services/x", "/ui/subjects/x/history"];
        let of_order = ["?version=2", "/history?to=1.0.1"].map(|suffix| format!("{PAGE}{suffix}"));
        for path in absent.into_iter().chain(of_order.iter().map(String::as_str)) {
            let page = api.get(path).gives(404).has_header("content-type", "text/html");
            page.has_header("content-security-policy", "default-src 'none'");
        }
        api.get("/ui?status=%3Cb%3E").gives(400).mentions("&#60;b&#62;");
    }
}

#[test]
fn only_a_browser_is_sent_from_the_root_to_the_catalog() {
    for api in servers() {
        let root = |accept| api.get("/").header("accept", accept);
        let browser = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
        root(browser).gives(302).has_header("location", "./ui").has_header("x-request-id", "-");
        for client in ["text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", "*/*"] {
            root(client).gives(200).is(json!({}));
        }
        api.get("/ui/map/?q=a").gives(302).has_header("location", "../../ui/map?q=a");
    }
}
