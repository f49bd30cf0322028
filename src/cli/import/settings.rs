//! Copying config, aliases, envelopes and event types.

use eventry_core::registry::{Config, Subject};
use rayon::prelude::*;
use reqwest::Method;
use serde_json::{Map, Value};

use super::{
    adapt,
    api::{call, delete, find, path, refusal},
    contents::Contents,
    equivalence::are_equivalent,
    report::{Report, scope_name, spinner},
};
use crate::cli::remote::Remote;

/// A write that makes one thing on the target like the source's.
pub struct Update {
    pub name: String,
    path: String,
    /// The body to PUT. With `None`, the target's setting is deleted.
    body: Option<Value>,
    /// Notes on where the body had to differ from what the source has.
    notes: Vec<&'static str>,
}

impl Update {
    fn send(self, target: &Remote) -> anyhow::Result<(String, Option<String>)> {
        let refusal = match &self.body {
            Some(body) => refusal(&call(target, Method::PUT, &self.path, body)?)?,
            None => delete(target, &self.path)?,
        };
        Ok((self.name, refusal))
    }
}

pub fn copy_config(
    source: &Remote,
    target: &Remote,
    desired: &Contents,
    current: &Contents,
    report: &mut Report,
) -> anyhow::Result<()> {
    let _spinner = spinner("Copying config".to_owned());
    // The registry-wide config goes first, so that a level that is only inherited stays inherited.
    let (top, rest) =
        desired.scopes().into_iter().partition(|scope| *scope == Subject::everywhere());
    let scopes: [Vec<_>; 2] = [top, rest];
    for scopes in scopes {
        let changes = changed_configs([source, target], [desired, current], &scopes)?;
        for Update { name, notes, .. } in &changes {
            report.notes.extend(notes.iter().map(|note| format!("{name}: {note}")));
        }
        let outcomes = changes
            .into_par_iter()
            .map(|change| change.send(target))
            .collect::<anyhow::Result<_>>()?;
        report.copied.configs += report.count(outcomes);
    }
    Ok(())
}

pub fn changed_configs(
    [source, target]: [&Remote; 2],
    [desired, current]: [&Contents; 2],
    scopes: &[Subject],
) -> anyhow::Result<Vec<Update>> {
    // Confluent's route adds the inherited level, so both sides are read in the same way.
    let listed = desired.configs.as_ref().zip(current.configs.as_ref());
    let change = |scope: &Subject| {
        let path = path("/config", scope);
        let mut configs = match listed {
            Some((desired, current)) => (desired.get(scope).cloned(), current.get(scope).cloned()),
            None => (config(source, &path)?, config(target, &path)?),
        };
        let notes =
            configs.0.as_mut().map_or_else(Vec::new, |desired| adapt::config(scope, desired));
        let is_global = scope.is_empty() || *scope == Subject::everywhere();
        let body = match configs {
            (None, None) => return Ok(None),
            // The route always has a global config, so a source without one lacks the route.
            (None, _) if is_global && listed.is_none() => return Ok(None),
            (None, Some(_)) => None,
            (Some(desired), current) => {
                let cleared = current.iter().flatten().map(|(name, _)| (name.clone(), Value::Null));
                let patch = Value::Object(cleared.chain(desired).collect());
                if current.is_some_and(|current| are_equivalent::<Config>(&patch, &current.into()))
                {
                    return Ok(None);
                }
                Some(patch)
            }
        };
        let scope = scope_name(scope);
        Ok(Some(Update { name: format!("the config of {scope}"), path, body, notes }))
    };
    scopes.par_iter().filter_map(|scope| change(scope).transpose()).collect()
}

/// A scope's own config, as a PUT takes it.
fn config(remote: &Remote, path: &str) -> anyhow::Result<Option<Map<String, Value>>> {
    Ok(find(remote, path)?.map(|mut fields: Map<_, _>| {
        let level = fields.remove("compatibilityLevel");
        fields.extend(level.map(|level| ("compatibility".to_owned(), level)));
        fields
    }))
}

/// Copies the envelopes and event types. They follow the versions, so that a new type adopts its
/// history without checking it.
pub fn copy_catalog(
    target: &Remote,
    desired: &Contents,
    current: &Contents,
    report: &mut Report,
) -> anyhow::Result<()> {
    let _spinner = spinner("Copying the catalog".to_owned());
    for changes in changed_definitions(desired, current) {
        let outcomes = changes.into_par_iter().map(|change| change.send(target));
        report.copied.definitions += report.count(outcomes.collect::<anyhow::Result<_>>()?);
    }
    Ok(())
}

/// The changed envelopes, then the changed types, which need them. The writes are forced, since the
/// source has accepted each.
pub fn changed_definitions(desired: &Contents, current: &Contents) -> [Vec<Update>; 2] {
    let (Some(desired), Some(current)) = (&desired.catalog, &current.catalog) else {
        return Default::default();
    };
    let kinds = [
        ("envelope", "/api/v1/envelopes", &desired.envelopes, &current.envelopes),
        ("event type", "/api/v1/event-types", &desired.types, &current.types),
    ];
    kinds.map(|(kind, collection, desired, current)| {
        let changed = desired.iter().filter(|(name, body)| current.get(*name) != Some(body));
        let change = |(name, body): (&String, &Value)| Update {
            name: format!("the {kind} {name}"),
            path: format!("{}?force=true", path(collection, name)),
            body: Some(body.clone()),
            notes: Vec::new(),
        };
        changed.map(change).collect()
    })
}
