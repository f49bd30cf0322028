//! Copying config, aliases, envelopes and event types.

use eventry_core::registry::{Config, Subject};
use rayon::prelude::*;
use reqwest::Method;
use serde_json::{Map, Value};

use super::{
    adapt,
    api::{call, delete, find, path, refusal},
    compare::mean_the_same,
    contents::Contents,
    report::{Report, scope_name, spinner},
};
use crate::cli::remote::Remote;

/// A write that makes one thing on the target like the source's.
pub struct Change {
    pub name: String,
    path: String,
    /// With none, the target's is removed.
    body: Option<Value>,
    /// Where the body differs from what the source has.
    notes: Vec<&'static str>,
}

impl Change {
    fn make(self, target: &Remote) -> anyhow::Result<(String, Option<String>)> {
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
    wanted: &Contents,
    held: &Contents,
    report: &mut Report,
) -> anyhow::Result<()> {
    let _spinner = spinner("Copying config".to_owned());
    // From the top down, so that a level which is only inherited stays so.
    let (top, rest) = wanted.scopes().into_iter().partition(|it| *it == Subject::everywhere());
    let scopes: [Vec<_>; 2] = [top, rest];
    for scopes in scopes {
        let changes = changed_configs([source, target], [wanted, held], &scopes)?;
        for Change { name, notes, .. } in &changes {
            report.notes.extend(notes.iter().map(|note| format!("{name}: {note}")));
        }
        let outcomes =
            changes.into_par_iter().map(|it| it.make(target)).collect::<anyhow::Result<_>>()?;
        report.copied.configs += report.count(outcomes);
    }
    Ok(())
}

pub fn changed_configs(
    [source, target]: [&Remote; 2],
    [wanted, held]: [&Contents; 2],
    scopes: &[Subject],
) -> anyhow::Result<Vec<Change>> {
    // Confluent's route adds the inherited level, so both sides are read in the same way.
    let listed = wanted.configs.as_ref().zip(held.configs.as_ref());
    let change = |scope: &Subject| {
        let path = path("/config", scope);
        let mut configs = match listed {
            Some((wanted, held)) => (wanted.get(scope).cloned(), held.get(scope).cloned()),
            None => (config(source, &path)?, config(target, &path)?),
        };
        let notes = configs.0.as_mut().map_or_else(Vec::new, |wanted| adapt::config(scope, wanted));
        let is_global = scope.is_empty() || *scope == Subject::everywhere();
        let body = match configs {
            (None, None) => return Ok(None),
            // The route always gives these, so the source does not know them.
            (None, _) if is_global && listed.is_none() => return Ok(None),
            (None, Some(_)) => None,
            (Some(wanted), held) => {
                let cleared = held.iter().flatten().map(|(name, _)| (name.clone(), Value::Null));
                let patch = Value::Object(cleared.chain(wanted).collect());
                if held.is_some_and(|held| mean_the_same::<Config>(&patch, &held.into())) {
                    return Ok(None);
                }
                Some(patch)
            }
        };
        let scope = scope_name(scope);
        Ok(Some(Change { name: format!("the config of {scope}"), path, body, notes }))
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

/// It comes after the versions, so that a new type takes over a history that it need not judge.
pub fn copy_catalog(
    target: &Remote,
    wanted: &Contents,
    held: &Contents,
    report: &mut Report,
) -> anyhow::Result<()> {
    let _spinner = spinner("Copying the catalog".to_owned());
    for changes in changed_definitions(wanted, held) {
        let outcomes = changes.into_par_iter().map(|it| it.make(target));
        report.copied.definitions += report.count(outcomes.collect::<anyhow::Result<_>>()?);
    }
    Ok(())
}

/// The envelopes, then the types that need them. They are forced, since the source let each through.
pub fn changed_definitions(wanted: &Contents, held: &Contents) -> [Vec<Change>; 2] {
    let (Some(wanted), Some(held)) = (&wanted.catalog, &held.catalog) else {
        return Default::default();
    };
    let kinds = [
        ("envelope", "/api/v1/envelopes", &wanted.envelopes, &held.envelopes),
        ("event type", "/api/v1/event-types", &wanted.types, &held.types),
    ];
    kinds.map(|(kind, collection, wanted, held)| {
        let changed = wanted.iter().filter(|(name, body)| held.get(*name) != Some(body));
        let change = |(name, body): (&String, &Value)| Change {
            name: format!("the {kind} {name}"),
            path: format!("{}?force=true", path(collection, name)),
            body: Some(body.clone()),
            notes: Vec::new(),
        };
        changed.map(change).collect()
    })
}
