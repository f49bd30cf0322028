//! Trees of files under `subjects/`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Workspace, protobuf_body, serve};

const ORDER: &str = "c/subjects/shop/v1/order.proto";
const MONEY: &str = "c/subjects/common/money.proto";

fn proto(declarations: &str) -> String {
    format!("syntax = \"proto3\";\n{declarations}")
}

fn shop() -> Workspace {
    let work = Workspace::empty();
    let order = r#"import "common/money.proto"; message Order { Money total = 1; }"#;
    work.write(ORDER, proto(order)).write(MONEY, proto("message Money { int64 cents = 1; }"));
    work
}

fn subjects(api: &Client) -> Value {
    api.get("/subjects").gives(200).json
}

/// Exports to `out`, and applies that to an empty server, which must then hold the same.
#[track_caller]
fn move_by_export(work: &Workspace, api: &Client) {
    work.eventry("export out").on(api).exits(0);
    work.eventry("plan out").on(api).exits(0).mentions("No changes.");
    let data = Workspace::empty();
    let fresh = serve().in_folder(data.path());
    work.eventry("apply out").on(&fresh).exits(0);
    assert_eq!(subjects(&fresh), subjects(api));
}

#[test]
fn each_file_is_the_subject_of_its_path_and_is_checked() {
    let work = shop();
    let api = serve().in_folder(work.path());
    let record = |name, field| json!({"type": "record", "name": name, "fields": [{"name": "a", "type": field}]});
    work.write("c/subjects/shop/v1/cart.avsc", record("Cart", "Item"));
    work.write("c/subjects/shop/v1/item.avsc", record("Item", "int"));
    work.write("c/subjects/shop/v2/item.avsc", record("Item", "long"));
    work.write("c/subjects/shop/v1/note.json", json!({"$ref": "../../top.json"}));
    work.write("c/subjects/top.json", "{}").write("c/subjects/buf.yaml", "version: v2");
    work.eventry("apply c").on(&api).exits(0).mentions("7 new");

    for (subject, target) in [
        ("order.proto", "common/money.proto"),
        ("cart.avsc", "shop/v1/item.avsc"),
        ("note.json", "top"),
    ] {
        let stored = api.get(&format!("/subjects/shop%2Fv1%2F{subject}/versions/1")).gives(200);
        assert_eq!(stored.each("references", "subject"), [target]);
    }
    move_by_export(&work, &api);
    assert!(work.path().join("out/subjects/common/money.proto").is_file());
    assert!(!work.path().join("out/overrides.yaml").exists());

    work.write(MONEY, proto("message Money { string cents = 1; }"));
    work.eventry("apply c").on(&api).exits(1).mentions(MONEY);
    work.eventry("plan c --against out").exits(1).mentions(MONEY);
}

#[test]
fn a_file_keeps_its_subject_when_the_layout_starts_or_stops_to_refer_to_it() {
    let user = proto(r#"import "common/money.proto"; message Bill { Money sum = 1; }"#);
    for (is_used_at_first, subject) in
        [(true, "subjects/common/money.proto"), (false, "common/money.proto")]
    {
        let work = shop();
        let api = serve().in_folder(work.path());
        let use_it = |is_used| {
            let text = if is_used { user.clone() } else { proto("message Bill {}") };
            work.write("c/subjects/bill.proto", text);
        };
        use_it(is_used_at_first);
        work.eventry("apply c").on(&api).exits(0);
        let before = subjects(&api);
        assert!(before.as_array().unwrap().contains(&json!(subject)), "{before}");

        use_it(!is_used_at_first);
        work.eventry("apply c").on(&api).exits(0).mentions("0 new, 1 changed");
        assert_eq!(subjects(&api), before);
        move_by_export(&work, &api);
        assert!(work.path().join("out/subjects/common/money.proto").is_file());
        work.write(MONEY, proto("message Money { string cents = 1; }"));
        work.eventry("apply c").on(&api).exits(1).mentions(MONEY);
    }
}

#[test]
fn overrides_name_and_reach_the_files_of_a_tree() {
    let work = shop();
    let api = serve().in_folder(work.path());
    work.write("c/subjects/a.proto", proto(r#"import "m.proto"; message A { Money m = 1; }"#));
    let overrides = json!({
        "./subjects/shop/v1/order.proto": {"name": "orders-value"},
        "subjects/a.proto": {"references": [{"name": "m.proto", "subject": "common/money.proto"}]},
    });
    work.write("c/overrides.yaml", overrides).eventry("apply c").on(&api).exits(0);
    assert_eq!(subjects(&api), json!(["a", "common/money.proto", "orders-value"]));
    move_by_export(&work, &api);
}

#[test]
fn an_import_with_the_importers_own_name_is_another_file() {
    let work = shop();
    work.write("c/subjects/base.proto", proto("message Base {}"));
    work.write(
        "c/subjects/shop/base.proto",
        proto(r#"import "base.proto"; message B { Base b = 1; }"#),
    );
    work.eventry("plan c --against c").exits(0).mentions("shop/base.proto");
}

#[test]
fn paths_that_a_file_system_could_confuse_are_exported_apart() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    for path in ["Shop/a", "shop/b", "Shop/A", "subjects/Shop/a", "Shop/a.proto/c", "envelopes/a"] {
        let subject = format!("{}.proto", path.replace('/', "%2F"));
        api.register_body(&subject, protobuf_body("message M {}")).gives(200);
    }
    move_by_export(&work, &api);
    let top = fs::read_dir(work.path().join("out/subjects")).unwrap();
    let mut names: Vec<_> =
        top.map(|entry| entry.unwrap().file_name().to_ascii_lowercase()).collect();
    names.sort();
    assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{names:?}");
}
