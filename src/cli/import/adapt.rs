//! What a Confluent can hold and Eventry cannot, turned into the nearest thing that it can.

use std::collections::BTreeMap;

use eventry_core::registry::Subject;
use md5::{Digest, Md5};
use serde_json::{Map, Value};
use uuid::Uuid;

use super::{api::encoded, contents::Contents};

/// How older registries store a reference to whichever version is the latest.
const LATEST: i32 = -1;

/// Changes names and references, and gives a note for each change. Ids, texts and guids stay.
pub fn versions(contents: &mut Contents) -> Vec<String> {
    let latest = contents.latest_versions().into_iter();
    let latest: BTreeMap<_, _> =
        latest.map(|(subject, record)| (subject.clone(), record.version)).collect();
    let mut notes = Vec::new();
    let mut renamed = BTreeMap::new();
    for subject in &contents.subjects {
        if let Err(fault) = subject.check() {
            let name = substitute(subject);
            notes.push(format!("'{subject:.200}' is copied as '{name}', to keep its ids. {fault}"));
            renamed.insert(subject.clone(), name);
        }
    }

    let rename = |subject: Subject| renamed.get(&subject).cloned().unwrap_or(subject);
    contents.subjects = std::mem::take(&mut contents.subjects).into_iter().map(rename).collect();
    for mut record in std::mem::take(&mut contents.versions).into_values() {
        let (name, context) = (record.name(), record.subject.context());
        for reference in record.references.iter_mut().flatten() {
            let target = context.subject(&reference.subject);
            if let Some(&number) = latest.get(&target).filter(|_| reference.version == LATEST) {
                notes.push(format!(
                    "{name} refers to the latest of '{target}', and now to version {number}"
                ));
                reference.version = number;
            }
            if let Some(target) = renamed.get(&target) {
                reference.subject = target.to_string();
            }
        }
        record.subject = rename(record.subject);
        contents.versions.insert(record.key(), record);
    }
    notes
}

/// A valid name that is the same in each run, and differs for each subject.
fn substitute(subject: &Subject) -> Subject {
    let hash = Uuid::from_bytes(Md5::digest(subject.name().as_bytes()).into()).simple().to_string();
    subject.context().subject(&format!("__renamed_{hash:.8}_{:.200}", encoded(subject.name())))
}

/// Changes the settings that would have the whole config refused, and says what it changed.
pub fn config(scope: &Subject, config: &mut Map<String, Value>) -> Vec<&'static str> {
    let mut notes = Vec::new();
    if let Some(policy) =
        config.get_mut("compatibilityPolicy").filter(|policy| **policy == "LOGICAL")
    {
        *policy = "STRICT".into();
        notes.push(
            "the policy LOGICAL becomes STRICT, which lacks the checks for Flink and Iceberg",
        );
    }
    if scope.name().is_empty() && config.remove("alias").is_some_and(|alias| alias != "") {
        notes.push("its alias is left out, since only a subject can be one");
    }
    notes
}
