//! Field tables, their differences and the example, as the catalog pages show them.

use serde_json::json;

use crate::support::{ORDER, servers};

const PAGE: &str = "/ui/event-types/shop.order.placed";

#[test]
fn a_long_list_is_folded_and_its_changes_are_named() {
    let schema = |last: &str| {
        let values = (0..29).map(|at| format!("code{at}")).chain([last.to_owned()]);
        json!({"type": "object", "properties": {"c": {"enum": Vec::from_iter(values)}}})
    };
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        api.revise(ORDER, 1, schema("code29")).gives(201);
        api.get(PAGE).gives(200).mentions("<details>").mentions("code29");
        api.revise(ORDER, 2, schema("zz")).gives(201);
        let page = api.get(&format!("{PAGE}/history")).gives(200);
        page.mentions("Values removed").mentions("Values added");
    }
}

#[test]
fn an_example_that_is_not_valid_says_so() {
    let fields =
        json!({"ok": {"const": "kept"}, "a": {"type": "string", "pattern": r"^(\w+)-\1$"}});
    let schema = json!({"type": "object", "required": ["ok", "a"], "properties": fields});
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        assert!(!api.get(PAGE).gives(200).text.contains("is not valid"));
        api.revise(ORDER, 1, schema.clone()).gives(201);
        api.get(PAGE).gives(200).mentions("is not valid").mentions("&#34;ok&#34;:&#34;kept");
    }
}
