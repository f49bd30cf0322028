//! `/schemas`: by id, by guid, and all of them.

use serde_json::json;

use crate::support::{numbered, servers};

#[test]
fn an_id_leads_to_its_schema_and_to_those_who_hold_it() {
    for api in servers() {
        api.register("a", numbered(1)).gives(200);
        api.register("b", numbered(2)).gives(200);
        api.register("b", numbered(1)).gives(200);
        let first = json!({"schemaType": "JSON", "schema": numbered(1).to_string(), "maxId": null});
        for (path, expected) in [
            ("/schemas/ids/1", first.clone()),
            // The subject is a hint, not a filter.
            ("/schemas/ids/1?subject=", first.clone()),
            ("/schemas/ids/1?subject=absent", first),
            ("/schemas/ids/1?subject=b", json!({"subject": "b", "version": 2, "id": 1})),
            ("/schemas/ids/1?fetchMaxId=true", json!({"maxId": 2})),
            ("/schemas/ids/1/schema", numbered(1)),
            ("/schemas/ids/1/subjects", json!(["a", "b"])),
            ("/schemas/ids/2/versions", json!([{"subject": "b", "version": 1}])),
        ] {
            api.get(path).gives(200).has(expected);
        }
    }
}

#[test]
fn the_guid_is_the_md5_of_the_stored_text() {
    // Pinned: were it to change, every pipeline would register its schemas anew.
    let guid = "2809284b-6e54-d0d3-4017-715ffe5636bd";
    let expected = json!({"guid": guid, "schema": r#"{"type":"string"}"#, "subject": null});
    for api in servers() {
        api.register("s", r#"{ "type": "string" }"#).gives(200).has(expected.clone());
        for spelling in [guid.to_owned(), guid.replace('-', "")] {
            api.get(&format!("/schemas/guids/{spelling}")).gives(200).has(expected.clone());
        }
        let ids = api.get(&format!("/schemas/guids/{guid}/ids")).gives(200);
        ids.is(json!([{"context": ".", "id": 1}]));
    }
}

#[test]
fn an_unknown_id_or_guid_is_40403() {
    for api in servers() {
        for path in [
            "/schemas/ids/1",
            "/schemas/ids/1/schema",
            "/schemas/ids/1/subjects",
            "/schemas/ids/1/versions",
            "/schemas/guids/00000000-0000-0000-0000-000000000000",
            "/schemas/guids/malformed",
        ] {
            api.get(path).fails(40403);
        }
    }
}

#[test]
fn all_schemas_are_listed_by_subject_and_version() {
    let cases: [(&str, &[u32]); 5] = [
        ("", &[2, 3, 1]),
        ("deleted=true", &[2, 3, 1, 4]),
        ("latestOnly=true", &[3, 1]),
        ("subjectPrefix=b", &[1]),
        ("offset=1&limit=1", &[3]),
    ];
    for api in servers() {
        for (number, subject) in ["b", "a", "a", "b"].into_iter().enumerate() {
            api.register(subject, numbered(number)).gives(200);
        }
        api.delete("/subjects/b/versions/2").gives(200);
        for (query, ids) in cases {
            let expected = ids.iter().map(|id| json!({"id": id})).collect();
            api.get("/schemas").query(query).gives(200).has(expected);
        }
    }
}
