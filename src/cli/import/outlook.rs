//! What to know of the copied schemas before clients move. The target itself is asked.

use rayon::prelude::*;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    api::{call, path},
    contents::{Contents, Row},
    report::spinner,
};
use crate::cli::remote::Remote;

/// The source's versions that the target stores and cannot analyse, each with the reason.
pub fn unanalysable(wanted: &Contents, held: &Contents) -> Vec<String> {
    let copies = held.versions.values().filter(|row| wanted.versions.contains_key(&row.place()));
    copies
        .filter_map(|row| Some(format!("{}: {}", row.name(), row.unanalysable.as_ref()?)))
        .collect()
}

/// The subjects that would refuse a next version even if it changed nothing, each with the reason.
pub fn blocked(target: &Remote, wanted: &Contents, held: &Contents) -> anyhow::Result<Vec<String>> {
    let _spinner = spinner("Checking the latest versions".to_owned());
    let is_plain = |row: &&Row| {
        wanted.subjects.contains(&row.subject)
            && !held.aliases.contains(&row.subject)
            && held.owner(&row.subject).is_none()
    };
    let latest: Vec<_> = held.latest_versions().into_values().filter(is_plain).collect();
    let named =
        |row: &Row| Ok(obstacle(target, row)?.map(|why| format!("'{}': {why}", row.subject)));
    latest.into_par_iter().filter_map(|row| named(row).transpose()).collect()
}

fn obstacle(target: &Remote, latest: &Row) -> anyhow::Result<Option<String>> {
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
