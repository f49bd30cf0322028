//! What would hinder clients once they move to the target, as the target itself reports it.

use rayon::prelude::*;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    api::{call, path},
    contents::{Contents, VersionRecord},
    report::spinner,
};
use crate::cli::remote::Remote;

/// The source's versions that the target stores and cannot analyse, each with the reason.
pub fn unanalysable(desired: &Contents, current: &Contents) -> Vec<String> {
    let copies =
        current.versions.values().filter(|record| desired.versions.contains_key(&record.key()));
    copies
        .filter_map(|record| Some(format!("{}: {}", record.name(), record.unanalysable.as_ref()?)))
        .collect()
}

/// The subjects that would refuse a next version even if it changed nothing, each with the reason.
pub fn blocked(
    target: &Remote,
    desired: &Contents,
    current: &Contents,
) -> anyhow::Result<Vec<String>> {
    let _spinner = spinner("Checking the latest versions".to_owned());
    let is_plain = |record: &&VersionRecord| {
        desired.subjects.contains(&record.subject)
            && !current.aliases.contains(&record.subject)
            && current.owner(&record.subject).is_none()
    };
    let latest: Vec<_> = current.latest_versions().into_values().filter(is_plain).collect();
    let named = |record: &VersionRecord| {
        Ok(why_blocked(target, record)?.map(|why| format!("'{}': {why}", record.subject)))
    };
    latest.into_par_iter().filter_map(|record| named(record).transpose()).collect()
}

fn why_blocked(target: &Remote, latest: &VersionRecord) -> anyhow::Result<Option<String>> {
    #[derive(Deserialize)]
    struct Check {
        messages: Vec<String>,
    }

    if latest.unanalysable.is_some() {
        let config: Value =
            target.get(&format!("{}?defaultToGlobal=true", path("/config", &latest.subject)))?;
        return Ok((config["compatibilityLevel"] != "NONE").then(|| {
            format!(
                "nothing can be compared with version {}, so the next one needs ?force=true or the level NONE",
                latest.version
            )
        }));
    }
    let route =
        format!("{}/versions?verbose=true", path("/compatibility/subjects", &latest.subject));
    let answer = call(target, Method::POST, &route, &json!(latest))?;
    if matches!(answer.status.as_u16(), 413 | 422) {
        return Ok(Some(answer.error().to_string()));
    }
    // The entries in braces repeat the old schema and the settings.
    let Check { mut messages } = answer.success()?;
    messages.retain(|message| !message.starts_with('{'));
    Ok((!messages.is_empty()).then(|| {
        format!(
            "a next version like version {} would be refused: {}",
            latest.version,
            messages.join("; ")
        )
    }))
}
