use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{OK, subscribed};
use crate::support::{Edit, ORDER, Received, contains, numbered, order_schema, servers};

#[test]
fn each_change_is_one_event_that_its_published_schema_accepts() {
    for api in servers() {
        api.post("/api/v1/apply", api.get("/api/v1/change-events").gives(200).json).gives(200);
        let receiver = subscribed(&api, "all", OK, json!({}));
        let deprecated = json!({"consumers": ["Till"], "deprecations": [{"sunset": "2999-01-01"}]});
        api.set_up_order(json!({}));
        api.declare(ORDER, json!({"consumers": ["Till"]})).gives(200);
        api.declare(ORDER, &deprecated).gives(200);

        // None of these changes anything that is announced.
        api.declare(ORDER, &deprecated).gives(200);
        api.revise(ORDER, 1, order_schema()).gives(200);
        api.revise(ORDER, 1, order_schema().without("/properties/note")).problem(409);
        api.revise(ORDER, 2, order_schema()).query("dryRun=true").gives(201);
        api.set_level("plain", "NONE");

        let of_order = format!("/api/v1/event-types/{ORDER}");
        api.delete(&format!("{of_order}/versions/1/schemas/1.0.0?force=true")).gives(204);
        api.delete(&of_order).query("force=true").gives(204);
        api.register("plain", numbered(1)).gives(200);
        api.delete("/subjects/plain/versions/1").gives(200);
        api.delete("/subjects/plain").query("permanent=true").gives(200);

        let expected = [
            ("event_type.declared", ORDER, json!({"versionRange": {"min": 1, "max": 1}})),
            ("schema.registered", ORDER, json!({"eventType": ORDER, "revision": "1.0.0"})),
            ("event_type.changed", ORDER, json!({"changed": ["consumers"]})),
            ("event_type.deprecated", ORDER, json!({"deprecations": [{"sunset": "2999-01-01"}]})),
            ("schema.deleted", ORDER, json!({"versions": [1], "eventVersion": 1})),
            ("event_type.deleted", ORDER, json!({"consumers": ["Till"]})),
            ("schema.registered", "plain", json!({"version": 1, "eventType": null})),
            ("schema.deleted", "plain", json!({"permanent": false})),
            ("schema.deleted", "plain", json!({"permanent": true, "versions": [1]})),
        ];
        api.await_deliveries("all", "delivered", expected.len());
        let mut events: Vec<Value> = receiver.requests().iter().map(Received::json).collect();
        events.sort_by_key(|event| event["data"]["sequence"].as_i64());
        let ids: BTreeSet<_> = events.iter().map(|event| event["id"].to_string()).collect();
        assert_eq!([events.len(), ids.len()], [expected.len(); 2]);
        for (event, (kind, subject, data)) in events.iter().zip(expected) {
            let wanted =
                json!({"type": format!("eventry.{kind}"), "subject": subject, "data": data});
            assert!(contains(event, &wanted), "{event:#} is not {wanted:#}");
            api.validate(event).query("strict=true").valid().warns(&[]);
        }
    }
}

#[test]
fn a_deprecation_announces_itself_in_a_chat_and_stays_text() {
    for api in servers() {
        let only = json!({"format": "slack", "events": ["eventry.event_type.deprecated"]});
        let chat = subscribed(&api, "chat", OK, only);
        api.set_up_order(json!({}));
        let notice = json!({"version": 1, "sunset": "2999-01-01", "reason": "<!channel> & co"});
        api.declare(ORDER, json!({"consumers": ["Till"], "deprecations": [notice]})).gives(200);

        let message = &chat.await_requests(1)[0];
        assert_eq!(message.header("content-type"), "application/json");
        let text = "Notice: version 1 of shop.order.placed is deprecated and may be removed from \
                    2999-01-01 (&lt;!channel&gt; &amp; co). Consumers affected: Till.";
        assert_eq!(message.json(), json!({"text": text, "mrkdwn": false}));
    }
}
